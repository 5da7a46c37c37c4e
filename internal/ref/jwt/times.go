package jwt

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"satchel/internal/ref/show"
)

// timeClaims hold a NumericDate: RFC 7519 §4.1 and OpenID Connect Core §2, §5.1.
var timeClaims = [...]string{"exp", "nbf", "iat", "auth_time", "updated_at"}

// A moment is the time that a claim gives.
type moment struct {
	time.Time
	// milliseconds means that the number is too large to be seconds.
	milliseconds bool
}

// parseMoment reads a number of seconds since 1970, up to the year 9999.
func parseMoment(value string) (moment, bool) {
	const (
		// In seconds this is the year 5138; in milliseconds, 1973.
		firstMilliseconds = 1e11
		// Issuers write the end of 9999, in seconds, to mean never.
		year9999, year10000 = 253370764800, 253402300800
	)
	n, err := strconv.ParseFloat(value, 64)
	inMilliseconds := n >= firstMilliseconds && (n < year9999 || n >= year10000)
	if inMilliseconds {
		n /= 1000
	}
	if err != nil || n < -firstMilliseconds/10 || n >= year10000 {
		return moment{}, false
	}
	return moment{time.Unix(int64(math.Floor(n)), 0).UTC(), inMilliseconds}, true
}

func (o object) moment(name string) (moment, bool) {
	value, _ := o.get(name)
	return parseMoment(value)
}

func isTimeClaim(name string) bool { return slices.Contains(timeClaims[:], name) }

// relativeTo returns "in 2 hours" or "3 days 4 hours ago".
func (m moment) relativeTo(now time.Time) string {
	switch seconds := m.Unix() - now.Unix(); {
	case seconds > 0:
		return "in " + span(seconds)
	case seconds < 0:
		return span(-seconds) + " ago"
	default:
		return "just now"
	}
}

// span writes a positive number of seconds in its largest unit and the next.
func span(seconds int64) string {
	units := [...]struct {
		name    string
		seconds int64
	}{{"year", 365 * 86400}, {"day", 86400}, {"hour", 3600}, {"minute", 60}, {"second", 1}}
	var parts []string
	for _, unit := range units {
		started := parts != nil
		if n := seconds / unit.seconds; n > 0 {
			parts = append(parts, show.Count(int(n), unit.name))
		}
		if started {
			break
		}
		seconds %= unit.seconds
	}
	return strings.Join(parts, " ")
}

// status says where now falls between nbf and exp (RFC 7519 §4.1.4, §4.1.5).
func status(claims object, now time.Time) string {
	expiry, expires := claims.moment("exp")
	start, starts := claims.moment("nbf")
	_, hasExp := claims.get("exp")
	switch {
	case expires && !now.Before(expiry.Time):
		return "expired " + expiry.relativeTo(now)
	case starts && now.Before(start.Time):
		return "not valid yet: starts " + start.relativeTo(now)
	case expires:
		return "not expired: expires " + expiry.relativeTo(now)
	case hasExp:
		return "expiry unknown"
	default:
		return "no expiry"
	}
}

func addTimes(r *show.Report, claims object, now time.Time) {
	r.Headf("Times (at %s UTC)", now.UTC().Format(time.DateTime))
	r.Rowf("status", "%s", status(claims, now))
	expiry, expires := claims.moment("exp")
	for _, name := range [...]string{"iat", "nbf"} {
		if start, ok := claims.moment(name); ok && expires {
			if seconds := expiry.Unix() - start.Unix(); seconds > 0 {
				r.Rowf("lifetime", "%s, from %s to exp", span(seconds), name)
			} else {
				r.Notef("exp is not after %s, so the token has no lifetime", name)
			}
			break
		}
	}
	if _, hasExp := claims.get("exp"); !hasExp {
		r.Notef("there is no exp claim, so the token itself never expires")
	}
	if issued, ok := claims.moment("iat"); ok && issued.After(now) {
		r.Notef("iat is in the future: the issuer's clock or this one is wrong")
	}
	for _, name := range timeClaims {
		_, present := claims.get(name)
		switch m, ok := claims.moment(name); {
		case present && !ok:
			r.Notef("%s is not a usable time: it must be a JSON number of seconds since 1970", name)
		case m.milliseconds:
			r.Notef("%s is read as milliseconds; a JWT counts seconds, so a verifier will place it thousands of years ahead", name)
		}
	}
}
