package web

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"rsc.io/qr"
)

// The cookies, besides one named for each kind of session.
const (
	languageCookie = "language"
	petCookie      = "pet"   // the last one looked at
	phoneCookie    = "phone" // ends the name of the one with a session's push subscription
)

// cookieLife is the longest that browsers allow. The store says when a session ends.
const cookieLife = 400 * 24 * 60 * 60

// secure reports whether the browser used HTTPS. Lying about it harms only the liar.
func (v *visit) secure() bool {
	return v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https" || v.PublicURL == "https://"+v.r.Host
}

func (v *visit) cookieName(name string) string {
	if v.Demo { // ports share cookies, and a demo must not sign its visitor out of the real thing
		name = "demo-" + name
	}
	if v.secure() {
		return "__Host-puppal-" + name
	}
	return "puppal-" + name
}

func (v *visit) cookie(name string) string {
	if c, err := v.r.Cookie(v.cookieName(name)); err == nil {
		return c.Value
	}
	return ""
}

// setCookie sets a cookie or, with no value, deletes it.
func (v *visit) setCookie(name, value string) {
	c := &http.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: cookieLife,
		HttpOnly: true, Secure: v.secure(), SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		c.MaxAge = -1
	}
	http.SetCookie(v.w, c)
}

// client names where a request came from, for rate limits. One IPv6 client has a whole /64.
func (v *visit) client() string {
	host, _, err := net.SplitHostPort(v.r.RemoteAddr)
	if err != nil {
		host = v.r.RemoteAddr
	}
	if addr, err := netip.ParseAddr(host); err == nil && addr.Unmap().Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return host
}

// localPath returns a path of this site, or "/" for anything that could lead elsewhere.
func localPath(path string) string {
	u, err := url.Parse(path)
	if err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(u.Path+u.Fragment, `\`) {
		return "/"
	}
	return path
}

// A reach says from where a link can be opened.
type reach string

const (
	thisComputer reach = "computer"
	thisNetwork  reach = "network"
	everywhere   reach = "everywhere"
)

var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

func reachOf(link string) reach {
	u, err := url.Parse(link)
	if err != nil {
		return thisComputer
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		switch addr = addr.Unmap(); {
		case addr.IsLoopback() || addr.IsUnspecified():
			return thisComputer
		case addr.IsPrivate() || addr.IsLinkLocalUnicast() || carrierNAT.Contains(addr):
			return thisNetwork
		}
		return everywhere
	}
	switch last := host[strings.LastIndex(host, ".")+1:]; last {
	case "localhost":
		return thisComputer
	case host, "local", "lan", "home", "internal", "arpa":
		return thisNetwork
	}
	return everywhere
}

// A link is an address for someone else's phone.
type link struct {
	URL   string
	Reach reach
}

func (v *visit) link(path string) link {
	origin := strings.TrimSuffix(v.PublicURL, "/")
	switch {
	case origin != "":
	case v.secure():
		origin = "https://" + v.r.Host
	default:
		origin = "http://" + v.r.Host
	}
	return link{origin + path, reachOf(origin)}
}

// A qrCode is a square of modules, with the dark ones as an SVG path.
type qrCode struct {
	Side int
	Path string
}

// QR returns the link as a QR code.
func (l link) QR() (qrCode, error) {
	const margin = 4 // the quiet zone that scanners need
	code, err := qr.Encode(l.URL, qr.M)
	if err != nil {
		return qrCode{}, err
	}
	var path strings.Builder
	for y := range code.Size {
		for x := 0; x < code.Size; x++ {
			start := x
			for code.Black(x, y) {
				x++
			}
			if x > start {
				fmt.Fprintf(&path, "M%d %dh%dv1H%[1]dz", start+margin, y+margin, x-start)
			}
		}
	}
	return qrCode{code.Size + 2*margin, path.String()}, nil
}
