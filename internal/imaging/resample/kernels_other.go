//go:build !amd64 || purego

package resample

// These are never called, because simd.AVX2 is false.

func convolveBytesAVX2(_, _ []uint8, _, _ int, _ []int32, _ []int16, _, _ int)   {}
func convolveFloatsAVX2(_, _ []float32, _, _ int, _ []int32, _ []float32, _ int) {}
func interpolateAVX2(_, _ []float32, _ int, _ *float32, _ int, _, _, _, _ int64) {}
func premultiplyAVX2(_ []float32, _, _ []uint8)                                  {}
func unpremultiplyAVX2(_ []uint8, _, _ []float32)                                {}
