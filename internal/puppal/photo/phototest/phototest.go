// Package phototest makes photos for tests, and lets a test program develop them.
package phototest

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"satchel/internal/puppal/photo"
)

// Main is the whole of a TestMain. It runs the tests, unless the program was
// started as a worker of photo.NewDeveloper(photo.WorkerCommand).
func Main(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{photo.WorkerCommand}) {
		photo.ServeWorker(os.Stdin, os.Stdout)
		return
	}
	os.Exit(m.Run())
}

// JPEG returns an upright photo with no metadata, about as detailed as a phone's:
// 1568 by 1176 pixels take about 270 KB. Each seed gives other bytes, in the
// developed photo too. Only the first call for a size takes any time.
func JPEG(seed, width, height int) []byte {
	entry, _ := scenes.LoadOrStore(image.Pt(width, height), sync.OnceValue(func() []byte { return scene(width, height) }))
	file := entry.(func() []byte)()
	// The seed goes in a quantisation table that nothing uses (ITU-T T.81, B.2.4.1).
	const afterSOI, tableThree = 2, "\xff\xdb\x00\x43\x03"
	return slices.Concat(file[:afterSOI], fmt.Appendf([]byte(tableThree), "%064d", seed), file[afterSOI:])
}

var scenes sync.Map // a size to the function that returns its file

func scene(width, height int) []byte {
	m := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	grain := rand.NewPCG(1, 2)
	for y := range height {
		for x := range width {
			m.Y[m.YOffset(x, y)] = uint8(50 + 140*y/height + int(grain.Uint64()%21))
			c := m.COffset(x, y)
			m.Cb[c], m.Cr[c] = uint8(100+40*x/width), uint8(150-30*y/height)
		}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, m, &jpeg.Options{Quality: 80}); err != nil {
		panic(err) // the size is impossible
	}
	return file.Bytes()
}
