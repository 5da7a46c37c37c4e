package link

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// This is as much of D-Bus as reads one number, because godbus works in init.
// See https://dbus.freedesktop.org/doc/dbus-specification.html.

const (
	methodCall, methodReturn, methodError = 1, 2, 3

	noAutoStart = 2 // asking must not start the service
	maxMessage  = 1 << 16
)

var errReply = errors.New("D-Bus: not the reply that was asked for")

// property reads an unsigned 32-bit property from the interface that has its service's name.
func property(ctx context.Context, bus, service, path, name string) (uint32, error) {
	conn, err := dial(ctx, bus)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	in := bufio.NewReader(conn)
	if _, err := fmt.Fprintf(conn, "\x00AUTH EXTERNAL %x\r\n", strconv.Itoa(os.Geteuid())); err != nil {
		return 0, err
	}
	if line, err := in.ReadSlice('\n'); !bytes.HasPrefix(line, []byte("OK ")) {
		return 0, errors.Join(errReply, err)
	}
	hello := call(1, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus", "Hello")
	get := call(2, service, path, "org.freedesktop.DBus.Properties", "Get", service, name)
	if _, err := fmt.Fprintf(conn, "BEGIN\r\n%s%s", hello, get); err != nil {
		return 0, err
	}
	if _, _, err := reply(in); err != nil {
		return 0, err
	}
	body, order, err := reply(in)
	if len(body) != 8 || !bytes.HasPrefix(body, []byte("\x01u\x00")) {
		return 0, errors.Join(errReply, err)
	}
	return order.Uint32(body[4:]), nil
}

// dial connects to the first Unix socket in a list of addresses that answers.
func dial(ctx context.Context, addresses string) (net.Conn, error) {
	for address := range strings.SplitSeq(addresses, ";") {
		transport, keys, _ := strings.Cut(address, ":")
		for pair := range strings.SplitSeq(keys, ",") {
			key, value, _ := strings.Cut(pair, "=")
			socket, err := url.PathUnescape(value)
			if transport != "unix" || key != "path" && key != "abstract" || err != nil {
				continue
			}
			if key == "abstract" {
				socket = "@" + socket
			}
			if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
				return conn, nil
			}
		}
	}
	return nil, fmt.Errorf("D-Bus: no bus at %s", addresses)
}

// call encodes a method call whose arguments are strings.
func call(serial uint32, destination, path, iface, member string, arguments ...string) []byte {
	order := binary.LittleEndian
	pad := func(b []byte, to int) []byte { return append(b, make([]byte, -len(b)&(to-1))...) }
	text := func(b []byte, s string) []byte {
		return append(order.AppendUint32(pad(b, 4), uint32(len(s))), s+"\x00"...)
	}
	field := func(b []byte, code, kind byte) []byte { return append(pad(b, 8), code, 1, kind, 0) }

	var fields, body []byte
	fields = text(field(fields, 1, 'o'), path)
	fields = text(field(fields, 2, 's'), iface)
	fields = text(field(fields, 3, 's'), member)
	fields = text(field(fields, 6, 's'), destination)
	fields = append(append(field(fields, 8, 'g'), byte(len(arguments))), strings.Repeat("s", len(arguments))+"\x00"...)
	for _, argument := range arguments {
		body = text(body, argument)
	}
	message := []byte{'l', methodCall, noAutoStart, 1}
	for _, number := range []uint32{uint32(len(body)), serial, uint32(len(fields))} {
		message = order.AppendUint32(message, number)
	}
	return append(pad(append(message, fields...), 8), body...)
}

// reply returns the body of the next reply, passing over signals.
func reply(in io.Reader) ([]byte, binary.ByteOrder, error) {
	for {
		var header [16]byte
		if _, err := io.ReadFull(in, header[:]); err != nil {
			return nil, nil, err
		}
		var order binary.ByteOrder = binary.LittleEndian
		if header[0] == 'B' {
			order = binary.BigEndian
		}
		bodySize, fieldsSize := int64(order.Uint32(header[4:])), (int64(order.Uint32(header[12:]))+7)&^7
		if header[1] == methodError || fieldsSize+bodySize > maxMessage {
			return nil, nil, errReply
		}
		rest := make([]byte, fieldsSize+bodySize)
		if _, err := io.ReadFull(in, rest); err != nil {
			return nil, nil, err
		}
		if header[1] == methodReturn {
			return rest[fieldsSize:], order, nil
		}
	}
}
