//go:build !amd64 || purego

package raster

// These are never called, because simd.AVX2 is false.

func yCbCrToRGBRowAVX2(_, _, _, _, _, _ []uint8) {}
func rgbToYCbCrRowAVX2(_, _, _, _, _, _ []uint8) {}
func mixRowAVX2(_, _, _ []uint8)                 {}
func doubleRowAVX2(_, _, _ []uint8, _, _ int)    {}
func halveRowAVX2(_, _, _ []uint8)               {}
func pack3AVX2(_, _, _, _ []uint8)               {}
func unpack3AVX2(_, _, _, _ []uint8)             {}
func pack4AVX2(_, _, _, _, _ []uint8)            {}
func unpack4AVX2(_, _, _, _, _ []uint8)          {}
