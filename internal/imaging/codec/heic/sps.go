package heic

import (
	"bytes"
	"image"

	"satchel/internal/imaging/codec/heif"
)

// An sps is what is needed of a sequence parameter set. Versions of libheif
// disagree on whether its colour counts, so it is read here.
type sps struct {
	size   image.Point
	colour *heif.NCLX // full-range BT.601, as in MIAF 7.3.6.4, unless stated
}

// readSPS reads a NAL unit if it is a sequence parameter set (7.3.2.2.1).
func readSPS(unit []byte) (s sps, ok bool) {
	const headerSize, kind = 2, 33
	if len(unit) < headerSize || unit[0]>>1&63 != kind {
		return s, false
	}
	b := &heif.Bits{Data: bytes.ReplaceAll(unit[headerSize:], []byte{0, 0, 3}, []byte{0, 0})}
	b.Skip(4) // sps_video_parameter_set_id
	subLayers := b.Read(3)
	b.Skip(1) // sps_temporal_id_nesting_flag
	skipProfiles(b, subLayers)
	b.Golomb()           // sps_seq_parameter_set_id
	if b.Golomb() == 3 { // chroma_format_idc
		b.Skip(1)
	}
	s.size = image.Pt(b.Golomb(), b.Golomb())
	skipTools(b, subLayers)
	if s.colour = readVUI(b); b.Short() {
		s.colour = heif.Unprofiled(true)
	}
	return s, true
}

// skipProfiles passes over profile_tier_level (7.3.3).
func skipProfiles(b *heif.Bits, subLayers int) {
	const profileBits, levelBits = 88, 8
	b.Skip(profileBits + levelBits)
	if subLayers == 0 {
		return
	}
	rest := 2 * (8 - subLayers) // reserved bits
	for range subLayers {
		rest += profileBits*b.Read(1) + levelBits*b.Read(1)
	}
	b.Skip(rest)
}

// skipTools passes over everything between the picture's size and the VUI.
func skipTools(b *heif.Bits, subLayers int) {
	if b.Flag() { // conformance_window_flag
		skipCodes(b, 4)
	}
	skipCodes(b, 2) // the bit depths
	orderBits := b.Golomb() + 4
	if b.Flag() { // sps_sub_layer_ordering_info_present_flag
		skipCodes(b, 3*subLayers)
	}
	skipCodes(b, 3+6) // the top sub-layer's buffering, then the block sizes
	if scaling := b.Flag(); scaling && b.Flag() {
		skipScalingLists(b)
	}
	b.Skip(2)     // amp_enabled_flag, sample_adaptive_offset_enabled_flag
	if b.Flag() { // pcm_enabled_flag
		b.Skip(8)
		skipCodes(b, 2)
		b.Skip(1)
	}
	skipReferenceSets(b)
	if b.Flag() { // long_term_ref_pics_present_flag
		const maxPictures = 32
		b.Skip(min(b.Golomb(), maxPictures) * (orderBits + 1))
	}
	b.Skip(2) // sps_temporal_mvp_enabled_flag, strong_intra_smoothing_enabled_flag
}

// skipScalingLists passes over scaling_list_data (7.3.4).
func skipScalingLists(b *heif.Bits) {
	for _, size := range []struct{ lists, codes int }{{6, 16}, {6, 64}, {6, 65}, {2, 65}} {
		for range size.lists {
			if explicit := b.Flag(); explicit {
				skipCodes(b, size.codes)
			} else {
				skipCodes(b, 1)
			}
		}
	}
}

// skipReferenceSets passes over each st_ref_pic_set (7.3.7).
func skipReferenceSets(b *heif.Bits) {
	const maxSets, maxPictures = 64, 16
	pictures := 0
	for i := range min(b.Golomb(), maxSets) {
		if predicted := i > 0 && b.Flag(); !predicted {
			before, after := b.Golomb(), b.Golomb()
			pictures = min(before+after, maxPictures)
			for range pictures {
				b.Golomb()
				b.Skip(1)
			}
			continue
		}
		b.Skip(1) // delta_rps_sign
		b.Golomb()
		candidates := pictures + 1
		pictures = 0
		for range candidates {
			if used := b.Flag(); used || b.Flag() {
				pictures++
			}
		}
	}
}

func skipCodes(b *heif.Bits, n int) {
	for range n {
		b.Golomb()
	}
}

// readVUI reads the video usability information as far as the colour (E.2.1).
func readVUI(b *heif.Bits) *heif.NCLX {
	const explicitAspect = 255
	colour := heif.Unprofiled(true)
	if present := b.Flag(); !present {
		return colour
	}
	if b.Flag() && b.Read(8) == explicitAspect { // aspect_ratio_info_present_flag
		b.Skip(32)
	}
	if b.Flag() { // overscan_info_present_flag
		b.Skip(1)
	}
	if b.Flag() { // video_signal_type_present_flag
		b.Skip(3)
		colour.FullRange = b.Flag()
		if b.Flag() { // colour_description_present_flag
			colour.Primaries, colour.Transfer, colour.Matrix = b.Read(8), b.Read(8), b.Read(8)
		}
	}
	return colour
}
