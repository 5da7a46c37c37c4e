package url

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// Reasons for leaving an address alone.
const (
	ownRoute  = "the command chooses its own proxy or address for the server, so it was not looked up"
	sendsData = "it is the answer to a request that sends data, which is never tried beforehand"
)

// A transfer is one file that a client would fetch.
type transfer struct {
	address     command.Word
	noRedirects bool
	// unprobed, if set, is why the server must not be asked.
	unprobed string
	// withheld means that the client sends headers or credentials that we do not.
	withheld bool

	ranges  string // as in a Range header, after "bytes="
	offset  int64  // where the command says to start
	maxSize int64  // if positive, the client refuses a longer file

	file       string // where it is saved, if that is known
	ifExists   policy
	resumeFlag string // the client's option for resuming

	caveats []caveat
}

// A policy is what a client does about a file that is already there.
type policy int

const (
	fetchAgain policy = iota
	resume
	skip
	skipUnlessNewer
)

// A caveat is a reason why a size is not exact.
type caveat struct {
	certainty forecast.Certainty
	note      string
}

func (t *transfer) qualify(certainty forecast.Certainty, note string) {
	t.caveats = append(slices.Clip(t.caveats), caveat{certainty, note})
}

// header notes a header that the client would send.
func (t *transfer) header(line command.Word) {
	name, value, _ := strings.Cut(line.Text, ":")
	switch strings.ToLower(name) {
	case "range":
		t.ranges = strings.TrimPrefix(strings.TrimSpace(value), "bytes=")
	case "user-agent", "content-type":
	default:
		t.withheld = true
	}
}

// setAddress takes an address as typed, and supplies the scheme if it has none.
func (t *transfer) setAddress(address command.Word, defaultScheme string) {
	if t.address = address; t.scheme() != "" {
		return
	}
	if isLiteral(address) && !startsWithHost(address.Text) {
		t.unprobed = "it does not look like an address"
	}
	t.address.Text = defaultScheme + "://" + address.Text
}

// scheme returns the address's scheme in lower case, or "".
func (t *transfer) scheme() string {
	scheme, rest, _ := strings.Cut(t.address.Text, ":")
	if scheme = strings.ToLower(scheme); scheme == "magnet" || strings.HasPrefix(rest, "/") && !strings.ContainsAny(scheme, "/?.[$") {
		return scheme
	}
	return ""
}

// startsWithHost keeps a stray word, which may be a secret, from being sent to
// a name server.
func startsWithHost(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	if strings.HasPrefix(host, ".") || strings.ContainsAny(host, " \t=") {
		return false
	}
	u, err := url.Parse("//" + host)
	return err == nil && (u.Host == "localhost" || strings.ContainsAny(u.Host, ".:"))
}

// origin returns the scheme and host, and the port if it is known. They can be
// told even when the rest is not a valid URL.
func (t *transfer) origin() string {
	_, rest, _ := strings.Cut(t.address.Text, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	if host, _, unknownPort := strings.Cut(rest, ":$"); unknownPort {
		rest = host
	}
	return t.scheme() + "://" + rest
}

// whyUnprobed returns the reason for not asking the server, if there is one.
func (t *transfer) whyUnprobed() string {
	switch scheme := t.scheme(); {
	case t.address.Unknown:
		return "the address is known only once the command runs"
	case t.address.Inherited:
		return "the address comes from a variable, which may hold a secret, so it was not contacted"
	case scheme != "http" && scheme != "https":
		return "only http and https addresses are looked up"
	case t.unprobed == "" && lookup.HasSecret(t.address.Text):
		return lookup.ErrSecret.Error()
	}
	return t.unprobed
}

// remoteName returns the last part of the address's path, as it is written, and the query.
func (t *transfer) remoteName() (name, query string) {
	address, _, _ := strings.Cut(t.address.Text, "#")
	address, query, _ = strings.Cut(address, "?")
	_, address, _ = strings.Cut(address, "://")
	_, address, _ = strings.Cut(address, "/")
	_, name = path.Split(address)
	return name, query
}

// decodedName is the name under which wget and aria2c save a file.
func (t *transfer) decodedName() string {
	name, _ := t.remoteName()
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return cmp.Or(name, "index.html")
}

// rangeBytes returns how much of a file a list of ranges such as "0-99,500-,-20"
// covers (RFC 9110, 14.1.2).
func rangeBytes(ranges string, length int64) (total int64, ok bool) {
	for spec := range strings.SplitSeq(ranges, ",") {
		from, to, _ := strings.Cut(strings.TrimSpace(spec), "-")
		first, firstErr := strconv.ParseInt(cmp.Or(from, "0"), 10, 64)
		last, lastErr := strconv.ParseInt(cmp.Or(to, strconv.FormatInt(length, 10)), 10, 64)
		switch {
		case firstErr != nil || lastErr != nil || from+to == "" || to != "" && last < first:
			return 0, false
		case from == "":
			total += min(last, length)
		default:
			total += max(0, min(last, length-1)-first+1)
		}
		total = min(total, length) // servers send overlapping ranges once
	}
	return total, true
}

// parseAmount reads a count of bytes with an optional k, m or g. It returns 0 for anything else.
func parseAmount(text string) int64 {
	shift := 0
	if end := len(text) - 1; end > 0 {
		if unit := strings.IndexByte("kKmMgG", text[end]); unit >= 0 {
			text, shift = text[:end], 10*(unit/2+1)
		}
	}
	amount, err := strconv.ParseUint(text, 10, 62-shift)
	if err != nil {
		return 0
	}
	return int64(amount) << shift
}
