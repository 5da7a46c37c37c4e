package pip

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/resolve"
	"satchel/internal/datasaver/lookup"
)

// A cache knows the files that pip will not fetch again.
type cache struct {
	http         []string // folders of its HTTP cache
	trustedHosts []string
	destination  string // where download and wheel put their files
}

func (r run) cache(s *lookup.Session, target resolve.Target) cache {
	if s.Remote() {
		return cache{}
	}
	c := cache{trustedHosts: texts(r.args.Values("--trusted-host"))}
	if r.subcommand != "install" {
		word, _ := r.args.Value("-d", "--dest", "--destination-dir", "--destination-directory", "-w", "--wheel-dir")
		c.destination, _ = r.path(word)
	}
	word, ok := r.args.Value("--cache-dir")
	if !ok {
		word = r.defaultCacheDir(s)
	}
	if dir, known := r.path(word); known && !r.args.Has("--no-cache-dir") {
		for _, format := range httpFolders(target) {
			c.http = append(c.http, filepath.Join(dir, format))
		}
	}
	return c
}

// httpFolders names the cache's format, which changed in pip 23.3.
func httpFolders(target resolve.Target) []string {
	switch version := target.Installed["pip"].Version; {
	case version.IsZero():
		return []string{"http-v2", "http"}
	case slices.Compare([]int{version.Segment(0), version.Segment(1)}, []int{23, 3}) < 0:
		return []string{"http"}
	default:
		return []string{"http-v2"}
	}
}

func (r run) defaultCacheDir(s *lookup.Session) command.Word {
	variable, below := "HOME", ".cache/pip"
	switch base, _ := r.getenv(s, "XDG_CACHE_HOME"); {
	case runtime.GOOS == "windows":
		variable, below = "LOCALAPPDATA", "pip/Cache"
	case runtime.GOOS == "darwin":
		below = "Library/Caches/pip"
	case base.Text != "":
		variable, below = "XDG_CACHE_HOME", "pip"
	}
	base, _ := r.getenv(s, variable)
	return command.Word{Text: filepath.Join(base.Text, below), Unknown: base.Unknown || base.Text == ""}
}

func (c cache) holds(d resolve.Distribution) bool {
	if c.destination != "" && filepath.IsLocal(d.Filename) && exists(filepath.Join(c.destination, d.Filename)) {
		return true
	}
	u, err := url.Parse(d.URL)
	if err != nil || u.Scheme != "https" && !slices.Contains(c.trustedHosts, u.Host) && !slices.Contains(c.trustedHosts, u.Hostname()) {
		return false // pip caches plain HTTP only from a host that it was told to trust
	}
	// It escapes the plus of a local version.
	address := u.Scheme + "://" + strings.ToLower(u.Host) + strings.ReplaceAll(u.RequestURI(), "+", "%2B")
	key := fmt.Sprintf("%x", sha256.Sum224([]byte(address)))
	return slices.ContainsFunc(c.http, func(dir string) bool {
		return exists(filepath.Join(dir, key[:1], key[1:2], key[2:3], key[3:4], key[4:5], key))
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
