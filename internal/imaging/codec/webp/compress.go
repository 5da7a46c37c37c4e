package webp

import (
	"context"
	"fmt"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/webp/vp8"
	"satchel/internal/imaging/raster"
)

const defaultMethod = 2

// methods is indexed by effort.
var methods = [...]int{0, 1, 1, 2, 3, 3, 4, 5, 5, 5}

// settings are an encoder's choices, in libwebp's terms.
type settings struct {
	lossless bool
	quality  int
	method   int // 0 is the fastest
}

func settingsFor(options codec.Options) settings {
	s := settings{lossless: options.Lossless, quality: options.Quality, method: defaultMethod}
	if options.Effort != codec.DefaultEffort {
		s.method = methods[options.Effort]
	}
	return s
}

func (s settings) String() string {
	if s.lossless {
		return fmt.Sprintf("WebP lossless, method %d", s.method)
	}
	return fmt.Sprintf("WebP quality %d, method %d", s.quality, s.method)
}

// compress codes one picture. If m has alpha so does the result, even when every
// pixel is opaque: a file reads back in the layout in which it was written.
func (s settings) compress(ctx context.Context, m *raster.Image) (b bitstream, err error) {
	if s.lossless {
		return libwebpLossless(ctx, m, s.method)
	}
	colours := toLimitedRange(m)
	planes := colours[:]
	alpha, hasAlpha := m.AlphaPlane()
	if hasAlpha {
		levelHidden(colours, alpha)
		planes = append(planes, alpha)
	}

	if s.method > vp8.MaxMethod {
		b, err = s.libwebpLossy(ctx, planes)
	} else {
		b.size = m.Size()
		b.data, err = vp8.Encode(ctx, colours, vp8.Options{Quality: s.quality, Method: s.method})
	}
	if err == nil && hasAlpha && !b.hasAlpha {
		b.alpha, b.hasAlpha = encodeAlpha(alpha), true
	}
	return b, err
}
