package indextest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/testenv"
)

// A Package describes a wheel or source archive to generate.
type Package struct {
	Name, Version  string
	Requires       []string // Requires-Dist; extras are taken from their markers
	RequiresPython string
	Tag            string // "py3-none-any" if empty
	Bytes          int    // of incompressible padding; 20,000 if zero
	Yanked         bool
	Source         bool   // a source archive with its own build backend, which needs nothing
	Script         string // the name of a console script that does nothing
	Uploaded       string // RFC 3339
	Modules        int    // empty files that lengthen the wheel's directory
}

// Add generates packages and publishes them.
func (x *Index) Add(packages ...Package) {
	x.tb.Helper()
	for _, p := range packages {
		p.Uploaded = cmp.Or(p.Uploaded, Uploaded)
		f := &file{Package: p, metadata: p.metadata()}
		var err error
		if f.name, f.data, err = p.Wheel(); err == nil && p.Source {
			f.data, err = p.sourceArchive(f.name, f.data)
			f.name, f.metadata = p.stem()+".tar.gz", nil
		}
		if err != nil {
			x.tb.Fatal(err)
		}
		x.publish(f)
	}
}

// AddHermes publishes hermes-agent 0.19.0 and its whole tree, from scripts/setup's wheels.
func (x *Index) AddHermes() {
	x.tb.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Installed(x.tb, "wheels"), "*.whl"))
	for _, path := range paths {
		f := &file{name: filepath.Base(path), data: testenv.Read(x.tb, path)}
		if err := f.describe(); err != nil {
			x.tb.Fatalf("%s: %v", path, err)
		}
		x.publish(f)
	}
}

func (f *file) describe() error {
	archive, err := zip.NewReader(bytes.NewReader(f.data), int64(len(f.data)))
	if err != nil {
		return err
	}
	names, _ := fs.Glob(archive, "*.dist-info/METADATA")
	if f.metadata, err = fs.ReadFile(archive, cmp.Or(names...)); err != nil {
		return err
	}
	metadata, err := pep.ParseMetadata(f.metadata)
	f.Package = Package{Name: metadata.Name, Version: metadata.Version.String(), RequiresPython: metadata.RequiresPython.String(), Uploaded: Uploaded}
	return err
}

func (p Package) module() string { return strings.ReplaceAll(pep.Normalize(p.Name), "-", "_") }
func (p Package) stem() string   { return p.module() + "-" + p.Version }

func (p Package) metadata() []byte {
	text := fmt.Appendf(nil, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n", p.Name, p.Version)
	if p.RequiresPython != "" {
		text = fmt.Appendf(text, "Requires-Python: %s\n", p.RequiresPython)
	}
	for _, requirement := range p.Requires {
		text = fmt.Appendf(text, "Requires-Dist: %s\n", requirement)
		if _, marker, ok := strings.Cut(requirement, "extra =="); ok {
			text = fmt.Appendf(text, "Provides-Extra: %s\n", regexp.MustCompile(`[\w.-]+`).FindString(marker))
		}
	}
	return text
}

// Wheel returns the package as a wheel, which is the same every time.
func (p Package) Wheel() (filename string, data []byte, err error) {
	tag, info := cmp.Or(p.Tag, "py3-none-any"), p.stem()+".dist-info/"
	filename = p.stem() + "-" + tag + ".whl"
	padding := make([]byte, cmp.Or(p.Bytes, 20_000))
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(filename))).Read(padding) // cannot fail
	files := map[string][]byte{
		p.module() + "/__init__.py": []byte("def main():\n    pass\n"),
		p.module() + "/padding":     padding,
		info + "METADATA":           p.metadata(),
		info + "WHEEL":              []byte("Wheel-Version: 1.0\nGenerator: indextest\nRoot-Is-Purelib: true\nTag: " + tag + "\n"),
		info + "RECORD":             nil,
	}
	if p.Script != "" {
		files[info+"entry_points.txt"] = fmt.Appendf(nil, "[console_scripts]\n%s = %s:main\n", p.Script, p.module())
	}
	for i := range p.Modules {
		files[fmt.Sprintf("%s/module%d.py", p.module(), i)] = nil
	}
	names := slices.Sorted(maps.Keys(files))
	files[info+"RECORD"] = []byte(strings.Join(names, ",,\n") + ",,\n")

	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range names {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			return "", nil, err
		}
	}
	err = archive.Close()
	return filename, buffer.Bytes(), err
}

// backend builds a wheel by copying the one that the archive holds.
const backend = `import shutil

def build_wheel(directory, config_settings=None, metadata_directory=None):
    shutil.copy(%[1]q, directory)
    return %[1]q
`

func (p Package) sourceArchive(wheelName string, wheel []byte) ([]byte, error) {
	root := p.stem() + "/"
	files := fstest.MapFS{
		root + "pyproject.toml": {Mode: 0o644, Data: []byte("[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n")},
		root + "backend.py":     {Mode: 0o644, Data: fmt.Appendf(nil, backend, wheelName)},
		root + "PKG-INFO":       {Mode: 0o644, Data: p.metadata()},
		root + wheelName:        {Mode: 0o644, Data: wheel},
	}
	var buffer bytes.Buffer
	zipped := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(zipped)
	err := cmp.Or(archive.AddFS(files), archive.Close(), zipped.Close())
	return buffer.Bytes(), err
}
