package netlink

import (
	"errors"
	"io"
	"net"
	"slices"
	"testing"

	"satchel/internal/testenv"
)

func TestAConnectionFromStartToEnd(t *testing.T) {
	sockets, err := OpenSockets()
	if err != nil {
		t.Skip(err)
	}
	defer sockets.Close()
	closings, err := OpenClosings()
	if err != nil {
		t.Fatal(err)
	}
	defer closings.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(err, closings.Listen(true)); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if c, err := listener.Accept(); err == nil {
			_, _ = c.Write(make([]byte, 5000))
			_, _ = io.Copy(io.Discard, c)
			_ = c.Close()
		}
	}()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.CopyN(io.Discard, client, 5000)

	all, err := sockets.All()
	i := slices.IndexFunc(all, func(s Socket) bool { return s.Remote.String() == listener.Addr().String() })
	if i < 0 || all[i].Received != 5000 || all[i].Inode == 0 {
		t.Fatalf("at %d of %+v, %v", i, all, err)
	}
	if again, found, err := sockets.Find(all[i].ID); !found || again.Cookie != all[i].Cookie {
		t.Errorf("found %+v, %v", again, err)
	}

	_, _ = client.Write(make([]byte, 700))
	_ = client.Close()
	testenv.Eventually(t, "the end is announced", func() bool {
		closed, lost := closings.Take()
		if lost {
			t.Skip("other programs closed more connections than the kernel could announce")
		}
		return slices.ContainsFunc(closed, func(s Socket) bool { return s.Cookie == all[i].Cookie && s.Sent/100 == 7 })
	})
	if _, found, err := sockets.Find(all[i].ID); found || err != nil {
		t.Errorf("after the end: %v, %v", found, err)
	}
}

func FuzzReplies(f *testing.F) {
	f.Add(append(make([]byte, replySize), 8, 0, infoAttribute, 0, 1, 2, 3, 4))
	f.Add(append(make([]byte, 12), 12, 0, 9, 0, 8, 0, 0, 0, 2, 0, 0, 0))
	f.Fuzz(func(t *testing.T, reply []byte) {
		parseLink(reply)
		parseRoute(reply)
		parseSocket(reply)
		for _, headerSize := range []int{4, 16} {
			total := 0
			for header, body := range records(reply, headerSize) {
				total += len(header) + len(body)
			}
			if total > len(reply) {
				t.Errorf("%d bytes of records in %d", total, len(reply))
			}
		}
	})
}
