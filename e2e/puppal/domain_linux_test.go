package puppal

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal/server"
	"satchel/internal/testenv"
	"satchel/internal/testenv/servers"
)

func listen(t *testing.T) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func freeAddress(t *testing.T) *net.TCPAddr {
	listener := listen(t)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// loopbackDNS starts a name server, over TCP, for which every name is 127.0.0.1.
func loopbackDNS(t *testing.T) string {
	listener := listen(t)
	reply := func(conn net.Conn) {
		defer conn.Close()
		var size uint16
		var m dnsmessage.Message
		_ = binary.Read(conn, binary.BigEndian, &size)
		if query, _ := io.ReadAll(io.LimitReader(conn, int64(size))); m.Unpack(query) != nil {
			return
		}
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
			m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
		}
		m.Response, m.Authoritative, m.Additionals = true, true, nil
		packed, _ := m.Pack()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packed))), packed...))
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go reply(conn)
		}
	}()
	return listener.Addr().String()
}

// startPebble starts Let's Encrypt's test authority, which sends its challenges to a
// port. It returns the variables that lead to it, and the root of what it issues.
func startPebble(t *testing.T, challenged int) (env []string, roots *x509.CertPool, stop func()) {
	program, lender := testenv.Installed(t, "acme/pebble"), httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	defer lender.Close()
	certificate := testenv.Write(t, "certificate.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	key := testenv.Write(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))(t)}))
	acme, management := freeAddress(t), freeAddress(t)
	config := testenv.Write(t, "pebble.json", fmt.Appendf(nil,
		`{"pebble": {"listenAddress": %q, "managementListenAddress": %q, "certificate": %q, "privateKey": %q, "tlsPort": %d, "httpPort": %[5]d}}`,
		acme, management, certificate, key, challenged))
	pebble := exec.Command(program, "-config", config, "-dnsserver", loopbackDNS(t))
	pebble.Env, pebble.Stdout = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0"}, t.Output()
	pebble.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(t, pebble.Start())
	stop = func() { _, _ = pebble.Process.Kill(), pebble.Wait() }
	t.Cleanup(stop)
	roots = x509.NewCertPool()
	for _, address := range []string{acme.String() + "/dir", management.String() + "/roots/0"} {
		eventually(t, "pebble answers", func() bool {
			reply, err := lender.Client().Get("https://" + address)
			if err == nil {
				defer reply.Body.Close()
				roots.AppendCertsFromPEM(must(io.ReadAll(reply.Body))(t))
			}
			return err == nil
		})
	}
	return []string{"PUPPAL_ACME_URL=https://" + acme.String() + "/dir", "SSL_CERT_FILE=" + certificate}, roots, stop
}

func TestADomainGetsACertificateThatNodesShare(t *testing.T) {
	t.Parallel()
	const domain = "pets.example.com"
	address := freeAddress(t)
	env, roots, stopPebble := startPebble(t, address.Port)
	options := puppaltest.Options{Storage: server.Storage{Database: servers.Postgres(t), Photos: t.TempDir()}, Env: append(env, "PUPPAL_DOMAIN="+domain)}
	serial := func(node *puppaltest.Node) string {
		eventually(t, "the node has asked for its certificate", func() bool { return strings.Contains(node.Log(), "certificate") })
		phone := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{ServerName: domain, RootCAs: roots}, ForceAttemptHTTP2: true}}
		defer phone.CloseIdleConnections()
		reply := must(phone.Get(strings.Replace(node.URL, "http:", "https:", 1) + strings.TrimPrefix(node.SetUp, "https://"+domain)))(t)
		if reply.Body.Close(); reply.StatusCode != http.StatusOK || reply.ProtoMajor != 2 {
			t.Errorf("the set-up link gives %s over %s", reply.Status, reply.Proto)
		}
		return reply.TLS.PeerCertificates[0].SerialNumber.String()
	}
	first := options
	first.Args = []string{"--listen", address.String()}
	issued := serial(puppaltest.Start(t, first))
	stopPebble()
	if shared := serial(puppaltest.Start(t, options)); shared != issued {
		t.Errorf("the second node has the certificate %s, want %s", shared, issued)
	}
}
