package imaging

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/icc"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
)

// A colourPolicy is what becomes of the source's colour profile.
type colourPolicy struct {
	drop        bool
	convertFrom *icc.Profile // set if the pixels must become sRGB to look the same
	note        string
}

// colourPolicy keeps the profile if it can go on describing the pixels, which
// will be stored in the given layout.
func (j *job) colourPolicy(stored raster.Layout) colourPolicy {
	block := j.source.Meta.ICC
	applies := icc.Fits(block, j.source.Frames[0].Layout.Model)
	outlived := applies && !icc.Fits(block, stored.Model)
	if len(block) == 0 || j.target.Carries.ICC && !j.stripMetadata && !outlived {
		return colourPolicy{}
	}
	if !applies {
		return colourPolicy{drop: true}
	}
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
func (j *job) planMetadata(p *plan, colours colourPolicy) {
	if colours.note != "" {
		p.Add(colours.note)
	}
	if j.stripMetadata {
		return
	}
	set, first := j.source.Meta, p.recipes[0]
	set, lost := carried(set, j.target.Carries)
	if len(lost) > 0 {
		p.Notef("%s cannot carry %s: dropped", j.target.Name, strings.Join(lost, ", "))
	}
	if j.stripLocation {
		set = withoutLocation(set)
	}
	if swapped, _, _ := first.moves.Orient.Steps(); swapped {
		set.DPI.X, set.DPI.Y = set.DPI.Y, set.DPI.X
	}
	change := meta.Change{Size: first.Size, Reframed: first.reframed, SRGB: colours.drop}
	tagged := cmp.Or(j.source.exif.Orientation, raster.Upright)
	if j.target.Carries.EXIF && (j.tagUpright || tagged != first.Orientation) {
		change.Orientation = first.Orientation
	}
	set, notes := set.Revise(change)
	p.Add(notes...)
	if p.Meta = set.MergeXMP(); j.target.Carries.ExtendedXMP {
		p.Meta = set.SplitXMP()
	}
	if len(p.Meta.Other) > 0 {
		p.Notef("not carried over: %s", strings.Join(p.Meta.Other, ", "))
	}
}

// carried returns the blocks of set that a format writes, and names the others.
func carried(set meta.Set, carries codec.Carries) (_ meta.Set, lost []string) {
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
	_, names := carried(set, codec.Carries{})
	return append(names, set.Other...)
}
