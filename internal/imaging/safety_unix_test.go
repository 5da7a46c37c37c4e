//go:build unix

package imaging_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"satchel/internal/imaging/codec/png"
)

func TestAFIFOIsRefusedWithoutWaiting(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 20, 10, 1)
	if err := syscall.Mkfifo(s.path("pipe.png"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.refuse("info", `"path": "pipe.png"`, "not a regular file")
	s.refuse("resize", `"path": "/dev/zero", "width": 5`, "not a regular file")
	s.refuse("resize", `"path": "a.png", "width": 5, "output_path": "pipe.png", "overwrite": true, "confirm": true`, "not a regular file")
}

func TestInPlaceThroughALinkKeepsTheLinkAndTheMode(t *testing.T) {
	s := newStudio(t)
	s.draw("a.png", png.Codec, rgb, 20, 10, 1)
	if err := errors.Join(os.Chmod(s.path("a.png"), 0o640), os.Symlink("a.png", s.path("link.png"))); err != nil {
		t.Fatal(err)
	}
	r := s.must("resize", `"path": "link.png", "width": 5, "output_path": "link.png", "overwrite": true, "confirm": true`)
	s.want(r, "input", s.path("a.png"), "output", s.path("a.png"), "before.dimensions", "[20,10]")
	s.wantNotes(r, "replaced the input")
	s.want(s.must("info", `"path": "link.png"`), "width", "5")
	if info, _ := os.Lstat(s.path("a.png")); info.Mode() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
}
