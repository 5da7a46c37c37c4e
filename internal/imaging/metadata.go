package imaging

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/units"
)

// A colourPolicy is what becomes of the source's colour profile.
type colourPolicy struct {
	drop        bool
	convertFrom *icc.Profile // set if the pixels must become sRGB to look the same
	note        string
}

// colourPolicies keeps each frame's profile if it can go on describing the
// pixels, which will be stored as planned.
func (j *job) colourPolicies(planned []codec.Frame) []colourPolicy {
	s := j.source
	kept := j.target.Carries.ICC && !j.stripMetadata
	for i := range planned { // only pages can have one each
		kept = kept && (j.target.Sequence == codec.Pages || bytes.Equal(s.metaOf(i).ICC, s.Meta.ICC))
	}
	policies, known := make([]colourPolicy, len(planned)), map[string]colourPolicy{}
	for i, frame := range planned {
		block := s.metaOf(i).ICC
		applies := icc.Fits(block, s.Frames[i].Layout.Model)
		switch outlived := applies && !icc.Fits(block, frame.Layout.Model); {
		case len(block) == 0 || kept && !outlived:
		case !applies:
			policies[i].drop = true
		default:
			if _, ok := known[string(block)]; !ok {
				known[string(block)] = without(block)
			}
			policies[i] = known[string(block)]
		}
	}
	return policies
}

// without returns how a picture is to do without the profile that describes it.
func without(block []byte) colourPolicy {
	switch profile, err := icc.Parse(block); {
	case err != nil:
		return colourPolicy{drop: true, note: fmt.Sprintf("the ICC profile was dropped without being applied (%v), so colours may shift", err)}
	case profile.IsSRGB():
		return colourPolicy{drop: true, note: "the ICC profile was dropped; it was sRGB, which viewers assume"}
	default:
		return colourPolicy{drop: true, convertFrom: profile, note: "colours were converted from the ICC profile to sRGB, so that they look the same without it"}
	}
}

// planMetadata sets what the new file says about its picture, and notes
// everything that does not get there.
func (j *job) planMetadata(p *plan, colours []colourPolicy) {
	for i, policy := range colours {
		if policy.note != "" {
			p.Add(policy.note)
		}
		if own := p.Frames[i].Own; own != nil {
			p.Frames[i].Own = j.revisePage(*own, p.recipes[i], policy)
		}
	}
	if j.stripMetadata {
		return
	}
	set, lost := carried(j.source.Meta, j.target.Carries, j.target == j.source.codec)
	if len(lost) > 0 {
		p.Notef("%s cannot carry %s: dropped", j.target.Name, strings.Join(lost, ", "))
	}
	if j.stripLocation {
		set = withoutLocation(set)
	}
	first := p.recipes[0]
	set.DPI = first.turned(set.DPI)
	change := meta.Change{Size: first.Size, Reframed: first.reframed, SRGB: colours[0].drop}
	tagged := cmp.Or(j.source.exif.Orientation, raster.Upright)
	if j.target.Carries.EXIF && (j.tagUpright || tagged != first.Orientation) {
		change.Orientation = first.Orientation
	}
	set, notes := set.Revise(change)
	if j.target == jpeg.Codec && len(set.EXIF) > meta.MaxJPEGEXIF {
		// The encoder would drop it too, but with it the orientation.
		p.Notef("JPEG cannot carry an EXIF block of %v: all but the orientation was dropped", units.Bytes(len(set.EXIF)))
		set.EXIF, change.Orientation = nil, first.Orientation
		set, _ = set.Revise(change)
	}
	p.Add(notes...)
	if p.Meta = set.MergeXMP(); j.target.Carries.ExtendedXMP {
		p.Meta = set.SplitXMP()
	}
	if len(p.Meta.Other) > 0 {
		p.Notef("not carried over: %s", strings.Join(p.Meta.Other, ", "))
	}
}

// revisePage returns what becomes of a later page's own profile and resolution.
func (j *job) revisePage(own meta.Set, r *recipe, colours colourPolicy) *meta.Set {
	if j.stripMetadata {
		return nil
	}
	if own.DPI = r.turned(own.DPI); colours.drop {
		own.ICC = nil
	}
	return &own
}

// turned returns a resolution along the axes that the recipe gives the frame.
func (r *recipe) turned(dpi meta.DPI) meta.DPI {
	if swapped, _, _ := r.moves.Orient.Steps(); swapped {
		dpi.X, dpi.Y = dpi.Y, dpi.X
	}
	return dpi
}

// carried returns the blocks of set that a format writes, and names the others.
func carried(set meta.Set, carries codec.Carries, native bool) (_ meta.Set, lost []string) {
	if len(set.EXIF) > 0 && !carries.EXIF {
		set.EXIF, lost = nil, append(lost, "EXIF")
	}
	if len(set.ICC) > 0 && !carries.ICC {
		set.ICC, lost = nil, append(lost, "ICC")
	}
	if len(set.XMP) > 0 && !carries.XMP {
		set.XMP, set.ExtendedXMP, lost = nil, nil, append(lost, "XMP")
	}
	if set.DPI != (meta.DPI{}) && !carries.DPI {
		set.DPI, lost = meta.DPI{}, append(lost, "DPI")
	}
	if !native {
		for _, block := range set.Native {
			lost = append(lost, block.Name)
		}
		set.Native = nil
	}
	return set, lost
}

func withoutLocation(set meta.Set) meta.Set {
	scrubbed := func(kind meta.Kind, block []byte) []byte {
		block = slices.Clone(block)
		meta.RemoveLocation(kind, block)
		return block
	}
	set.EXIF = scrubbed(meta.EXIF, set.EXIF)
	set.XMP = scrubbed(meta.XMP, set.XMP)
	set.ExtendedXMP = scrubbed(meta.XMP, set.ExtendedXMP)
	return set
}

// blocksOf names everything that set holds.
func blocksOf(set meta.Set) []string {
	_, names := carried(set, codec.Carries{}, false)
	return append(names, set.Other...)
}
