package wasm

// addressSpace is all that a 32-bit module can reach.
const addressSpace = 1 << 32

// A memory is an instance's linear memory: a reservation of the whole address
// space, outside the Go heap, whose start is made usable as the module asks.
type memory struct {
	reserved []byte
	size     uint64
}

func newMemory() (*memory, error) {
	reserved, err := reserve(addressSpace)
	return &memory{reserved: reserved}, err
}

// Reallocate grows the memory in place. It returns nil if the system refuses.
func (m *memory) Reallocate(size uint64) []byte {
	if size > m.size {
		if commit(m.reserved[m.size:size]) != nil {
			return nil
		}
		m.size = size
	}
	return m.reserved[:size:size]
}

// Free gives the memory back to the system. It may be called again.
func (m *memory) Free() {
	if m.reserved != nil {
		_ = release(m.reserved) // fails only for memory that was never reserved
		m.reserved = nil
	}
}
