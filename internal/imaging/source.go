package imaging

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/meta"
	"satchel/internal/imaging/raster"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// A source is an opened image file, none of whose pixels is decoded yet.
// Each frame's Orientation is set, from the container or else from EXIF.
type source struct {
	*codec.Picture
	codec *codec.Codec
	data  []byte

	exif    meta.Summary
	exifErr error

	path string // with symbolic links resolved
	file fs.FileInfo
}

// openSource reads and opens a file within the limits. Even with an error, the
// source it returns holds whatever was learnt.
func openSource(path tool.Path, limits Limits) (*source, error) {
	s := &source{path: string(path)}
	if path == "" {
		return s, tool.Problemf("path is required").Fixf("pass path with one image file, or paths with several")
	}
	if err := s.read(limits.MaxFileSize); err != nil {
		return s, err
	}
	if s.codec = codecOf(s.data); s.codec == nil {
		return s, tool.Problemf("%s is not an image in a known format", s.path).
			Fixf("pass a file in one of %s; the contents decide, not the name", readableFormats())
	}
	if err := s.open(); err != nil {
		return s, s.unreadable(err)
	}
	return s, limits.admit(s.path, s.Frames)
}

func (s *source) read(maxSize units.Bytes) error {
	// A FIFO or a device is refused unopened; O_NONBLOCK covers one that is swapped in.
	resolved, err := filepath.EvalSymlinks(s.path)
	if err == nil {
		s.path = resolved
		s.file, err = os.Stat(resolved)
	}
	switch {
	case err != nil:
		return s.unopenable(err)
	case s.file.IsDir():
		if _, err := os.ReadDir(s.path); err != nil {
			return s.unopenable(err)
		}
		return tool.Problemf("%s is a folder", s.path).Fixf("pass one file as path, or the folder in paths for every image in it")
	case !s.file.Mode().IsRegular():
		return tool.Problemf("%s is not a regular file", s.path).Fixf("save the image to a file and pass that file's path")
	case s.file.Size() == 0:
		return tool.Problemf("%s is empty", s.path).Fixf("download or export the image again")
	case s.file.Size() > int64(maxSize):
		return tool.Problemf("%s has %d bytes, over the limit of %v", s.path, s.file.Size(), maxSize).
			Fixf("use a smaller file%s", orRaise("image_max_file_size"))
	}
	file, err := os.OpenFile(s.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return s.unopenable(err)
	}
	defer file.Close()
	s.data = make([]byte, s.file.Size())
	if _, err := io.ReadFull(file, s.data); err != nil {
		return tool.Problemf("cannot read %s to its end: %v", s.path, causeOf(err)).Fixf("wait until it has finished being written, then call again")
	}
	return nil
}

// open describes s.data with s.codec.
func (s *source) open() (err error) {
	defer catch(&err)
	if s.Picture, err = s.codec.Open(s.data); err != nil {
		return err
	}
	if len(s.Meta.EXIF) > 0 {
		s.exif, s.exifErr = meta.Summarize(s.Meta.EXIF)
	}
	s.Meta.DPI = cmp.Or(s.Meta.DPI, s.exif.DPI)
	for i, frame := range s.Frames {
		s.Frames[i].Orientation = cmp.Or(frame.Orientation, s.exif.Orientation, raster.Upright)
	}
	return nil
}

// hasAlpha reports whether the first frame declares transparency.
func (s *source) hasAlpha() bool { return s.Frames[0].Layout.Alpha }

// metaOf returns the metadata whose profile and resolution apply to a frame.
func (s *source) metaOf(frame int) *meta.Set { return cmp.Or(s.Frames[frame].Own, &s.Meta) }

// isAnimation reports whether the frames are timed, as pages are not.
func (s *source) isAnimation() bool {
	return len(s.Frames) > 1 && s.codec.Sequence == codec.Animation
}

// hasLocation reports whether any block of the file says where it was made.
func (s *source) hasLocation() (found bool, err error) {
	if s.codec.EditBlocks == nil {
		return false, nil
	}
	_, err = s.codec.EditBlocks(s.data, func(kind meta.Kind, block []byte) {
		found = found || meta.HasLocation(kind, block)
	})
	return found, err
}

// shownSize returns a frame's size as a viewer displays it.
func shownSize(frame codec.Frame) image.Point { return frame.Orientation.Size(frame.Size) }

func (s *source) unopenable(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		fix := "check the name; a relative path starts at the working directory, on the machine where satchel runs"
		if strings.ContainsRune(s.path, utf8.RuneError) {
			fix = "if its name is not UTF-8, rename it"
		} else if strings.Contains(s.path, "*") {
			fix = "check the pattern; it works only in paths, and only in the last part of one"
		}
		return tool.Problemf("%s does not exist", filepath.Clean(s.path)).Fixf("%s", fix)
	}
	return tool.Problemf("cannot open %s: %v", s.path, causeOf(err)).Fixf("check the file's name and permissions, or pass a readable copy")
}

// unreadable returns the refusal for an error from the source's codec.
func (s *source) unreadable(err error) error {
	if unsupported, ok := errors.AsType[*codec.UnsupportedError](err); ok {
		return tool.Problemf("cannot read %s: %v", s.path, err).
			Fixf("%s", cmp.Or(unsupported.Fix, "save it as PNG or ordinary JPEG in the program that made it"))
	}
	return tool.Problemf("%s is a damaged %s: %v", s.path, s.codec.Name, err).
		Fixf("download or export the image again; nothing was written")
}

// causeOf strips the file names from a system error.
func causeOf(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// catch turns a codec's panic into an error. Defer it.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the codec crashed: %v", cause)
	}
}
