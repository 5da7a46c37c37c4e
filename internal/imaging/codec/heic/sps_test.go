package heic

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/imaging/codec/codectest"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/testenv"
)

// scalingLists returns a file of quantisation matrices for x265.
func scalingLists(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	for _, side := range []int{4, 8, 16, 32} {
		for i, kind := range []string{"INTRA", "INTER"} {
			for _, plane := range []string{"LUMA", "CHROMAU", "CHROMAV"} {
				name := fmt.Sprintf("%s%dX%[2]d_%s", kind, side, plane)
				fmt.Fprintf(&text, "%s =\n%s\n", name, strings.Repeat(strconv.Itoa(17+i)+",15,", min(side*side, 64)/2))
				if side > 8 {
					fmt.Fprintf(&text, "%s_DC =\n14\n", name)
				}
			}
		}
	}
	return testenv.Write(t, "lists.txt", []byte(text.String()))
}

func TestCodedColourStandsInForColr(t *testing.T) {
	needLibrary(t)
	const colour = "--full_range_flag=0 --matrix_coefficients=1 --colour_primaries=12 --transfer_characteristic=13 " +
		"-p x265:range=limited -p x265:colormatrix=bt709 -p x265:colorprim=smpte432 -p x265:transfer=iec61966-2-1 "
	for _, args := range []string{"", "-p x265:sar=7:3 -p x265:overscan=show", "-p x265:scaling-list=" + scalingLists(t)} {
		file := testenv.Read(t, heifEnc(t, codectest.Scene(rgb, 70, 66, 1), colour+args))
		bare := bytes.ReplaceAll(file, []byte("colrnclx"), []byte("paspnclx"))
		parsed, err := heif.Read(bare)
		if err != nil || parsed.Colour.NCLX != nil {
			t.Fatalf("got %+v, %v", parsed, err)
		}
		if got := *codedColour(parsed.Colour.Cells[0]); got != (heif.NCLX{Primaries: 12, Transfer: 13, Matrix: 1}) {
			t.Errorf("%s: got %+v", args, got)
		}
		_, want := codectest.Decode(t, Codec, file)
		_, got := codectest.Decode(t, Codec, bare)
		codectest.WantLike(t, args, got[0], want[0], math.Inf(1))
	}
}

// No encoder of stills writes these parts of the syntax.
func TestSPSOfAVideo(t *testing.T) {
	bits := strings.NewReplacer(" ", "").Replace(strings.Join([]string{
		"0 100001 000000 001",                 // the unit's header
		"0000 001 1", strings.Repeat("1", 96), // one sub-layer, the general profile
		"01", strings.Repeat("1", 14+8), // the sub-layer has a level
		"1 010 0001001 00101 0",                // 4:2:0, 8x4, no window
		"1 1 1", "1 111 111", "111111", "0 11", // depths, order bits, buffering, blocks, tools
		"1 01110111 1 1 0",     // PCM
		"00100", "011 1 11 11", // three sets, the first of two pictures
		"1 0 1 1 00 01", "1 0 1 1 1 1", // and two predicted
		"1 010 11111", "11", // a long-term picture
		"1 0 0 1 101 0 1 00001001 00010000 00001001", "1000", // the VUI
	}, ""))
	unit := make([]byte, (len(bits)+7)/8)
	for i, bit := range []byte(bits) {
		unit[i/8] |= (bit - '0') << (7 - i%8)
	}
	got, ok := readSPS(unit)
	if !ok || got.size != image.Pt(8, 4) || *got.colour != (heif.NCLX{Primaries: 9, Transfer: 16, Matrix: 9}) {
		t.Errorf("got %v, %+v", got.size, got.colour)
	}
}
