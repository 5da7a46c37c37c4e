package parcel

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"satchel/internal/puppal"
)

// A Reader reads a parcel's files, each checked against its sum. A file with no
// sum is never read. It is safe for concurrent use.
type Reader struct {
	format  Format
	entries map[string]*zip.File
	sums    map[string]string // by name
	names   map[string]string // by sum
}

// Open reads a parcel's lists of files, and its manifest into a value. It refuses
// another format, and a newer version before looking at anything else.
func Open(r io.ReaderAt, size int64, format Format, manifest any) (*Reader, error) {
	index := &rationed{r, format.MaxIndex}
	archive, err := zip.NewReader(index, size)
	if errors.Is(err, errRation) {
		return nil, puppal.TooLarge.Refuse("", "This file lists more files than a %s can have. Choose another.", "这个文件里的条目太多，不可能是%s。请换一个文件。", format.Noun)
	} else if err != nil {
		return nil, puppal.Invalid.Refuse("", "This is not a PupPal %s, or it was cut short. Choose the whole .zip file.",
			"这不是 PupPal 的%s，或者文件不完整。请选择完整的 .zip 文件。", format.Noun)
	}
	index.left = math.MaxInt64
	p := &Reader{format: format, entries: entries(archive.File), sums: map[string]string{}, names: map[string]string{}}
	if err := p.checkHeader(); err != nil {
		return nil, err
	}
	if err := p.readSums(); err != nil {
		return nil, err
	}
	return p, p.JSON(manifestName, format.MaxIndex, manifest)
}

var errRation = errors.New("too much was read")

// rationed fails a read past its ration, unless that has no limit.
type rationed struct {
	r    io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left != math.MaxInt64 {
		if r.left -= int64(len(p)); r.left < 0 {
			return 0, errRation
		}
	}
	return r.r.ReadAt(p, offset)
}

// entries names files from the manifest's folder, which a parcel gains when someone
// unpacks it and packs it again.
func entries(files []*zip.File) map[string]*zip.File {
	var folder string
	if i := slices.IndexFunc(files, func(f *zip.File) bool { return path.Base(f.Name) == manifestName }); i >= 0 {
		folder, _ = path.Split(files[i].Name)
	}
	named := make(map[string]*zip.File, len(files))
	for _, file := range files {
		named[strings.TrimPrefix(file.Name, folder)] = file
	}
	return named
}

func (p *Reader) checkHeader() error {
	var header struct {
		Format  string
		Version int
	}
	if p.entries[manifestName] != nil {
		data, err := p.unchecked(manifestName)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(data, &header); err != nil {
			return p.format.Damaged("%s: %v", manifestName, err)
		}
	}
	switch f := p.format; {
	case header.Format != f.Name && strings.HasPrefix(header.Format, "puppal-"):
		return puppal.Invalid.Refuse("", "This is not a %s but a %.30q file. A backup is restored, and a pet is imported.",
			"这不是%s，而是 %.30q 文件。备份请用恢复，宠物请用导入。", f.Noun, header.Format)
	case header.Format != f.Name || header.Version < 1:
		return puppal.Invalid.Refuse("", "This zip file is not a PupPal %s. Choose one that PupPal made.", "这个 zip 文件不是 PupPal 的%s。请选择 PupPal 生成的文件。", f.Noun)
	case header.Version > f.Version:
		return puppal.Conflict.Refuse("", "This %s is in format %d, and this puppal knows only up to %d. Nothing was changed. Install the newer puppal.",
			"这份%s的格式版本是 %d，当前的 PupPal 最高只支持 %d。没有做任何改动，请先升级 PupPal。", f.Noun, header.Version, f.Version)
	}
	return nil
}

func (p *Reader) readSums() error {
	data, err := p.unchecked(sumsName)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(data)) {
		sum, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "  ")
		if len(sum) != 2*sha256.Size || name == "" {
			return p.format.Damaged("%s has the line %.100q", sumsName, line)
		}
		p.sums[name], p.names[sum] = sum, name
	}
	return nil
}

// unchecked reads one of the two files that are needed before there are sums.
func (p *Reader) unchecked(name string) ([]byte, error) {
	file, err := p.entry(name, p.format.MaxIndex)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, p.format.Damaged("%s: %v", name, err)
	}
	return data, nil
}

// entry relies on package zip to yield no more than the size that an entry states.
func (p *Reader) entry(name string, limit int64) (io.ReadCloser, error) {
	entry := p.entries[name]
	if entry == nil {
		return nil, p.format.Damaged("it lacks %q", name)
	}
	if entry.UncompressedSize64 > uint64(limit) {
		return nil, puppal.TooLarge.Refuse("", "In this %s, %.100q has %d bytes, and the limit is %d. Choose another file.",
			"这份%s里的 %.100q 有 %d 字节，上限是 %d。请换一个文件。", p.format.Noun, name, entry.UncompressedSize64, limit)
	}
	file, err := entry.Open()
	if err != nil {
		return nil, p.format.Damaged("%q: %v", name, err)
	}
	return file, nil
}

// Names returns those of the files that have a sum, in order.
func (p *Reader) Names() []string { return slices.Sorted(maps.Keys(p.sums)) }

// Has reports whether a file is there, with a sum.
func (p *Reader) Has(name string) bool { return p.sums[name] != "" && p.entries[name] != nil }

// Sum returns the SHA-256 that a file should have, or "" if it is not listed.
func (p *Reader) Sum(name string) string { return p.sums[name] }

// Find returns the name of a file that should have a SHA-256, or "".
func (p *Reader) Find(sum string) string { return p.names[sum] }

// Open opens a file of at most limit bytes. What it yields is sound only once it has returned [io.EOF].
func (p *Reader) Open(name string, limit int64) (io.ReadCloser, error) {
	if p.sums[name] == "" {
		return nil, p.format.Damaged("it has no checksum for %q", name)
	}
	file, err := p.entry(name, limit)
	if err != nil {
		return nil, err
	}
	return &checked{file, p, name, sha256.New()}, nil
}

// Copy writes a file of at most limit bytes to w.
func (p *Reader) Copy(w io.Writer, name string, limit int64) error {
	file, err := p.Open(name, limit)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// Read returns a file of at most limit bytes.
func (p *Reader) Read(name string, limit int64) ([]byte, error) {
	var data bytes.Buffer
	if err := p.Copy(&data, name, limit); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// JSON decodes a file of at most limit bytes.
func (p *Reader) JSON(name string, limit int64, value any) error {
	data, err := p.Read(name, limit)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return p.format.Damaged("%s: %v", name, err)
	}
	return nil
}

type checked struct {
	io.ReadCloser
	parcel *Reader
	name   string
	sum    hash.Hash
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.sum.Write(p[:n])
	switch {
	case errors.Is(err, zip.ErrChecksum), errors.Is(err, io.EOF) && hex.EncodeToString(c.sum.Sum(nil)) != c.parcel.sums[c.name]:
		err = c.parcel.format.Damaged("%q does not match its checksum", c.name)
	case err != nil && !errors.Is(err, io.EOF):
		err = c.parcel.format.Damaged("%q: %v", c.name, err)
	}
	return n, err
}
