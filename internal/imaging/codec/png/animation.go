package png

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// What becomes of a frame's region after it was shown (§11.3.6.2).
const (
	disposeNone = iota
	disposeBackground
	disposePrevious
)

// How a frame is put on the canvas.
const (
	blendSource = iota
	blendOver
)

// An animation is the frames of a file. A still picture is its only frame.
type animation struct {
	announced int // the number of frames according to acTL, or zero for a still
	plays     int
	sequence  int // the number that the next fcTL or fdAT must carry
	surplus   bool
	frames    []frame
}

// A frame is one stored picture and its place on the canvas.
type frame struct {
	region         image.Rectangle
	delay          time.Duration
	dispose, blend uint8
	pixels         span
	kind           string // of the chunks that hold the pixels
	// alone reports that nothing of the canvas shows beside or through it.
	alone bool
}

// readAnimationControl reads acTL (§11.3.6.1).
func (f *file) readAnimationControl(data []byte) error {
	if len(data) == 8 && f.announced == 0 {
		f.announced, f.plays = uint32At(data, 0), uint32At(data, 1)
	}
	return nil
}

// readFrameControl reads fcTL (§11.3.6.2).
func (f *file) readFrameControl(data []byte) error {
	if len(f.frames) == f.announced {
		f.surplus = true
		return nil
	}
	if len(data) != 26 {
		return errors.New("an APNG frame header has the wrong length")
	}
	if err := f.checkSequence(data); err != nil {
		return err
	}
	size, at := image.Pt(uint32At(data, 1), uint32At(data, 2)), image.Pt(uint32At(data, 3), uint32At(data, 4))
	numerator, denominator := binary.BigEndian.Uint16(data[20:]), binary.BigEndian.Uint16(data[22:])
	next := frame{
		region:  image.Rectangle{Min: at, Max: at.Add(size)},
		delay:   time.Duration(numerator) * time.Second / time.Duration(cmp.Or(denominator, 100)),
		dispose: data[24],
		blend:   data[25],
		kind:    "fdAT",
	}
	switch {
	case next.region.Empty() || !next.region.In(f.canvas()):
		return fmt.Errorf("an APNG frame covers %v, which is no part of the %dx%d canvas", next.region, f.size.X, f.size.Y)
	case next.dispose > disposePrevious || next.blend > blendOver:
		return errors.New("an APNG frame has an unknown dispose or blend operation")
	}
	f.frames = append(f.frames, next)
	return nil
}

func (f *file) checkSequence(data []byte) error {
	if len(data) < 4 {
		return fmt.Errorf("in an APNG frame: %w", codec.ErrTruncated)
	}
	if uint32At(data, 0) != f.sequence {
		return fmt.Errorf("APNG chunk number %d is missing or out of order", f.sequence)
	}
	f.sequence++
	return nil
}

// addImageData takes in IDAT, which is the first frame if fcTL came before it,
// and otherwise a still picture or an animation's fallback.
func (f *file) addImageData(at int, c chunk) {
	f.pixels.add(at, c)
	if len(f.frames) == 1 && (f.pixels.start == at || f.frames[0].kind == "IDAT") {
		f.frames[0].pixels, f.frames[0].kind = f.pixels, "IDAT"
	}
}

// addFrameData takes in fdAT (§11.3.6.3).
func (f *file) addFrameData(at int, c chunk) error {
	if f.surplus {
		return nil
	}
	if err := f.checkSequence(c.data()); err != nil {
		return err
	}
	if len(f.frames) == 0 || f.frames[len(f.frames)-1].kind != "fdAT" {
		return errors.New("an APNG frame has no header")
	}
	f.frames[len(f.frames)-1].pixels.add(at, c)
	return nil
}

// finishFrames lists a still's one frame. If frames are missing, it lists the
// first of them, so that decoding fails there.
func (f *file) finishFrames() {
	switch {
	case f.announced == 0:
		f.plays = 0
		f.frames = []frame{{region: f.canvas(), pixels: f.pixels, kind: "IDAT"}}
	case len(f.frames) < f.announced:
		f.damage = cmp.Or(f.damage, fmt.Errorf("only %d of %d APNG frames are there: %w", len(f.frames), f.announced, codec.ErrTruncated))
		f.frames = append(f.frames, frame{region: f.canvas()})
	}
	opaque := !f.pictureLayout().Alpha
	for i := range f.frames {
		fr := &f.frames[i]
		fr.alone = fr.region == f.canvas() && (i == 0 || opaque || fr.blend == blendSource)
	}
}

func (f *file) canvas() image.Rectangle { return image.Rectangle{Max: f.size} }

// canvasLayout returns the layout of the frames that have to be composed. It
// has alpha if the pixels do, or if the bare canvas ever shows.
func (f *file) canvasLayout() raster.Layout {
	layout := f.pictureLayout()
	switch layout.Model {
	case raster.Indexed:
		layout.Model = raster.RGB
	case raster.Bilevel:
		layout.Model = raster.Grey
	}
	bare := true
	for _, fr := range f.frames {
		layout.Alpha = layout.Alpha || bare && !fr.alone
		if fr.dispose != disposePrevious {
			bare = fr.dispose == disposeBackground
		}
	}
	return layout
}

func (f *file) describeFrames() []codec.Frame {
	composed := f.canvasLayout()
	frames := make([]codec.Frame, len(f.frames))
	for i, fr := range f.frames {
		frames[i] = codec.Frame{Size: f.size, Layout: composed, Delay: fr.delay}
		if fr.alone {
			frames[i].Layout = f.pictureLayout()
		}
	}
	return frames
}

func (f *file) decode(ctx context.Context, _ int) codec.Frames {
	return func(yield func(*raster.Image, error) bool) {
		decoder := decoder{file: f}
		player := player{layout: f.canvasLayout(), size: f.size}
		for i, fr := range f.frames {
			if f.damage != nil && i == len(f.frames)-1 {
				yield(nil, f.damage)
				return
			}
			m, err := decoder.picture(ctx, fr)
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(player.show(fr, m), nil) {
				return
			}
		}
	}
}

// A player composes frames as a viewer does (§4.9). The canvas for the next
// frame is kept as a description, since a frame that is alone never needs it.
type player struct {
	layout  raster.Layout
	size    image.Point
	base    *raster.Image   // nil while the canvas is bare
	cleared image.Rectangle // the part of base that was disposed of
}

// show returns the canvas with the picture of fr on it.
func (p *player) show(fr frame, m *raster.Image) *raster.Image {
	if !fr.alone {
		canvas := raster.NewCanvas(p.layout, p.size.X, p.size.Y)
		if p.base != nil {
			canvas.Draw(p.base.Convert(p.layout), image.Point{}, false)
			canvas.Clear(p.cleared)
		}
		canvas.Draw(m.Convert(p.layout), fr.region.Min, fr.blend == blendOver)
		m = canvas.Snapshot()
	}
	switch fr.dispose {
	case disposeNone:
		p.base, p.cleared = m, image.Rectangle{}
	case disposeBackground:
		p.base, p.cleared = m, fr.region
	}
	return m
}
