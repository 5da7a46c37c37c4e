package server

import (
	"fmt"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/idna"
)

// The readers of settings' values. Each error says what to write instead.

func readSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, fix("use true or false")
}

func readLine(text string) (string, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", fix("write it on one line, without control characters")
	}
	return text, nil
}

// readListen takes a port alone to be on loopback.
func readListen(text string) (string, error) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "http://"), "/")
	if !strings.Contains(text, ":") {
		text = "127.0.0.1:" + text
	}
	_, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return "", fix("write an address and a port: 127.0.0.1:8741 for this machine alone, or :8741 for its whole network")
	}
	return text, nil
}

func readDomain(text string) (string, error) {
	text = strings.TrimRight(strings.TrimPrefix(strings.ToLower(text), "https://"), "./")
	name, err := idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true)).ToASCII(text)
	if err != nil || !strings.Contains(name, ".") || net.ParseIP(name) != nil || strings.HasSuffix(name, ".local") {
		return "", fix("write a public name that leads to this machine, such as pets.example.com, with no port or path")
	}
	return name, nil
}

func readURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", fix("write a URL that begins with https:// or http://")
	}
	return strings.TrimSuffix(u.String(), "/"), nil
}

// readOrigin returns a site's address as a browser writes it in an Origin header.
func readOrigin(text string) (string, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	errForm := fix("write the address that a phone opens, such as https://pets.example.com; PupPal needs a name of its own, not a path beneath one")
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return "", errForm
	}
	host := strings.ToLower(u.Hostname())
	if ip, err := netip.ParseAddr(host); err != nil {
		if host, err = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true)).ToASCII(host); err != nil {
			return "", errForm
		}
	} else if ip.Zone() != "" {
		return "", errForm
	} else if ip.Is6() {
		host = "[" + host + "]"
	}
	if port := u.Port(); port != "" && port != map[string]string{"http": "80", "https": "443"}[u.Scheme] {
		host += ":" + port
	}
	return u.Scheme + "://" + host, nil
}

func readNetworks(text string) (networks []netip.Prefix, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		network, err := netip.ParsePrefix(word)
		if ip, notAlone := netip.ParseAddr(word); notAlone == nil {
			network, err = ip.Unmap().Prefix(ip.Unmap().BitLen())
		}
		if err != nil {
			return nil, fix("write IP addresses or networks, such as 10.0.0.5,172.16.0.0/12")
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// readDuration takes a number alone to be seconds.
func readDuration(text string, longest time.Duration) (time.Duration, error) {
	text = strings.NewReplacer(" ", "", "seconds", "s", "sec", "s", "minutes", "m", "minute", "m", "min", "m").Replace(strings.ToLower(text))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Second || d > longest {
		return 0, fmt.Errorf("write a time from 1s to %.0fs, such as 90s or 2m", longest.Seconds())
	}
	return d, nil
}

func readMail(text string) (string, error) {
	if address, err := mail.ParseAddress(strings.TrimPrefix(text, "mailto:")); err == nil {
		if _, err := readDomain(address.Address[strings.LastIndex(address.Address, "@")+1:]); err == nil {
			return address.Address, nil
		}
	}
	return "", fix("write a mail address, such as you@example.com")
}
