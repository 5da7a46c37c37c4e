package webp

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/testenv"
)

// blocks have odd lengths, so that each needs padding.
var blocks = meta.Set{
	EXIF: []byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00\x00"),
	ICC:  []byte("a profile"),
	XMP:  []byte("<x:xmpmeta />"),
}

// described returns a file with every kind of metadata.
func described(tb testing.TB, options codec.Options, frames ...*raster.Image) []byte {
	header := codectest.Describe(frames...)
	header.Meta = blocks
	return codectest.Encode(tb, Codec, header, options, frames...)
}

func TestWebpmuxReadsOurMetadata(t *testing.T) {
	m := cutout(9, 7, 1)
	for _, file := range [][]byte{described(t, lossy, m.Convert(rgb)), described(t, lossless, m), described(t, lossy, m, m)} {
		webpinfo(t, file)
		path := testenv.Write(t, "in.webp", file)
		for kind, want := range map[string][]byte{"exif": blocks.EXIF, "icc": blocks.ICC, "xmp": blocks.XMP} {
			if got := testenv.Run(t, "webpmux", "-get", kind, path, "-o", "-"); !bytes.Equal(got, want) {
				t.Errorf("%s is %q", kind, got)
			}
		}
	}
}

func TestWebpmuxMetadataIsReadAndEdited(t *testing.T) {
	for _, prefix := range []string{"", "Exif\x00\x00"} {
		path := cwebp(t, cutout(9, 7, 1), "")
		for kind, block := range map[string][]byte{"exif": append([]byte(prefix), blocks.EXIF...), "icc": blocks.ICC, "xmp": blocks.XMP} {
			testenv.Run(t, "webpmux", "-set", kind, testenv.Write(t, kind, block), path, "-o", path)
		}
		file := testenv.Read(t, path)
		if header, _ := codectest.Decode(t, Codec, file); !reflect.DeepEqual(header.Meta, blocks) {
			t.Errorf("with the prefix %q: %q", prefix, header.Meta.EXIF)
		}

		got, err := Codec.EditBlocks(file, func(kind meta.Kind, block []byte) {
			copy(block, bytes.Repeat([]byte{byte(kind)}, len(block)))
		})
		want := strings.NewReplacer(
			string(blocks.EXIF), strings.Repeat(string(rune(meta.EXIF)), len(blocks.EXIF)),
			string(blocks.XMP), strings.Repeat(string(rune(meta.XMP)), len(blocks.XMP)),
		).Replace(string(file))
		if err != nil || string(got) != want || bytes.Equal(got, file) {
			t.Errorf("with the prefix %q, editing gave %q, %v", prefix, got, err)
		}
	}
}

func TestEditBlocksFindsStrayBlocks(t *testing.T) {
	secret := []byte("51.5 N")
	stray := []chunk{{id: idEXIF, data: secret}, {id: "XMP\x00", data: secret}}
	frame := chunk{id: idFrame, data: appendChunks(make([]byte, frameHeaderSize), stray...)}
	file := appendChunks(described(t, lossy, cutout(3, 3, 1)), append(stray, frame)...)
	edited, err := Codec.EditBlocks(file, func(_ meta.Kind, block []byte) { clear(block) })
	if err != nil || bytes.Contains(edited, secret) {
		t.Errorf("got %q, %v", edited, err)
	}
}
