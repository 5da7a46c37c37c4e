package resolve

import (
	"cmp"
	"encoding/json"
	"errors"
	"html"
	"net/url"
	"path"
	"strings"
	"time"

	"satchel/internal/datasaver/forecast/python/pep"
)

// A link is a file as an index, a page of links or a folder lists it.
type link struct {
	pep.File                // URL may be relative to base
	base           *url.URL // the page
	index          string
	path           string // instead of URL, for a file on disk
	requiresPython string
	uploaded       string // RFC 3339, if known
	yanked         bool   // PEP 592
	hasMetadata    bool   // PEP 658
}

func (l link) absoluteURL() string {
	if l.base == nil {
		return l.URL
	}
	u, err := l.base.Parse(l.URL)
	if err != nil {
		return l.URL
	}
	u.Fragment, u.RawFragment = "", ""
	return u.String()
}

func (l link) uploadedAfter(limit time.Time) bool {
	uploaded, err := time.Parse(time.RFC3339, l.uploaded)
	return err == nil && uploaded.After(limit)
}

var errNotAPage = errors.New("the index's reply is not a list of files")

// A flag is a JSON value that is false, or else a reason or a set of hashes.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	*f = string(data) != "false" && string(data) != "null"
	return nil
}

// parseJSONPage reads a project's page (PEP 691, 700 and 714).
func parseJSONPage(body []byte) ([]link, error) {
	var page struct {
		Files []struct {
			Filename       string                  `json:"filename"`
			URL            string                  `json:"url"`
			Size           int64                   `json:"size"`
			Hashes         struct{ SHA256 string } `json:"hashes"`
			RequiresPython string                  `json:"requires-python"`
			Uploaded       string                  `json:"upload-time"`
			Yanked         flag                    `json:"yanked"`
			Metadata       flag                    `json:"core-metadata"`
			OldMetadata    flag                    `json:"dist-info-metadata"`
		} `json:"files"`
	}
	if json.Unmarshal(body, &page) != nil || page.Files == nil {
		return nil, errNotAPage
	}
	links := make([]link, len(page.Files))
	for i, f := range page.Files {
		links[i] = link{
			File:           pep.File{Filename: f.Filename, URL: f.URL, Size: f.Size, SHA256: f.Hashes.SHA256},
			requiresPython: f.RequiresPython, uploaded: f.Uploaded,
			yanked: bool(f.Yanked), hasMetadata: bool(f.Metadata || f.OldMetadata),
		}
	}
	return links, nil
}

// parseRelease reads the default index's own description of one release.
func parseRelease(body []byte) ([]link, error) {
	var release struct {
		URLs []struct {
			Filename, URL  string
			Size           int64
			Digests        struct{ SHA256 string }
			RequiresPython string `json:"requires_python"`
			Uploaded       string `json:"upload_time_iso_8601"`
			Yanked         flag
		}
	}
	if json.Unmarshal(body, &release) != nil || len(release.URLs) == 0 {
		return nil, errNotAPage
	}
	links := make([]link, len(release.URLs))
	for i, f := range release.URLs {
		links[i] = link{
			File:           pep.File{Filename: f.Filename, URL: f.URL, Size: f.Size, SHA256: f.Digests.SHA256},
			requiresPython: f.RequiresPython, uploaded: f.Uploaded,
			yanked: bool(f.Yanked), hasMetadata: pep.IsWheel(f.Filename),
		}
	}
	return links, nil
}

// parseHTMLPage reads the anchors of a page (PEP 503), and its base address if it
// sets one. The standard library has no HTML parser, and these two tags need none.
func parseHTMLPage(text string) (links []link, base string) {
	for {
		var found bool
		if _, text, found = strings.Cut(text, "<"); !found {
			return links, base
		}
		if comment, ok := strings.CutPrefix(text, "!--"); ok {
			_, text, _ = strings.Cut(comment, "-->")
			continue
		}
		var tag string
		var attributes map[string]string
		tag, text = cutAtAny(text, htmlSpace+">")
		switch attributes, text = cutAttributes(text); {
		case strings.EqualFold(tag, "a") && attributes["href"] != "":
			links = append(links, anchor(attributes))
		case strings.EqualFold(tag, "base"):
			base = cmp.Or(base, attributes["href"])
		}
	}
}

func anchor(attributes map[string]string) link {
	address, fragment, _ := strings.Cut(attributes["href"], "#")
	location, _, _ := strings.Cut(address, "?")
	l := link{requiresPython: attributes["data-requires-python"], uploaded: attributes["data-upload-time"]}
	l.URL = address
	l.Filename, _ = url.PathUnescape(path.Base(location))
	if digest, ok := strings.CutPrefix(fragment, "sha256="); ok {
		l.SHA256 = digest
	}
	_, l.yanked = attributes["data-yanked"]
	metadata := cmp.Or(attributes["data-core-metadata"], attributes["data-dist-info-metadata"])
	l.hasMetadata = metadata != "" && metadata != "false"
	return l
}

const htmlSpace = " \t\r\n\f"

// cutAttributes reads to the end of a tag.
func cutAttributes(text string) (attributes map[string]string, rest string) {
	attributes = map[string]string{}
	for {
		if text = strings.TrimLeft(text, htmlSpace+"/="); text == "" || text[0] == '>' {
			return attributes, text
		}
		var name, value string
		name, text = cutAtAny(text, htmlSpace+"=>")
		if after, ok := strings.CutPrefix(strings.TrimLeft(text, htmlSpace), "="); ok {
			if after = strings.TrimLeft(after, htmlSpace); strings.HasPrefix(after, `"`) || strings.HasPrefix(after, "'") {
				value, text, _ = strings.Cut(after[1:], after[:1])
			} else {
				value, text = cutAtAny(after, htmlSpace+">")
			}
		}
		attributes[strings.ToLower(name)] = html.UnescapeString(value)
	}
}

func cutAtAny(text, ends string) (before, rest string) {
	if i := strings.IndexAny(text, ends); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}
