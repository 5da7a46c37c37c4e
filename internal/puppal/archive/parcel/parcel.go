// Package parcel is the container of backups and pet exports: a zip file with a
// versioned manifest.json, and a SHA256SUMS that "sha256sum -c" can check.
package parcel

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/version"
)

const (
	manifestName = "manifest.json"
	sumsName     = "SHA256SUMS"
)

// A Format is one kind of parcel.
type Format struct {
	Name string
	// Version is the one that is written, and the newest that is read.
	Version int
	Noun    lang.Text
	// MaxIndex bounds the bytes of each list of files, which a reader holds in memory.
	MaxIndex int64
}

// A Header begins every manifest.
type Header struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`
	Program   string    `json:"puppal_version"`
	CreatedAt time.Time `json:"created_at"`
}

// Header returns that of a parcel made now.
func (f Format) Header(now time.Time) Header {
	return Header{f.Name, f.Version, version.Number, now.UTC().Truncate(time.Second)}
}

// Damaged returns the refusal for a parcel that is not as it was written.
func (f Format) Damaged(format string, args ...any) error {
	return puppal.Invalid.Refuse("", "This %s is damaged: %.300s. Copy it again, or use another.", "这份%s已损坏（%.300s）。请重新复制，或换一份。",
		f.Noun, fmt.Sprintf(format, args...))
}

// A Writer writes a parcel from start to end. It is not safe for concurrent use.
type Writer struct {
	zip  *zip.Writer
	sums bytes.Buffer
	now  time.Time
}

// NewWriter starts a parcel. It cannot be opened until [Writer.Close] has succeeded.
func NewWriter(w io.Writer, now time.Time) *Writer { return &Writer{zip: zip.NewWriter(w), now: now} }

// Add adds a file uncompressed, as suits a photo.
func (w *Writer) Add(name string, modified time.Time, data []byte) error {
	return w.add(name, modified, zip.Store, func(file io.Writer) error {
		_, err := file.Write(data)
		return err
	})
}

// Compress adds a file of whatever write writes.
func (w *Writer) Compress(name string, write func(io.Writer) error) error {
	return w.add(name, w.now, zip.Deflate, write)
}

// JSON adds a file that holds one value.
func (w *Writer) JSON(name string, value any) error {
	return w.Compress(name, func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

func (w *Writer) add(name string, modified time.Time, method uint16, write func(io.Writer) error) error {
	header := &zip.FileHeader{Name: name, Method: method, Modified: modified}
	header.SetMode(0o600)
	file, err := w.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := write(io.MultiWriter(file, sum)); err != nil {
		return err
	}
	fmt.Fprintf(&w.sums, "%x  %s\n", sum.Sum(nil), name)
	return nil
}

// Close ends the parcel with its manifest, which must embed a [Header].
func (w *Writer) Close(manifest any) error {
	if err := w.JSON(manifestName, manifest); err != nil {
		return err
	}
	err := w.Compress(sumsName, func(file io.Writer) error {
		_, err := w.sums.WriteTo(file)
		return err
	})
	if err != nil {
		return err
	}
	return w.zip.Close()
}
