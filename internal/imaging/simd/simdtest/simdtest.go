// Package simdtest helps to prove that a vector kernel equals its portable twin
// and stays inside its buffers.
package simdtest

import (
	"testing"
	"unsafe"

	"satchel/internal/imaging/simd"
)

// Guarded returns n zero bytes that end at an unreadable page, so that any
// access past them faults. They are freed when the test ends. Off Unix they
// are ordinary memory.
func Guarded(tb testing.TB, n int) []byte {
	tb.Helper()
	pages := beforeGuardPage(tb, n)
	return pages[len(pages)-n : len(pages) : len(pages)]
}

// GuardedCopy returns a copy of values in [Guarded] memory.
func GuardedCopy[T uint8 | int16 | uint16 | int32 | float32](tb testing.TB, values []T) []T {
	tb.Helper()
	memory := Guarded(tb, len(values)*int(unsafe.Sizeof(T(0))))
	guarded := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(values))
	copy(guarded, values)
	return guarded
}

// Portably calls f with the kernels switched off. The switch is global, so
// parallel tests must not use it.
func Portably(f func()) {
	defer func(was bool) { simd.AVX2 = was }(simd.AVX2)
	simd.AVX2 = false
	f()
}
