package link

import (
	"cmp"
	"context"
	"os"
)

const networkManager = "org.freedesktop.NetworkManager"

// The values of NMMetered.
const (
	meteredYes = 1 + iota
	meteredNo
	meteredGuessYes
	meteredGuessNo
)

func ask(ctx context.Context) Answer {
	bus := cmp.Or(os.Getenv("DBUS_SYSTEM_BUS_ADDRESS"), "unix:path=/var/run/dbus/system_bus_socket")
	metered, _ := property(ctx, bus, networkManager, "/org/freedesktop/NetworkManager", "Metered")
	switch metered {
	case meteredYes, meteredGuessYes:
		return Yes
	case meteredNo, meteredGuessNo:
		return No
	}
	return Unknown
}
