//go:build !amd64 || purego

package png

// These are never called, because simd.AVX2 is false.

func subtractMeanAVX2(_, _, _, _ []byte) int     { return 0 }
func subtractPaethAVX2(_, _, _, _, _ []byte) int { return 0 }
func undoPaethAVX2(_, _, _ []byte, _ int) int    { return 0 }
