package uv

import (
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// An index is a place that the settings name for packages.
type index struct {
	name     string
	url      command.Word
	fallback bool // it replaces the default index, and comes last
	explicit bool // it serves only the packages that name it as their source
	flat     bool // it is a page or folder of files
	trusted  bool
}

// namedIndexes returns the indexes in uv's order of priority.
func (s settings) namedIndexes() []index {
	var all []index
	add := func(l layer, setting string, x index) {
		for _, word := range l.values[setting] {
			x.name, x.url, x.trusted = "", word, l.trusted
			if name, url, ok := strings.Cut(word.Text, "="); ok && !strings.ContainsAny(name, ":/") {
				x.name, x.url.Text = name, url
			}
			if !isURL(x.url.Text) && !strings.HasPrefix(x.url.Text, "file:") && !filepath.IsAbs(x.url.Text) {
				x.url.Text = filepath.Join(l.dir, x.url.Text)
			}
			all = append(all, x)
		}
	}
	// Among options and variables, and again among files, pip's spellings rank last.
	for _, layers := range []settings{s[:commandLayers], s[commandLayers:]} {
		for _, l := range layers {
			add(l, "default-index", index{fallback: true})
			add(l, "index", index{})
			all = append(all, tableIndexes(l.table, l.trusted)...)
		}
		for _, l := range layers {
			add(l, "extra-index-url", index{})
			add(l, "index-url", index{fallback: true})
			add(l, "find-links", index{flat: true})
		}
	}
	return all
}

// tableIndexes reads a file's [[index]] tables.
func tableIndexes(file frontend.Table, trusted bool) []index {
	var all []index
	for _, t := range file.Tables("index") {
		all = append(all, index{
			name: t.Text("name"), url: command.Word{Text: t.Text("url")}, trusted: trusted,
			fallback: isTrue(t.Text("default")), explicit: isTrue(t.Text("explicit")), flat: t.Text("format") == "flat",
		})
	}
	return all
}

// indexes returns where uv looks for packages. It fails if an index may not be
// asked, because the names meant for that one must not go to another.
func (c *client) indexes() (resolve.Indexes, error) {
	strategy := c.settings.text("index-strategy")
	found := resolve.Indexes{FirstMatch: !strings.HasPrefix(strategy, "unsafe-"), Pinned: map[string]string{}}
	last := []string{resolve.DefaultIndex()}
	replaced := false
	var names []string
	for _, x := range c.settings.namedIndexes() {
		if x.fallback && replaced || x.name != "" && slices.Contains(names, x.name) {
			continue
		}
		names = append(names, x.name)
		url, err := x.address()
		if err != nil {
			return resolve.Indexes{}, err
		}
		if x.fallback {
			last, replaced = nil, true
		}
		switch {
		case x.explicit:
		case x.flat:
			found.FindLinks = append(found.FindLinks, url)
		case x.fallback:
			last = []string{url}
		default:
			found.URLs = append(found.URLs, url)
		}
	}
	if found.URLs = append(found.URLs, last...); c.settings.on("no-index") {
		found.URLs = nil
	}
	return found, nil
}

// address returns an index's URL, unless it may not be asked.
func (x index) address() (string, error) {
	if x.url.Unknown || x.url.Inherited && isURL(x.url.Text) {
		return "", frontend.NotKnown(x.url)
	}
	return x.url.Text, nil
}

// trustIndexes lets the indexes in the user's own settings have private addresses.
func (c *client) trustIndexes() {
	for _, x := range c.settings.namedIndexes() {
		if x.trusted {
			c.Session.Trust(x.url.Text)
		}
	}
}
