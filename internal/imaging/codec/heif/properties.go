package heif

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// maxProperties is how many properties one item or track may have. A camera
// gives it about ten.
const maxProperties = 255

// A property is a box that describes an item or a track's samples.
type property struct {
	box
	essential bool // the item must not be shown by a reader that does not know the kind
}

// selectorKinds choose among the layers of an AV1 picture (AVIF 2.3).
var selectorKinds = []string{"a1op", "a1lx", "lsel"}

// knownKinds are the properties that are applied, or that can be left aside
// without changing the stored pixels.
var knownKinds = []string{
	"av1C", "hvcC", "a1op", "a1lx", "lsel", "ispe", "pixi", "colr", "auxC", "clap", "irot", "imir",
	"pasp", "clli", "mdcv", "cclv", "amve", "reve", "ndwt", "rloc", "udes",
}

// The types of auxiliary image (HEIF 6.5.8).
const (
	alphaURN     = "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha"
	depthURN     = "urn:mpeg:mpegB:cicp:systems:auxiliary:depth"
	hevcAlphaURN = "urn:mpeg:hevc:2015:auxid:1"
	hevcDepthURN = "urn:mpeg:hevc:2015:auxid:2"
	gainMapURN   = "urn:com:apple:photo:2020:aux:hdrgainmap"
)

// readProperties reads the item properties box (ISOBMFF 8.11.14).
func (c *catalogue) readProperties(body []byte) error {
	const maxIndex = 1<<15 - 1
	var all [][2]property // each as optional and as essential
	for b := range boxes(find(body, "ipco")) {
		if all = append(all, [2]property{{b, false}, {b, true}}); len(all) == maxIndex {
			break
		}
	}
	for b := range boxes(body) {
		if b.kind == "ipma" {
			if err := c.associate(all, b.body); err != nil {
				return err
			}
		}
	}
	for _, it := range c.items {
		it.auxiliary = auxiliaryType(lookUp(it.properties, "auxC"))
	}
	return nil
}

func (c *catalogue) associate(all [][2]property, body []byte) error {
	r, version, flags := fullBox(body)
	size := widened(1, flags&1 != 0)
	indexBits := 8*size - 1
	for n := r.int(4); n > 0 && !r.short; n-- {
		it := c.byID[r.int(widened(2, version > 0))]
		for range r.int(1) {
			entry := r.int(size)
			essential, index := entry>>indexBits, entry&(1<<indexBits-1)
			if index > len(all) {
				return fmt.Errorf("an item has property %d of %d", index, len(all))
			}
			if it != nil && index > 0 && len(it.properties) < maxProperties {
				it.properties = append(it.properties, &all[index-1][essential])
			}
		}
	}
	return r.check("ipma")
}

// lookUp returns the body of the first property of a kind, or nil.
func lookUp(properties []*property, kind string) []byte {
	for _, p := range properties {
		if p.kind == kind {
			return p.body
		}
	}
	return nil
}

func checkEssentials(properties []*property) error {
	for _, p := range properties {
		if p.essential && !slices.Contains(knownKinds, p.kind) {
			return &codec.UnsupportedError{Feature: fmt.Sprintf("an image with the property %q", p.kind)}
		}
	}
	return nil
}

// auxiliaryType reads an item's auxC box or a track's auxi box.
func auxiliaryType(body []byte) string {
	const maxLength = 100
	r, _, _ := fullBox(body[:min(len(body), maxLength)])
	return r.text()
}

func isAlpha(auxiliaryType string) bool {
	return auxiliaryType == alphaURN || auxiliaryType == hevcAlphaURN
}

// newStream describes coded pictures by their configuration record.
func newStream(coding string, size image.Point, properties []*property) (Stream, error) {
	kind, known := configKinds[coding]
	if !known {
		return Stream{}, &codec.UnsupportedError{Feature: fmt.Sprintf("a HEIF image of the type %q", coding)}
	}
	if err := checkSize(size); err != nil {
		return Stream{}, err
	}
	s := Stream{Coding: coding, Config: lookUp(properties, kind), Size: size}
	r := reader{rest: s.Config}
	if coding == AV1 { // AV1 in ISOBMFF 2.3.3
		r.bytes(2)
		flags := r.int(1)
		highDepth, twelveBit := flags>>6&1, flags>>5&1
		s.Depth, s.Grey = max(8+2*highDepth, 12*twelveBit), flags>>4&1 != 0
	} else { // ISO/IEC 14496-15 8.3.2.1
		r.bytes(16)
		s.Grey, s.Depth = r.int(1)&3 == 0, 8+r.int(1)&7
	}
	for _, kind := range selectorKinds {
		if body := lookUp(properties, kind); body != nil {
			s.selectors = append(s.selectors, box{kind: kind, body: body})
		}
	}
	return s, r.check(kind)
}

// checkSize keeps products of sides and counts far from overflow.
func checkSize(size image.Point) error {
	const maxSide = 1 << 20
	if min(size.X, size.Y) < 1 {
		return errors.New("an image has no size")
	}
	if max(size.X, size.Y) > maxSide {
		return &codec.UnsupportedError{Feature: fmt.Sprintf("an image of %dx%d pixels", size.X, size.Y)}
	}
	return nil
}

// colourOf reads the colour information boxes (ISOBMFF 12.1.5), of which there
// can be one of each type.
func colourOf(properties []*property) (nclx *NCLX, profile []byte) {
	for _, p := range properties {
		if p.kind != "colr" {
			continue
		}
		switch r := (reader{rest: p.body}); r.kind() {
		case "nclx":
			if found := (NCLX{r.int(2), r.int(2), r.int(2), r.int(1)>>7 != 0}); !r.short {
				nclx = &found
			}
		case "prof", "rICC":
			profile = r.rest
		}
	}
	return nclx, profile
}

// quarterTurns are the orientations for the angles of an irot box.
var quarterTurns = [4]raster.Orientation{raster.Upright, raster.Turn90, raster.Turn180, raster.Turn270}

// mirrorings are the orientations for the axes of an imir box.
var mirrorings = [2]raster.Orientation{raster.FlipY, raster.FlipX}

// geometryOf folds the transformative properties, which apply in the order
// listed (HEIF 6.5.9 to 6.5.12), into a crop followed by an orientation.
func geometryOf(properties []*property, size image.Point) (image.Rectangle, raster.Orientation) {
	crop, orientation := image.Rectangle{Max: size}, raster.Upright
	for _, p := range properties {
		switch r := (reader{rest: p.body}); p.kind {
		case "irot":
			orientation = orientation.Then(quarterTurns[r.int(1)&3])
		case "imir":
			orientation = orientation.Then(mirrorings[r.int(1)&1])
		case "clap":
			shown := orientation.Size(crop.Size())
			crop = orientation.Inverse().Rect(cleanAperture(&r, shown), shown).Add(crop.Min)
		}
	}
	return crop, orientation
}

// cleanAperture reads a clap box (ISOBMFF 12.1.4). Like a browser, it shows
// the whole picture if the box makes no sense.
func cleanAperture(r *reader, size image.Point) image.Rectangle {
	fraction := func() float64 { return float64(int32(r.uint(4))) / float64(r.uint(4)) }
	width, height := math.Round(fraction()), math.Round(fraction())
	left := math.Floor(fraction() + (float64(size.X)-width)/2)
	top := math.Floor(fraction() + (float64(size.Y)-height)/2)
	if width >= 1 && height >= 1 && left >= 0 && top >= 0 && left+width <= float64(size.X) && top+height <= float64(size.Y) {
		return image.Rect(int(left), int(top), int(left+width), int(top+height))
	}
	return image.Rectangle{Max: size}
}
