package pep

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Version is a PEP 440 version. The zero Version is no version, and sorts first.
type Version struct {
	epoch          int
	release        []int
	pre, post, dev suffix
	local          string
}

// A suffix is a pre-, post- or development release. It is absent without a label.
type suffix struct {
	label  string
	number int
}

func (s suffix) present() bool { return s.label != "" }

// A spelling is one way to write a suffix's label. Longer ones come first.
type spelling struct{ written, label string }

var (
	preSpellings = []spelling{
		{"alpha", "a"},
		{"a", "a"},
		{"beta", "b"},
		{"b", "b"},
		{"preview", "rc"},
		{"pre", "rc"},
		{"rc", "rc"},
		{"c", "rc"},
	}
	postSpellings = []spelling{{"post", ".post"}, {"rev", ".post"}, {"r", ".post"}}
	devSpellings  = []spelling{{"dev", ".dev"}}
)

// ParseVersion accepts every spelling in PEP 440's "Normalization".
func ParseVersion(text string) (Version, error) {
	public, local, hasLocal := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "+")
	s := versionScanner{rest: strings.TrimPrefix(public, "v")}
	var v Version
	first, ok := s.number("")
	if next, found := s.number("!"); found {
		v.epoch, first = first, next
	}
	for n, more := first, ok; more; n, more = s.number(".") {
		v.release = append(v.release, n)
	}
	v.pre = s.suffix(preSpellings)
	if n, found := s.number("-"); found {
		v.post = suffix{".post", n}
	} else {
		v.post = s.suffix(postSpellings)
	}
	v.dev = s.suffix(devSpellings)
	v.local = normalizeLocal(local)
	if !ok || s.rest != "" || hasLocal && v.local == "" {
		return Version{}, fmt.Errorf("%q is not a version", text)
	}
	return v, nil
}

type versionScanner struct{ rest string }

// number takes prefix and the number after it, or nothing.
func (s *versionScanner) number(prefix string) (int, bool) {
	after, ok := strings.CutPrefix(s.rest, prefix)
	digits, after := cutWhile(after, isDigit)
	if !ok || digits == "" {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0, false
	}
	s.rest = after
	return n, true
}

func (s *versionScanner) suffix(spellings []spelling) suffix {
	for _, spelling := range spellings {
		if after, ok := strings.CutPrefix(trimSeparator(s.rest), spelling.written); ok {
			s.rest = trimSeparator(after)
			n, _ := s.number("")
			return suffix{spelling.label, n}
		}
	}
	return suffix{}
}

func trimSeparator(text string) string {
	if text != "" && isSeparator(rune(text[0])) {
		return text[1:]
	}
	return text
}

// normalizeLocal returns "" for a label that is not valid.
func normalizeLocal(label string) string {
	parts := strings.FieldsFunc(label, isSeparator)
	if len(strings.Join(parts, ".")) != len(label) {
		return ""
	}
	for i, part := range parts {
		if _, rest := cutWhile(part, isAlphanumeric); rest != "" {
			return ""
		}
		if n, err := strconv.Atoi(part); err == nil {
			parts[i] = strconv.Itoa(n)
		}
	}
	return strings.Join(parts, ".")
}

// IsZero reports whether v is no version at all.
func (v Version) IsZero() bool { return len(v.release) == 0 }

// IsPrerelease reports whether v is a pre-release or a development release.
func (v Version) IsPrerelease() bool { return v.pre.present() || v.dev.present() }

// Local returns the local label: "cpu" for 2.6.0+cpu.
func (v Version) Local() string { return v.local }

// Segment returns the release's i'th number, or 0 beyond its end.
func (v Version) Segment(i int) int {
	if i < len(v.release) {
		return v.release[i]
	}
	return 0
}

// String returns the normal form.
func (v Version) String() string {
	var b []byte
	if v.epoch != 0 {
		b = fmt.Appendf(b, "%d!", v.epoch)
	}
	for i, n := range v.release {
		if i > 0 {
			b = append(b, '.')
		}
		b = strconv.AppendInt(b, int64(n), 10)
	}
	for _, s := range []suffix{v.pre, v.post, v.dev} {
		if s.present() {
			b = fmt.Appendf(b, "%s%d", s.label, s.number)
		}
	}
	if v.local != "" {
		b = append(b, "+"+v.local...)
	}
	return string(b)
}

// Compare returns -1, 0 or 1 as v is older than, the same as or newer than w.
func (v Version) Compare(w Version) int {
	if c := v.compareRelease(w); c != 0 {
		return c
	}
	return cmp.Or(
		cmp.Compare(v.phase(), w.phase()),
		cmp.Compare(v.pre.number, w.pre.number),
		compareBools(v.post.present(), w.post.present()),
		cmp.Compare(v.post.number, w.post.number),
		compareBools(!v.dev.present(), !w.dev.present()),
		cmp.Compare(v.dev.number, w.dev.number),
		slices.CompareFunc(strings.FieldsFunc(v.local, isSeparator), strings.FieldsFunc(w.local, isSeparator), compareLocalParts),
	)
}

func (v Version) compareRelease(w Version) int {
	c := cmp.Or(compareBools(!v.IsZero(), !w.IsZero()), cmp.Compare(v.epoch, w.epoch))
	for i := 0; c == 0 && i < max(len(v.release), len(w.release)); i++ {
		c = cmp.Compare(v.Segment(i), w.Segment(i))
	}
	return c
}

// phase sorts as 1.0.dev1 < 1.0a1 < 1.0b1 < 1.0rc1 < 1.0.
func (v Version) phase() string {
	switch {
	case v.pre.present():
		return v.pre.label
	case v.dev.present() && !v.post.present():
		return ""
	default:
		return "z"
	}
}

func (v Version) public() Version {
	v.local = ""
	return v
}

// compareLocalParts puts words before numbers.
func compareLocalParts(a, b string) int {
	m, errA := strconv.Atoi(a)
	n, errB := strconv.Atoi(b)
	return cmp.Or(compareBools(errA == nil, errB == nil), cmp.Compare(m, n), cmp.Compare(a, b))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}
