// Package photo turns an upload into the pictures that PupPal keeps.
//
// It has two steps, so that an upload is acknowledged without waiting for its
// pixels. [Inspect] reads headers, in this process. A [Developer] decodes, in a
// worker process whose memory goes back to the system when it is idle.
package photo

import (
	"errors"
	"fmt"
	"time"

	"satchel/internal/imaging"
	"satchel/internal/imaging/codec"
)

// The limits on an upload.
const (
	MaxBytes      = 30 << 20
	MaxMegapixels = 70
	maxSide       = 65535
)

// The longest sides of the prints, in pixels. A smaller picture is not enlarged.
const (
	PhotoSide = 1568
	ThumbSide = PhotoSide / 4 // which a JPEG's decoder reaches with no resizing
)

// A Fault is what is wrong with an upload, for a caller that words it in another language.
type Fault string

// The faults.
const (
	Empty         Fault = "empty"
	NotAPicture   Fault = "not_a_picture"
	TooManyBytes  Fault = "too_many_bytes"
	TooManyPixels Fault = "too_many_pixels"
	Damaged       Fault = "damaged"
	Unsupported   Fault = "unsupported" // sound, but of a kind that cannot be read here
)

// A BadError means that an upload will never give a photo, so trying again is of no use.
type BadError struct {
	Fault   Fault
	Message string // for a pet's owner: what is wrong, and what to do
	Detail  string // for a log: the decoder's own words, if any
}

func (e *BadError) Error() string { return e.Message }

// A Header is what an upload says about itself.
type Header struct {
	Format        string    // "JPEG", "PNG", "WEBP", "HEIC", "AVIF", "GIF", "TIFF" or "BMP"
	Width, Height int       // as displayed
	Taken         time.Time // by the camera's clock, which may be wrong; zero if it is not stated
}

// Inspect checks an upload without decoding it. A capture time that names no
// offset is taken to be in zone. Every error is a [*BadError].
func Inspect(data []byte, zone *time.Location) (Header, error) {
	still, bad := open(data)
	if bad != nil {
		return Header{}, bad
	}
	size := still.Size()
	return Header{Format: still.Format(), Width: size.X, Height: size.Y, Taken: taken(still.EXIF(), zone)}, nil
}

func open(data []byte) (*imaging.Still, *BadError) {
	switch {
	case len(data) == 0:
		return nil, &BadError{Fault: Empty, Message: "The photo is empty. Choose it again, or take a new one."}
	case len(data) > MaxBytes:
		return nil, &BadError{Fault: TooManyBytes, Message: fmt.Sprintf(
			"The photo is over the limit of %d MB. Send a smaller copy, or set the camera to its usual size.", MaxBytes>>20)}
	}
	still, err := imaging.OpenStill(data)
	if err != nil {
		return nil, unreadable(err)
	}
	if size := still.Size(); max(size.X, size.Y) > maxSide || int64(size.X)*int64(size.Y) > MaxMegapixels*1e6 {
		return nil, &BadError{Fault: TooManyPixels, Message: fmt.Sprintf(
			"The photo is %d × %d pixels, and the limit is %d megapixels and %d pixels a side. Send a smaller copy, or set the camera to its usual size.",
			size.X, size.Y, MaxMegapixels, maxSide)}
	}
	return still, nil
}

// unreadable words an error from the image engine.
func unreadable(err error) *BadError {
	if errors.Is(err, imaging.ErrUnknownFormat) {
		return &BadError{Fault: NotAPicture, Message: "That file is not a photo. Send a JPEG, PNG, WebP or HEIC picture, not a video or a document."}
	}
	if unsupported, ok := errors.AsType[*codec.UnsupportedError](err); ok {
		return &BadError{
			Fault: Unsupported, Detail: err.Error() + ". " + unsupported.Fix,
			Message: "This kind of photo cannot be read here. Send it as an ordinary JPEG, or send a screenshot of it.",
		}
	}
	return &BadError{Fault: Damaged, Detail: err.Error(), Message: "The photo is damaged or did not arrive whole. Send it again, or take a new one."}
}
