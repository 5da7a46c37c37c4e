package gif

import (
	"bytes"
	"image"

	"satchel/internal/imaging/raster"
)

// A screenState is what the frames' headers alone tell about the screen. It
// settles each frame's layout before any pixel is decoded.
type screenState struct {
	screen image.Rectangle
	blank  bool            // nothing is on the screen
	holes  image.Rectangle // bounds the pixels that may be transparent
	// The screen is indices into table unless it is mixed. No visible pixel has
	// the index hole, which is therefore free to stand for transparency.
	table []byte
	hole  int
	mixed bool
}

// replacedBy reports whether nothing that is on the screen shows once f is drawn.
func (s screenState) replacedBy(f frame) bool {
	return s.blank || f.transparent == noIndex && s.screen.In(f.region)
}

// with returns the state while f is shown.
func (s screenState) with(f frame) screenState {
	if s.replacedBy(f) {
		s = screenState{screen: s.screen, holes: s.screen, table: f.table, hole: f.transparent}
		if colours := len(f.table) / 3; s.hole == noIndex && colours < 256 {
			s.hole = colours
		}
	} else if s.hole != f.transparent && s.hole < len(f.table)/3 {
		s.hole = noIndex
	}
	if f.transparent == noIndex && s.holes.In(f.region) {
		s.holes = image.Rectangle{}
	}
	s.mixed = s.mixed || !bytes.Equal(s.table, f.table) || !s.holes.Empty() && s.hole == noIndex
	return s
}

// after returns the state once f, which turned s into shown, is disposed of.
func (s screenState) after(f frame, shown screenState) screenState {
	switch f.disposal {
	case restorePrevious:
		return s
	case restoreBackground:
		shown.holes = shown.holes.Union(f.region.Intersect(s.screen))
		shown.blank = s.blank || s.screen.In(f.region)
	}
	return shown
}

func (s screenState) layout() raster.Layout {
	if s.mixed {
		return raster.Layout{Model: raster.RGB, Alpha: !s.holes.Empty()}
	}
	return raster.Layout{Model: raster.Indexed, Alpha: !s.holes.Empty()}
}
