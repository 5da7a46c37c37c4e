package capped

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"satchel/internal/safehttp"
	"satchel/internal/tool"
)

// An environment is a list of NAME=VALUE, in which the last of a name counts.
type environment []string

func (e environment) lookup(name string) (string, bool) {
	for _, pair := range slices.Backward(e) {
		if key, value, _ := strings.Cut(pair, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// either returns a variable that may be in lower or upper case.
func (e environment) either(name string) string {
	lower, _ := e.lookup(name)
	upper, _ := e.lookup(strings.ToUpper(name))
	return cmp.Or(strings.TrimSpace(lower), strings.TrimSpace(upper))
}

// exempt returns the entries of NO_PROXY.
func (e environment) exempt() []string {
	return strings.Fields(strings.ReplaceAll(e.either("no_proxy"), ",", " "))
}

// upstream returns the function that picks the user's own proxy for a URL, if any.
func (e environment) upstream() (func(*url.URL) (*url.URL, error), error) {
	config := httpproxy.Config{NoProxy: strings.Join(e.exempt(), ",")}
	for name, setting := range map[string]*string{"http_proxy": &config.HTTPProxy, "https_proxy": &config.HTTPSProxy} {
		if e.either(name) == "" {
			name = "all_proxy"
		}
		if *setting = e.either(name); *setting == "" {
			continue
		}
		if !strings.Contains(*setting, "://") {
			*setting = "http://" + *setting
		}
		// Going around a proxy that the user chose could expose their traffic.
		if proxy, err := url.Parse(*setting); err != nil || proxy.Hostname() == "" || defaultPort(proxy.Scheme) == "" {
			return nil, &tool.Refusal{
				Problem: fmt.Sprintf("%s does not name a proxy that the cap can pass traffic on to.", strings.ToUpper(name)),
				Fix:     "Write it as http://, https:// or socks5://HOST:PORT, or unset it.",
			}
		}
	}
	return config.ProxyFunc(), nil
}

// defaultPort is empty for a kind of proxy that is not supported.
func defaultPort(scheme string) string {
	return map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[scheme]
}

// through returns the environment with its proxy variables pointing at an address.
func (e environment) through(address string) []string {
	var free []string
	for _, entry := range e.exempt() {
		if entry == "*" {
			free = append(free, "localhost", "127.0.0.1", "::1")
		} else if isLoopback(entry) {
			free = append(free, entry)
		}
	}
	env := append(slices.Clone(e), "NODE_USE_ENV_PROXY=1")
	set := func(name, value string) { env = append(env, name+"="+value, strings.ToUpper(name)+"="+value) }
	for _, name := range []string{"http_proxy", "https_proxy", "ftp_proxy", "all_proxy"} {
		set(name, address)
	}
	set("no_proxy", strings.Join(free, ","))
	return env
}

// isLoopback reports whether an entry of NO_PROXY names only this machine.
func isLoopback(entry string) bool {
	if network, err := netip.ParsePrefix(entry); err == nil {
		return network.Masked().Addr().IsLoopback()
	}
	if host, _, err := net.SplitHostPort(entry); err == nil {
		entry = host
	}
	return safehttp.IsLoopback(strings.Trim(entry, "[]"))
}
