package resolve

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
)

const (
	// maxMetadata is as much of a METADATA file as is read. Its fields come before its description.
	maxMetadata = 1 << 20
	// firstTail holds the directory and metadata of most wheels.
	firstTail = 16 << 10
	// maxRange is above the directory of the wheels with the most files, which is about 2 MB.
	maxRange = 3 << 20
)

// metadata is empty for a candidate whose gap already says that it is unknown.
func (f *finder) metadata(c *candidate) (pep.Metadata, error) {
	return f.metadatas.get(c.URL+c.path, func() (pep.Metadata, error) {
		switch {
		case c.origin == fromNowhere:
			return pep.Metadata{}, nil
		case c.origin == fromProject:
			return c.project.Metadata, nil
		case c.origin == fromEnvironment:
			return installedMetadata(f.session, c.path)
		case c.twin != nil:
			return f.metadata(c.twin)
		case c.hasMetadata:
			// Some mirrors copy the claim without the file.
			if metadata, err := f.servedMetadata(c); !lacks("", err) {
				return metadata, err
			}
		}
		switch {
		case c.isSource():
			return pep.Metadata{}, errors.New("it is a source archive")
		case c.path != "":
			return f.localWheelMetadata(c.path)
		default:
			return f.remoteWheelMetadata(c)
		}
	})
}

// servedMetadata fetches the file that an index keeps beside a distribution (PEP 658).
func (f *finder) servedMetadata(c *candidate) (pep.Metadata, error) {
	reply, err := f.session.Get(f.ctx, lookup.Request{URL: c.URL + ".metadata", Keep: c.freshness()})
	if err != nil {
		return pep.Metadata{}, err
	}
	return pep.ParseMetadata(reply.Body)
}

func (f *finder) localWheelMetadata(path string) (pep.Metadata, error) {
	if f.session.Remote() {
		return pep.Metadata{}, lookup.ErrRemote
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return pep.Metadata{}, fmt.Errorf("there is no file %s yet", filepath.Base(path))
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return pep.Metadata{}, err
	}
	defer archive.Close()
	entry, err := metadataEntry(&archive.Reader)
	if err != nil {
		return pep.Metadata{}, err
	}
	return readMetadata(entry)
}

// remoteWheelMetadata reads only the wheel's directory and that one entry.
func (f *finder) remoteWheelMetadata(c *candidate) (pep.Metadata, error) {
	size, err := c.length(f.ctx, f.session)
	if err != nil {
		return pep.Metadata{}, err
	}
	file := &remoteFile{size: size, get: func(part lookup.ByteRange) (*lookup.Response, error) {
		return f.session.Get(f.ctx, lookup.Request{URL: c.URL, Range: &part, Keep: c.freshness()})
	}}
	if err := file.load(max(size-firstTail, 0), size); err != nil {
		return pep.Metadata{}, err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return pep.Metadata{}, err
	}
	entry, err := metadataEntry(archive)
	if err != nil {
		return pep.Metadata{}, err
	}
	const localHeader = 1 << 10 // with its name and extra fields
	file.readAhead = int64(min(entry.CompressedSize64, maxMetadata)) + localHeader
	return readMetadata(entry)
}

func metadataEntry(archive *zip.Reader) (*zip.File, error) {
	for _, entry := range archive.File {
		if ok, _ := path.Match("*.dist-info/METADATA", entry.Name); ok {
			return entry, nil
		}
	}
	return nil, errors.New("the wheel has no METADATA")
}

func readMetadata(entry *zip.File) (pep.Metadata, error) {
	reader, err := entry.Open()
	if err != nil {
		return pep.Metadata{}, err
	}
	defer reader.Close()
	data, err := io.ReadAll(io.LimitReader(reader, maxMetadata))
	if err != nil {
		return pep.Metadata{}, err
	}
	return pep.ParseMetadata(data)
}

// A remoteFile reads by range requests and holds one stretch of the file.
type remoteFile struct {
	size int64
	get  func(lookup.ByteRange) (*lookup.Response, error)
	// readAhead is how much a miss fetches. Zero means all up to the held
	// stretch, which suits a zip's directory: it runs on to the file's end.
	readAhead int64

	start int64
	held  []byte
}

func (r *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= r.size {
		return 0, io.EOF
	}
	end := min(offset+int64(len(p)), r.size)
	if offset < r.start || end > r.start+int64(len(r.held)) {
		until := max(end, offset+r.readAhead)
		if r.readAhead == 0 {
			until = r.start
		}
		if err := r.load(offset, min(until, r.size)); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.held[offset-r.start:])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// load fetches from start up to end, and keeps what is held if that follows on.
func (r *remoteFile) load(start, end int64) error {
	if end-start > maxRange {
		return fmt.Errorf("the wheel's directory is over the limit of %d MB", maxRange>>20)
	}
	reply, err := r.get(lookup.ByteRange{First: start, Last: end - 1})
	if err != nil {
		return err
	}
	if reply.Status != http.StatusPartialContent {
		start, end = 0, r.size
	}
	if int64(len(reply.Body)) != end-start {
		return errors.New("the server sent another part of the wheel than was asked for")
	}
	if end != r.start {
		r.held = nil
	}
	r.start, r.held = start, slices.Concat(reply.Body, r.held)
	return nil
}

func installedMetadata(s *lookup.Session, dir string) (pep.Metadata, error) {
	path := filepath.Join(dir, "METADATA")
	if strings.HasSuffix(dir, ".egg-info") {
		path = filepath.Join(dir, "PKG-INFO")
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			path = dir
		}
	}
	data, err := s.ReadFile(path)
	if err != nil {
		return pep.Metadata{}, err
	}
	return pep.ParseMetadata(data)
}
