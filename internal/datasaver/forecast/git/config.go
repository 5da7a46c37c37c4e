package git

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/lookup"
)

// baseRemote returns the repository that gh would act on in a folder.
func baseRemote(s *lookup.Session, dir string) (remote, error) {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if config, err := s.ReadFile(filepath.Join(dir, ".git", "config")); err == nil {
			if address, ok := parseRemote(preferredURL(string(config))); ok {
				return address, nil
			}
			break
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return remote{}, errors.New("the repository is not named, and no remote of the folder could be read")
}

// preferredURL picks among the remotes in a git configuration file as gh does:
// the one set as its default, then by name, then the first.
func preferredURL(config string) string {
	urls := map[string]string{}
	var name, first, chosen string
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.Trim(value, " \t\"")
		switch {
		case strings.HasPrefix(line, `[remote "`):
			name, _, _ = strings.Cut(line[len(`[remote "`):], `"`)
		case strings.HasPrefix(line, "["):
			name = ""
		case name == "":
		case key == "url":
			urls[name], first = cmp.Or(urls[name], value), cmp.Or(first, value)
		case key == "gh-resolved" && value == "base":
			chosen = name
		}
	}
	return cmp.Or(urls[chosen], urls["upstream"], urls["github"], urls["origin"], first)
}
