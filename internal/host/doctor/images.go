package doctor

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"satchel/internal/host"
	"satchel/internal/host/ability"
	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/avif"
	"satchel/internal/imaging/codec/bmp"
	"satchel/internal/imaging/codec/heic"
	"satchel/internal/imaging/raster"
	"satchel/internal/tool"
)

func checkImages(ctx context.Context) []Finding {
	formats, err := tryFormats(ctx)
	return []Finding{
		verdict("images", "wrote and read back "+strings.Join(formats, ", "), err),
		optional("AVIF", avif.Engine), optional("HEIC", heic.Engine),
	}
}

func optional(subject string, engine func() (description, fix string)) Finding {
	description, fix := engine()
	if fix != "" {
		return Finding{Note, subject, description, fix}
	}
	return verdict(subject, description, nil)
}

// tryFormats converts a small picture to every format, as a host would.
func tryFormats(ctx context.Context) ([]string, error) {
	dir, err := os.MkdirTemp("", "satchel-doctor-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := writeSample(ctx, filepath.Join(dir, "sample.bmp")); err != nil {
		return nil, err
	}
	toolbox := host.Open("doctor")
	defer toolbox.Close()
	convert, err := tool.Find(toolbox.Tools(ability.Images), "image_convert")
	if err != nil {
		return nil, err
	}
	formats, _ := convert.Params.Find("format")
	for _, format := range formats.Enum {
		args := tool.Args{}
		tool.Set(args, "path", "sample.bmp")
		tool.Set(args, "format", format)
		if err := convert.Run(ctx, tool.Call{Args: args, Dir: dir}).Err(); err != nil {
			return nil, err
		}
	}
	return formats.Enum, nil
}

func writeSample(ctx context.Context, path string) error {
	m := raster.New(raster.Layout{Model: raster.RGB}, 16, 16)
	header := codec.Header{Frames: []codec.Frame{{Size: m.Size(), Layout: m.Layout}}}
	frames := codec.One(func() (*raster.Image, error) { return m, nil })
	var file bytes.Buffer
	if _, err := bmp.Codec.Encode(ctx, &file, header, frames, codec.Options{Effort: codec.DefaultEffort}); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o600)
}
