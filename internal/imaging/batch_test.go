package imaging_test

import (
	"os"
	"testing"

	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/testenv"
)

func withAlbum(t *testing.T) *studio {
	s := newStudio(t)
	for _, folder := range []string{"album [1]", "album [1]/inner.png", "out"} {
		if err := os.Mkdir(s.path(folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	s.draw("album [1]/a.JPG", jpeg.Codec, rgb, 40, 20, 1)
	s.write("album [1]/b.jpg", []byte("broken"))
	s.draw("album [1]/c.png", png.Codec, rgb, 20, 40, 1)
	s.write("album [1]/._a.JPG", []byte("a Mac's companion file"))
	s.write("album [1]/notes.txt", []byte("not a picture"))
	return s
}

func TestAFolderIsDoneInOneCallPastABadFile(t *testing.T) {
	s := withAlbum(t)
	r := s.must("resize", `"paths": ["album [1]", "absent.png", "album [1]/c.png"], "width": 10, "output_dir": "out"`)
	s.want(r, "succeeded", "2", "failed", "2",
		"results.0.after.dimensions", "[10,5]", "results.1.input", s.path("album [1]/b.jpg"), "results.2.after.dimensions", "[10,20]",
		"results.3.error", s.path("absent.png")+" does not exist", "results.4", "")
	testenv.WantFiles(t, s.path("out"), "a_resize.jpg", "c_resize.png")
	s.want(s.must("info", `"paths": "album [1]/*.jpg"`), "succeeded", "1", "failed", "1", "results.0.width", "40")
}

func TestOneFileOfABatchNeverReplacesAnothersOutput(t *testing.T) {
	s := withAlbum(t)
	s.draw("a.png", png.Codec, rgb, 7, 7, 1)
	r := s.must("convert", `"paths": ["album [1]/a.JPG", "a.png"], "format": "bmp", "output_dir": "out", "overwrite": true, "confirm": true`)
	s.want(r, "succeeded", "1", "results.1.error", "output already exists: "+s.path("out/a_convert.bmp")+" is the input or output of another file in this call")
	s.want(s.must("info", `"path": "out/a_convert.bmp"`), "width", "40")
	for range 2 { // here the extensions keep them apart
		s.want(s.must("resize", `"paths": ["album [1]/a.JPG", "a.png"], "width": 5, "output_dir": "out", "overwrite": true, "confirm": true`), "succeeded", "2")
	}
}

func TestABatchNeverReplacesOneOfItsInputs(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 40, 20, 1)
	s.draw("a_resize.png", png.Codec, rgb, 20, 40, 1)
	s.want(s.must("resize", `"paths": ["."], "width": 10, "overwrite": true, "confirm": true`), "failed", "1", "results.1.before.dimensions", "[20,40]")
	s.want(s.must("info", `"path": "a_resize.png"`), "width", "20")
}

func TestBatchesThatMakeNoSenseAreRefused(t *testing.T) {
	s := withAlbum(t)
	s.refuse("resize", `"paths": ["album [1]"], "width": 10, "output_path": "a.png"`, "output_dir")
	s.refuse("info", `"paths": ["album [1]"], "path": "a.png"`, "cannot be combined")
	s.refuse("info", `"paths": ["out"]`, "there is no image in")
}
