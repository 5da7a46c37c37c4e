package webp

import (
	"path/filepath"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/testenv"
)

func TestCorpus(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, ""), "*.webp"))
	for _, path := range paths {
		header, frames := codectest.Decode(t, Codec, testenv.Read(t, path))
		for _, options := range []codec.Options{{Quality: 90}, {Quality: 90, Lossless: true}} {
			for i, m := range frames {
				frames[i] = m.Convert(Codec.Accepts(m.Layout, options))
			}
			copied := codectest.Pillow(t, testenv.Write(t, "copy.webp", codectest.Encode(t, Codec, header, options, frames...)))
			for i, want := range codectest.Pillow(t, path) {
				if read, written := codectest.PSNR(frames[i], want), codectest.PSNR(copied[i], want); read < 48 || written < 28 {
					t.Errorf("%s, frame %d: read at %.1f dB, written at %.1f dB", path, i, read, written)
				}
			}
		}
	}
}
