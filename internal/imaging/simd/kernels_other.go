//go:build !amd64 || purego

package simd

// These are never called, because AVX2 is false.

func transposeBytesAVX2(_ []uint8, _, _ int, _ []uint8, _, _, _ int)      {}
func transposeFloatsAVX2(_ []float32, _, _ int, _ []float32, _, _, _ int) {}
