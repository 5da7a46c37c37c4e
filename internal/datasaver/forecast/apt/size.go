package apt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/units"
)

const day = 24 * time.Hour

func (q question) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	if s.Remote() {
		return forecast.Size{}, errors.New("the package lists are on the machine that runs the command")
	}
	q.notes = slices.Clone(q.notes)
	names, omitted := q.checkedNames()
	if len(names) == 0 && q.needsPackages() {
		return forecast.Size{}, errors.New(strings.Join(omitted, "; "))
	}
	for _, reason := range omitted {
		q.doubt(forecast.AtLeast, reason)
	}
	age, err := listsAge(ctx, s)
	if err != nil {
		return forecast.Size{}, err
	}
	// Newer lists change an install's versions, but add whole packages to an upgrade.
	switch stale := "the package lists are " + units.Count(int(age/day), "day") + " old"; {
	case q.upgrades() && age > day:
		q.doubt(forecast.AtLeast, stale+", and an update may bring more upgrades")
	case age > 7*day:
		q.doubt(forecast.Estimate, stale)
	}

	var (
		lean    []forecast.File
		leanErr = errors.ErrUnsupported
		asking  sync.WaitGroup
	)
	if !q.savesInDir() && !slices.Contains(q.options, noRecommends) {
		asking.Go(func() { lean, leanErr = q.ask(ctx, s, names, noRecommends) })
	}
	files, err := q.ask(ctx, s, names)
	asking.Wait()
	if err != nil {
		return forecast.Size{}, fmt.Errorf("apt-get cannot plan this from its present lists: %w", err)
	}
	size := forecast.Size{Files: files, Certainty: q.certainty, Notes: q.notes}
	size.Notes = append(size.Notes, "from apt's own lists, less what is installed or cached")
	if saved := total(files) - total(lean); leanErr == nil && saved > 0 {
		size.Cheaper = noRecommends + " saves " + units.Bytes(saved).String()
	}
	return size, nil
}

// ask returns the files that apt-get would fetch over the network.
func (q question) ask(ctx context.Context, s *lookup.Session, names []string, extra ...string) ([]forecast.File, error) {
	args := []string{"--print-uris", "-qq"}
	if !q.savesInDir() {
		// -qq answers yes, which apt-get refuses for these unless it is told to.
		args = append(args, "--allow-downgrades", "--allow-change-held-packages")
	}
	out, err := s.Ask(ctx, "apt-get", environment(s), slices.Concat(args, q.options, extra, []string{q.action, "--"}, names)...)
	if err != nil {
		return nil, err
	}
	archives, err := parseURIs(string(out))
	if err != nil {
		return nil, err
	}
	var files []forecast.File
	for _, a := range archives {
		file := forecast.File{Name: a.label(), Bytes: a.bytes, ID: "apt " + a.file}
		if q.savesInDir() {
			if a.isIn(q.dir) {
				continue
			}
			file.ID += " in " + q.dir
		}
		files = append(files, file)
	}
	return files, nil
}

func environment(s *lookup.Session) []string {
	env := []string{"LC_ALL=C"}
	if config := s.Getenv("APT_CONFIG"); config != "" {
		env = append(env, "APT_CONFIG="+config)
	}
	return env
}

// listsAge returns the time since the last update. Without lists apt-get would
// find nothing to upgrade, which is not the same as there being nothing.
func listsAge(ctx context.Context, s *lookup.Session) (time.Duration, error) {
	out, err := s.Ask(ctx, "apt-config", environment(s), "shell", "LISTS", "Dir::State::lists/d")
	if err != nil {
		return 0, err
	}
	dir := strings.Trim(strings.TrimPrefix(string(out), "LISTS="), "'\n")
	entries, _ := os.ReadDir(dir) // a missing folder has no lists either
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), "_Packages") }) {
		return 0, errors.New("apt has no package lists yet; sizes are known after apt-get update")
	}
	// A list bears the server's date. The folders bear that of the last update.
	var updated time.Time
	for _, folder := range []string{dir, filepath.Join(dir, "partial")} {
		if info, err := os.Stat(folder); err == nil && info.ModTime().After(updated) {
			updated = info.ModTime()
		}
	}
	return time.Since(updated), nil
}

// An archive is one line of --print-uris: 'URI' FILE BYTES [HASH].
type archive struct {
	file  string
	bytes int64
}

// parseURIs leaves out files on this machine, and the URIs, which may hold passwords.
func parseURIs(out string) ([]archive, error) {
	var archives []archive
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, "'") {
			continue
		}
		uri, rest, _ := strings.Cut(line[1:], "' ")
		fields := strings.Fields(rest)
		if len(fields) < 2 {
			return nil, errors.New("it printed an address without a size")
		}
		bytes, err := strconv.ParseUint(fields[1], 10, 48)
		if err != nil {
			return nil, errors.New("it printed a size that is no number")
		}
		if scheme, _, _ := strings.Cut(uri, ":"); scheme != "file" && scheme != "copy" && scheme != "cdrom" {
			archives = append(archives, archive{fields[0], int64(bytes)})
		}
	}
	return archives, nil
}

// label turns NAME_VERSION_ARCH.deb into "NAME VERSION".
func (a archive) label() string {
	if parts := strings.Split(a.file, "_"); len(parts) == 3 {
		return parts[0] + " " + strings.ReplaceAll(parts[1], "%3a", ":")
	}
	return a.file
}

func (a archive) isIn(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, a.file))
	return dir != "" && err == nil && info.Size() == a.bytes
}

func total(files []forecast.File) (bytes int64) {
	for _, file := range files {
		bytes += file.Bytes
	}
	return bytes
}
