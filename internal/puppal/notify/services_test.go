package notify_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"os"
	"strings"
	"sync"
	"testing"
)

// A request is what a scripted service was sent.
type request struct {
	*http.Request
	body string
}

func (r request) json(t *testing.T) (fields map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.body), &fields); err != nil {
		t.Fatalf("%v in %s", err, r.body)
	}
	return fields
}

// recorder returns a handler that gives one answer, and the requests that it gets.
func recorder(status int, answer string) (http.Handler, <-chan request) {
	got := make(chan request, 16)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got <- request{r, string(body)}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}), got
}

// serve starts a service for a URL that can name its server, and returns the host and port.
func serve(t *testing.T, status int, answer string) (string, <-chan request) {
	handler, got := recorder(status, answer)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), got
}

// standIns maps a token to the handler of the requests that hold it in their URL.
var standIns sync.Map

// standIn scripts a service whose address is fixed.
func standIn(t *testing.T, token string, status int, answer string) <-chan request {
	handler, got := recorder(status, answer)
	standIns.Store(token, handler)
	t.Cleanup(func() { standIns.Delete(token) })
	return got
}

// TestMain keeps all traffic on loopback: every https request goes to the
// stand-ins, and one that none of them wants loses its connection.
func TestMain(m *testing.M) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for token, handler := range standIns.Range {
			if strings.Contains(r.URL.String(), token.(string)) {
				handler.(http.Handler).ServeHTTP(w, r)
				return
			}
		}
		panic(http.ErrAbortHandler)
	}))
	trust := server.Client().Transport.(*http.Transport).TLSClientConfig
	http.DefaultTransport = &http.Transport{
		DialTLSContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&tls.Dialer{Config: trust}).DialContext(ctx, network, server.Listener.Addr().String())
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				return nil, errors.New("not loopback")
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
	status := m.Run()
	server.Close()
	os.Exit(status)
}

// A letter is what a mail server was sent.
type letter struct {
	commands []string
	text     string
}

func (l letter) parse(t *testing.T) (mail.Header, string) {
	t.Helper()
	message, err := mail.ReadMessage(strings.NewReader(l.text))
	if err != nil {
		t.Fatal(err)
	}
	body, _ := io.ReadAll(message.Body)
	return message.Header, strings.TrimSpace(string(body))
}

// serveMail takes one SMTP session (RFC 5321), and gives signIn as the answer to AUTH.
func serveMail(t *testing.T, signIn string) (string, <-chan letter) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	got := make(chan letter, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		var l letter
		in := textproto.NewReader(bufio.NewReader(conn))
		for answer := "220 ready"; ; {
			fmt.Fprint(conn, answer, "\r\n")
			line, err := in.ReadLine()
			if err != nil {
				return
			}
			l.commands = append(l.commands, line)
			switch verb, _, _ := strings.Cut(line, " "); verb {
			case "EHLO":
				answer = "250-hello\r\n250-8BITMIME\r\n250 AUTH PLAIN"
			case "AUTH":
				answer = signIn
			case "DATA":
				fmt.Fprint(conn, "354 go on\r\n")
				text, _ := in.ReadDotBytes()
				l.text, answer = string(text), "250 kept"
			case "QUIT":
				got <- l
				answer = "221 bye"
			default:
				answer = "250 ok"
			}
		}
	}()
	return listener.Addr().String(), got
}
