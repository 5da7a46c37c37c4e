package imaging

import (
	"context"
	"math"
	"strings"
	"time"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/tool"
)

var infoSpec = tool.Spec{
	Name: "image_info", Toolset: Toolset,
	Description: "Describe an image file. Gives its format, size as displayed, mode, frames, DPI, colour profile, " +
		"camera details, whether it holds a location (never the coordinates) and whether its pixels decode. " +
		"It answers for damaged and oversized files too, so use it first when another image tool refuses.",
}

// input is the argument that every tool has.
type input struct {
	Path tool.Path `arg:"path" help:"The image file: absolute, under ~, or relative to the working directory."`
}

// Info is the result of image_info.
type Info struct {
	EngineAvailable bool        `json:"engine_available"`
	Path            string      `json:"path"`
	Bytes           int         `json:"bytes"`
	Format          string      `json:"format"`
	Mode            string      `json:"mode"`
	Width           int         `json:"width"`
	Height          int         `json:"height"`
	StoredWidth     int         `json:"stored_width"`
	StoredHeight    int         `json:"stored_height"`
	Pixels          uint64      `json:"pixels"`
	Megapixels      float64     `json:"megapixels"`
	HasAlpha        bool        `json:"has_alpha"`
	Frames          int         `json:"frames"`
	Animated        bool        `json:"animated"`
	DPI             *[2]float64 `json:"dpi"`
	ICCPresent      bool        `json:"icc_profile_present"`
	ICCBytes        int         `json:"icc_profile_bytes"`
	XMPPresent      bool        `json:"xmp_present"`
	LocationPresent bool        `json:"location_present"`
	EXIF            EXIF        `json:"exif"`
	DecodeOK        bool        `json:"decode_ok"`
	DecodeError     string      `json:"decode_error,omitempty"`
	*Timing
	tool.Notes
}

// EXIF is either a summary of the block or why it could not be read.
type EXIF struct {
	*EXIFSummary
	Error string `json:"error,omitempty"`
}

// EXIFSummary has null for each tag that is absent.
type EXIFSummary struct {
	Present     bool    `json:"has_exif"`
	Make        *string `json:"camera_make"`
	Model       *string `json:"camera_model"`
	DateTime    *string `json:"datetime"`
	Orientation *int    `json:"orientation"`
	GPSPresent  bool    `json:"gps_present"`
}

// Timing is how a file's frames are played. All of it is null for a still.
type Timing struct {
	Durations []*int64 `json:"frame_durations,omitempty"` // in milliseconds
	Loop      *int     `json:"loop"`                      // as the format counts
	Plays     *int     `json:"plays"`                     // in all; 0 is for ever
}

// maxListedFrames keeps a long animation from flooding the model's context.
const maxListedFrames = 200

func (e engine) info(ctx context.Context, call tool.Call, args input) (*Info, error) {
	limits, err := e.limits()
	if err != nil {
		return nil, tool.AsRefusal(err).With("engine_available", true)
	}
	s, err := openSource(args.Path, limits)
	if err != nil {
		return nil, withFacts(tool.AsRefusal(err), s)
	}
	if err := reserve(ctx, call, int64(len(s.data))+workingMemory(s.Frames[:1], s.codec.DecodeCost)); err != nil {
		return nil, err
	}
	info := describe(s)
	if err := decodeFirst(ctx, s); err != nil {
		info.DecodeOK, info.DecodeError = false, err.Error()
		info.Notef("%s", tool.AsRefusal(s.unreadable(err)).Fix)
	}
	return info, ctx.Err()
}

// withFacts adds what is known of a file that could not be described.
func withFacts(refusal *tool.Refusal, s *source) error {
	refusal = refusal.With("engine_available", true).With("path", s.path)
	if s.file != nil && s.file.Mode().IsRegular() {
		refusal = refusal.With("bytes", s.file.Size())
	}
	if s.codec != nil {
		refusal = refusal.With("format", s.codec.Name).With("decode_ok", false)
	}
	return refusal
}

func decodeFirst(ctx context.Context, s *source) (err error) {
	defer catch(&err)
	_, err = codec.First(s.Decode(ctx, max(1, s.MaxShrink)))
	return err
}

func describe(s *source) *Info {
	first := s.Frames[0]
	shown := shownSize(first)
	info := &Info{
		EngineAvailable: true, Path: s.path, Bytes: len(s.data), Format: s.codec.Name, Mode: first.Layout.Mode(),
		Width: shown.X, Height: shown.Y, StoredWidth: first.Size.X, StoredHeight: first.Size.Y,
		Pixels: area(shown), Megapixels: hundredths(megapixels(shown)), HasAlpha: s.hasAlpha(),
		Frames: len(s.Frames), Animated: len(s.Frames) > 1,
		ICCPresent: len(s.Meta.ICC) > 0, ICCBytes: len(s.Meta.ICC), XMPPresent: len(s.Meta.XMP) > 0,
		EXIF: exifOf(s), DecodeOK: true,
	}
	located, _ := s.hasLocation() // a damaged file shows in decode_error
	info.LocationPresent = located || s.exif.GPS
	if dpi := s.Meta.DPI; dpi.X > 0 {
		info.DPI = &[2]float64{hundredths(dpi.X), hundredths(dpi.Y)}
	}
	if info.Animated {
		info.Timing = timingOf(s)
	}
	if others := blocksOf(meta.Set{Native: s.Meta.Native, Other: s.Meta.Other}); len(others) > 0 {
		info.Notef("the file also holds: %s", strings.Join(others, ", "))
	}
	return info
}

func exifOf(s *source) EXIF {
	if s.exifErr != nil {
		return EXIF{Error: s.exifErr.Error()}
	}
	return EXIF{EXIFSummary: &EXIFSummary{
		Present: len(s.Meta.EXIF) > 0, Make: orNull(s.exif.Make), Model: orNull(s.exif.Model),
		DateTime: orNull(s.exif.DateTime), Orientation: orNull(int(s.exif.Orientation)), GPSPresent: s.exif.GPS,
	}}
}

func timingOf(s *source) *Timing {
	timing := &Timing{}
	if len(s.Frames) <= maxListedFrames {
		timing.Durations = make([]*int64, len(s.Frames))
	}
	if s.isAnimation() {
		timing.Loop, timing.Plays = loopCount(s.codec, s.Plays), &s.Plays
		for i := range timing.Durations {
			timing.Durations[i] = new(s.Frames[i].Delay.Round(time.Millisecond).Milliseconds())
		}
	}
	return timing
}

func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }

// reserve waits for memory, where calls share a budget.
func reserve(ctx context.Context, call tool.Call, bytes int64) error {
	if call.Supervisor == nil {
		return nil
	}
	return call.Supervisor.Reserve(ctx, bytes)
}
