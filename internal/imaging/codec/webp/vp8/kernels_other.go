//go:build !amd64 || purego

package vp8

// These are never called, because simd.AVX2 is false.

func trueMotionAVX2(_, _ *uint8, _ int)                              {}
func scoreColumnAVX2(_ *[4]int, _, _, _ *uint8, _ int, _ uint8)      {}
func predictBlockAVX2(_ *uint8, _ int)                               {}
func chooseBlockAVX2(_, _ *uint8, _ *[10]uint32) int                 { return 0 }
func activityAVX2(_ *uint8) int32                                    { return 0 }
func transformBlockAVX2(_ *int16, _, _ *uint8)                       {}
func transformStripAVX2(_ *int16, _, _ *uint8)                       {}
func addBlockAVX2(_ *uint8, _ *int16)                                {}
func addStripAVX2(_ *uint8, _ *int16)                                {}
func filterOuterRowsAVX2(_, _, _ *uint8, _, _ int, _, _, _ uint8)    {}
func filterInnerRowsAVX2(_, _, _ *uint8, _, _ int, _, _, _ uint8)    {}
func filterOuterColumnsAVX2(_, _, _ *uint8, _, _ int, _, _, _ uint8) {}
func filterInnerColumnsAVX2(_, _, _ *uint8, _, _ int, _, _, _ uint8) {}

func quantizeBlocksAVX2(_ *uint16, _, _ *int16, _ *uint8, _ int) (int, uint32) { return 0, 0 }
