package link

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"satchel/internal/testenv"
)

// privateBus starts a bus of the test's own, and makes it the system bus.
func privateBus(t *testing.T, listen string) (address string) {
	t.Helper()
	config := testenv.Write(t, "bus.conf", fmt.Appendf(nil, `<busconfig><listen>%s</listen><auth>EXTERNAL</auth>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`, listen))
	daemon := exec.CommandContext(t.Context(), testenv.Program(t, "dbus-daemon"), "--nofork", "--print-address", "--config-file", config)
	output, _ := daemon.StdoutPipe()
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = daemon.Wait() })
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	address = strings.TrimSpace(line)
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
	return address
}

// standIn answers for NetworkManager.
func standIn(t *testing.T, address string, metered func() any) {
	t.Helper()
	conn, err := dbus.Connect(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	get := func(iface, name string) (dbus.Variant, *dbus.Error) {
		if iface != "org.freedesktop.NetworkManager" || name != "Metered" {
			return dbus.Variant{}, dbus.NewError("org.freedesktop.DBus.Error.InvalidArgs", nil)
		}
		return dbus.MakeVariant(metered()), nil
	}
	if err := conn.ExportMethodTable(map[string]any{"Get": get}, "/org/freedesktop/NetworkManager", "org.freedesktop.DBus.Properties"); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.RequestName("org.freedesktop.NetworkManager", 0); err != nil {
		t.Fatal(err)
	}
}

// The tests call ask, which has no time limit to miss on a busy machine.
func TestNetworkManagersVerdicts(t *testing.T) {
	address := privateBus(t, "unix:dir="+t.TempDir())
	if got := ask(t.Context()); got != Unknown {
		t.Errorf("without NetworkManager: %v", got)
	}
	var value atomic.Pointer[any]
	standIn(t, address, func() any { return *value.Load() })
	for metered, want := range map[any]string{
		uint32(0): "unknown", uint32(1): "yes", uint32(2): "no", uint32(3): "yes", uint32(4): "no",
		uint32(5): "unknown", int32(1): "unknown", "yes": "unknown",
	} {
		value.Store(&metered)
		if got := ask(t.Context()); got.String() != want {
			t.Errorf("%T %[1]v: got %v, want %v", metered, got, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	missing := "unix:path=" + t.TempDir() + "/none"
	for _, listen := range []string{"unix:path=" + t.TempDir() + "/" + url.PathEscape("a bus"), "unix:abstract=" + t.TempDir()} {
		address := privateBus(t, listen)
		standIn(t, address, func() any { return uint32(1) })
		t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", "autolaunch:;"+missing+";"+address)
		testenv.Eventually(t, address+" says yes", func() bool { return Metered(t.Context()) == Yes })
	}
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", missing)
	if got := Metered(t.Context()); got != Unknown {
		t.Errorf("without a bus: %v", got)
	}
}

func TestAHungNetworkManagerIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	standIn(t, privateBus(t, "unix:dir="+t.TempDir()), func() any {
		cancel()
		<-t.Context().Done()
		return uint32(1)
	})
	if got, within := ask(ctx), Metered(t.Context()); got != Unknown || within != Unknown {
		t.Errorf("got %v and %v", got, within)
	}
}

func FuzzReply(f *testing.F) {
	f.Add([]byte("B\x02\x00\x01\x00\x00\x00\x08\x00\x00\x00\x01\x00\x00\x00\x00\x01u\x00\x00\x00\x00\x00\x03"))
	f.Add(call(1, "a.b", "/", "a.b", "C", "d"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		if body, _, err := reply(bytes.NewReader(stream)); err == nil && !bytes.Contains(stream, body) {
			t.Errorf("made up the body %q", body)
		}
	})
}
