package webp

import (
	"context"
	"fmt"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/raster"
)

// settings are an encoder's choices, in libwebp's terms.
type settings struct {
	lossless bool
	quality  int
	method   int // 0 is the fastest
}

func settingsFor(options codec.Options) settings {
	s := settings{lossless: options.Lossless, quality: options.Quality, method: 2}
	if options.Effort != codec.DefaultEffort {
		s.method = [...]int{0, 1, 1, 2, 3, 3, 4, 5, 5, 5}[options.Effort]
	}
	return s
}

func (s settings) String() string {
	if s.lossless {
		return fmt.Sprintf("WebP lossless, method %d", s.method)
	}
	return fmt.Sprintf("WebP quality %d, method %d", s.quality, s.method)
}

func (s settings) compress(ctx context.Context, m *raster.Image) (bitstream, error) {
	if s.lossless {
		return libwebpLossless(ctx, m, s.method)
	}
	colours := toLimitedRange(m)
	planes := colours[:]
	if alpha, ok := m.AlphaPlane(); ok {
		planes = append(planes, alpha)
	}
	return s.libwebpLossy(ctx, planes)
}
