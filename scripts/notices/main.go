// Notices prints the licences of everything that is linked into the two programs,
// on any system. It fails if a module has none.
package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|unlicense)`)

func main() {
	log.SetFlags(0)
	log.SetPrefix("notices: ")
	modules, err := linked()
	if err != nil {
		log.Fatal(err)
	}
	notices := []byte("Satchel and PupPal contain the following software, under these terms.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		text, err := modules[name].licences(name)
		if err != nil {
			log.Fatal(err)
		}
		notices = append(notices, text...)
	}
	libyuv, err := libyuvNotice(modules["Go"])
	if err != nil {
		log.Fatal(err)
	}
	notices = append(notices, libyuv...)
	if _, err := os.Stdout.Write(notices); err != nil {
		log.Fatal(err)
	}
}

// libyuvNotice is for a library inside the AVIF codec whose module lacks its licence,
// which is Go's with another copyright line.
func libyuvNotice(golang module) ([]byte, error) {
	licence, err := os.ReadFile(filepath.Join(golang.root, "LICENSE"))
	_, terms, _ := bytes.Cut(licence, []byte("\n"))
	return section("libyuv", append([]byte("Copyright 2011 The LibYuv Project Authors. All rights reserved.\n"), terms...)), err
}

func section(title string, licence []byte) []byte {
	return fmt.Appendf(nil, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 79), title, bytes.TrimSpace(licence))
}

// A module is its folder, and those in it that may hold a licence for linked code.
type module struct {
	root    string
	folders map[string]bool
}

// linked returns the modules by name and version.
func linked() (map[string]module, error) {
	goroot, err := goTool("", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	modules := map[string]module{"Go": {goroot, map[string]bool{goroot: true}}}
	for _, system := range []string{"linux", "darwin", "windows"} {
		const format = `{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}` +
			`{{range .EmbedFiles}}|{{$.Dir}}/{{.}}{{end}}{{end}}`
		packages, err := goTool(system, "list", "-deps", "-f", format, "./cmd/...")
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(packages, "\n") {
			fields := strings.Split(line, "|")
			name, root := fields[0], fields[1]
			if modules[name].root == "" {
				modules[name] = module{root, map[string]bool{}}
			}
			// Embedded WebAssembly has the licences of its C libraries beside it.
			for _, path := range fields[2:] {
				for ; len(path) >= len(root); path = filepath.Dir(path) {
					modules[name].folders[filepath.Clean(path)] = true
				}
			}
		}
	}
	return modules, nil
}

func goTool(system string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), os.Stderr
	output, err := cmd.Output()
	return string(bytes.TrimSpace(output)), err
}

func (m module) licences(name string) (text []byte, err error) {
	for _, folder := range slices.Sorted(maps.Keys(m.folders)) {
		entries, _ := os.ReadDir(folder) // an embedded file is no folder
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			text = append(text, section(name+": "+filepath.ToSlash(path[len(m.root)+1:]), licence)...)
		}
	}
	if text == nil {
		return nil, fmt.Errorf("%s has no licence file", name)
	}
	return text, nil
}
