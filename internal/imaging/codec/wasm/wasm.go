// Package wasm runs the WebAssembly builds of libavif and libwebp that the
// modules gen2brain/avif and gen2brain/webp embed.
//
// Their own Go wrappers compile the code again in every process, copy the whole
// linear memory each time it grows and hide failures of the decoder. Here the
// machine code is cached on disk, and memory grows in place and returns to the
// system when an [Instance] is closed.
//
// A running call cannot be interrupted, and the garbage collector waits for it:
// check the context between calls, and allocate large Go buffers before
// starting calls in parallel.
package wasm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// A Module is a library, compiled when it is first started.
// It is safe for concurrent use.
type Module struct {
	name    string
	gzipped *[]byte

	once     sync.Once
	compiled program
	err      error
}

// Start returns a new instance of the module, which the caller must close.
// It takes well under a millisecond once the module is compiled.
func (m *Module) Start(ctx context.Context) (*Instance, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.once.Do(func() { m.compiled, m.err = load(m.name, *m.gzipped) })
	if m.err != nil {
		return nil, fmt.Errorf("compiling the embedded %s: %w", m.name, m.err)
	}
	memory, err := newMemory()
	if err != nil {
		return nil, fmt.Errorf("reserving memory for the embedded %s: %w", m.name, err)
	}
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory })
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	module, err := m.compiled.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), m.compiled.code, config)
	if err != nil {
		memory.Free()
		return nil, fmt.Errorf("starting the embedded %s: %w", m.name, err)
	}
	return &Instance{module}, nil
}

// An Instance is a module with a memory of its own, for one goroutine at a time.
// It has no files, and its output is discarded.
//
// The memory never moves, so a slice of it stays valid until Close. Touching
// one after that crashes the process: copy whatever is to be kept.
type Instance struct{ module api.Module }

// errNoMemory reports that an instance cannot hold what it was asked to.
var errNoMemory = errors.New("the embedded codec ran out of memory (it can address 4 GiB)")

// Call runs an exported function whose parameters and result, if it has one,
// are 32-bit integers or addresses. After an error the instance is unusable.
func (in *Instance) Call(function string, args ...uint32) (uint32, error) {
	params := make([]uint64, len(args))
	for i, arg := range args {
		params[i] = api.EncodeU32(arg)
	}
	results, err := in.module.ExportedFunction(function).Call(context.Background(), params...)
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause // without the stack trace
		}
		return 0, fmt.Errorf("the embedded codec failed in %s: %w", function, err)
	}
	if len(results) == 0 {
		return 0, nil
	}
	return api.DecodeU32(results[0]), nil
}

// Alloc calls malloc and returns the block's address and its bytes, which hold
// anything.
func (in *Instance) Alloc(size int) (address uint32, block []byte, err error) {
	if uint64(size) > math.MaxUint32 {
		return 0, nil, errNoMemory
	}
	if address, err = in.Call("malloc", uint32(size)); err != nil {
		return 0, nil, err
	}
	if address == 0 {
		return 0, nil, errNoMemory
	}
	block, err = in.Bytes(address, uint32(size))
	return address, block, err
}

// Bytes returns part of the instance's memory, without copying.
func (in *Instance) Bytes(address, size uint32) ([]byte, error) {
	block, ok := in.module.Memory().Read(address, size)
	if !ok {
		return nil, fmt.Errorf("the embedded codec returned %d bytes at %#x, outside its memory", size, address)
	}
	return block, nil
}

// Close gives all the instance's memory back, so nothing needs to be freed.
func (in *Instance) Close() {
	_ = in.module.Close(context.Background()) // only open files can fail to close
}
