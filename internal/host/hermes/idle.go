package hermes

import (
	"runtime/debug"
	"time"
)

// idleAfter is longer than the gaps between the calls of one turn.
const idleAfter = 2 * time.Second

// rest gives memory back if nothing is running. Each request and reply puts it off.
func (b *bridge) rest() {
	b.mu.Lock()
	busy := len(b.running) > 0
	b.mu.Unlock()
	if !busy && !b.spans.Busy() {
		debug.FreeOSMemory()
		unmapCode()
	}
}
