//go:build unix

package simdtest

import (
	"runtime/debug"
	"testing"
	"unsafe"
)

func TestGuardedFaultsPastItsEnd(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	buffer := Guarded(t, 100)
	buffer[0], buffer[99] = 1, 1
	defer func() {
		if recover() == nil {
			t.Error("the byte after the buffer could be written")
		}
	}()
	writePast(buffer)
}

// writePast stays a call because the compiler takes a bare store never to panic.
//
//go:noinline
func writePast(buffer []byte) { unsafe.Slice(&buffer[0], len(buffer)+1)[len(buffer)] = 1 }
