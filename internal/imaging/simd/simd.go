// Package simd says which vector instructions the image kernels may use, and
// holds the one kernel that several packages need: [Transpose].
//
// Every kernel has a portable twin that gives the same bytes. The purego build
// tag leaves the kernels out.
package simd

//go:generate go run -C _asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

// AVX2 reports whether the AVX2 kernels are built in and can run here.
// Only tests change it, to reach the portable twins.
var AVX2 = hasAVX2()

// Span returns how many of n samples an AVX2 kernel takes if it works on whole
// blocks of the given size: none when AVX2 is off. Its twin does the rest.
func Span(n, block int) int {
	if !AVX2 {
		return 0
	}
	return n - n%block
}
