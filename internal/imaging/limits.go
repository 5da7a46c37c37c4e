package imaging

import (
	"fmt"
	"image"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/resample"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// Limits are the settings that bound the work on one file.
type Limits struct {
	MaxFileSize        units.Bytes `arg:"image_max_file_size" default:"50MiB" help:"The largest image file that is read."`
	MaxOutputSize      units.Bytes `arg:"image_max_output_size" default:"200MiB" help:"The largest image file that is written."`
	MaxFrameMegapixels float64     `arg:"image_max_frame_megapixels" default:"64" min:"0.0001" max:"2000" unit:"mp" help:"The most megapixels in one frame or page, read or written."`
	MaxTotalMegapixels float64     `arg:"image_max_total_megapixels" default:"100" min:"0.0001" unit:"mp" help:"The most megapixels in all the frames of one file."`
	MaxFrames          int         `arg:"image_max_frames" default:"10000" min:"1" help:"The most frames or pages in one file."`
}

// admit refuses an input whose header is over the limits.
func (l Limits) admit(path string, frames []codec.Frame) error {
	problem, remedy := l.exceeded(frames)
	if problem == "" {
		return nil
	}
	size := shownSize(frames[0])
	return tool.Problemf("%s has %s", path, problem).
		Fixf("use a smaller image%s", remedy).
		With("width", size.X).With("height", size.Y).With("pixels", area(size)).
		With("frames", len(frames)).With("decode_ok", false)
}

// allow refuses an output that would be over the limits or too much for its format.
func (l Limits) allow(target *codec.Codec, frames []codec.Frame) error {
	if problem, remedy := l.exceeded(frames); problem != "" {
		return tool.Problemf("the result would have %s", problem).Fixf("ask for a smaller size%s", remedy)
	}
	for _, frame := range frames {
		if max(frame.Size.X, frame.Size.Y) > target.MaxSide {
			return tool.Problemf("the result would be %s, and %s holds at most %d pixels a side", sides(shownSize(frame)), target.Name, target.MaxSide).
				Fixf("make it smaller first, or use PNG")
		}
	}
	return nil
}

// exceeded returns the first limit that frames break, and how to lift it.
func (l Limits) exceeded(frames []codec.Frame) (problem, remedy string) {
	if len(frames) > l.MaxFrames {
		return fmt.Sprintf("%d frames, over the limit of %d", len(frames), l.MaxFrames), orRaise("image_max_frames")
	}
	total := 0.0
	for _, frame := range frames {
		size := megapixels(frame.Size)
		if size > l.MaxFrameMegapixels {
			return fmt.Sprintf("%s pixels (%.2f MP), over the limit of %g MP a frame", sides(shownSize(frame)), size, l.MaxFrameMegapixels),
				orRaise("image_max_frame_megapixels")
		}
		if max(frame.Size.X, frame.Size.Y) > resample.MaxSide {
			return fmt.Sprintf("%s pixels, over the limit of %d a side", sides(shownSize(frame)), resample.MaxSide), ""
		}
		total += float64(area(frame.Size))
	}
	if total /= 1e6; total > l.MaxTotalMegapixels {
		return fmt.Sprintf("%.2f MP in %s, over the limit of %g MP in all", total, units.Count(len(frames), "frame"), l.MaxTotalMegapixels),
			orRaise("image_max_total_megapixels")
	}
	return "", ""
}

// orRaise ends the fix of a refusal that a setting causes.
func orRaise(setting string) string {
	return ", or have the user raise the limit: satchel config " + setting + " VALUE"
}

// workingMemory estimates the most that a codec and the steps around it hold
// for frames: two copies of the largest, and cost more bytes for each of its pixels.
func workingMemory(frames []codec.Frame, cost int) int64 {
	var most int64
	for _, frame := range frames {
		perPixel := int64(max(3, frame.Layout.PlaneCount()))
		if frame.Layout.Deep {
			perPixel *= 2
		}
		most = max(most, int64(area(frame.Size))*(2*perPixel+int64(cost)))
	}
	return most
}

// area cannot overflow for any two sides that fit 32 bits.
func area(size image.Point) uint64 { return uint64(size.X) * uint64(size.Y) }

func megapixels(size image.Point) float64 { return float64(size.X) * float64(size.Y) / 1e6 }

// sides spells a size for a message.
func sides(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }
