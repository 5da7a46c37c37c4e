package iflist

import (
	"encoding/binary"
	"slices"
	"testing"
)

// info builds a message as net/if.h describes it.
func info(i Interface) []byte {
	message := make([]byte, 160+20)
	binary.LittleEndian.PutUint16(message, uint16(len(message)))
	message[2], message[3] = 5, 0x12
	for field, value := range []uint64{0: i.ReceivedPackets, 2: i.SentPackets, 5: i.ReceivedBytes, 6: i.SentBytes} {
		binary.LittleEndian.PutUint64(message[32+24+8*field:], value)
	}
	message[160+5] = byte(copy(message[160+8:], i.Name))
	return message
}

func TestParse(t *testing.T) {
	want := []Interface{{"en0", 1, 2, 3, 4}, {"utun3", 5 << 32, 6, 7, 8}}
	address := []byte{8, 0, 5, 0xc, 0, 0, 0, 0}
	list := slices.Concat(info(want[0]), address, info(want[1]), info(want[0])[:100])
	if got := Parse(list); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(info(Interface{Name: "en0"}))
	f.Fuzz(func(t *testing.T, list []byte) {
		if found := Parse(list); len(found)*HeaderSize > len(list) {
			t.Errorf("%d interfaces in %d bytes", len(found), len(list))
		}
	})
}
