package server

import (
	"cmp"
	"errors"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/honcho"
	"satchel/internal/puppal/lang"
	"satchel/internal/safehttp"
	"satchel/internal/tool"
)

// DefaultListen is where the service listens unless it is told otherwise.
const DefaultListen = "127.0.0.1:8741"

// A Config says how to run the service. [ReadConfig] makes all of it but the storage.
type Config struct {
	Storage Storage
	Demo    bool

	Listen    string
	Domain    string
	ACMEURL   string
	PublicURL string
	Proxies   []netip.Prefix
	Contact   string

	LogJSON      bool
	LogLevel     slog.Level
	MetricsToken string

	WebhookSecret string
	WorkerURL     string
	Model         puppal.Model
	ModelTimeout  time.Duration
	Notify        []string
	Hermes        string
	Language      lang.Language
	Honcho        honcho.Client
}

// ReadConfig checks every [Setting]. lookup returns a setting's value, which is empty
// if it has none, and the flag or variable that gave it. Each error is a [*tool.Refusal].
func ReadConfig(lookup func(Setting) (value, source string)) (Config, error) {
	var c Config
	for _, s := range Settings() {
		value, source := lookup(s)
		if value = unquote(strings.TrimSpace(value)); value == "" || c.Demo && s.private {
			continue
		}
		if err := s.read(&c, value); err != nil {
			if s.Flag == "" { // it may be a secret
				return c, tool.Problemf("%s cannot be used", source).Fixf("%v", err)
			}
			return c, tool.Problemf("%s cannot be %.80q", source, hidePassword(value)).Fixf("%v", err)
		}
	}
	err := c.complete()
	return c, err
}

// unquote removes the quotes that a shell would have, and that Docker's files of variables leave.
func unquote(value string) string {
	if n := len(value); n >= 2 && value[0] == value[n-1] && strings.ContainsAny(value[:1], `"'`) {
		return value[1 : n-1]
	}
	return value
}

func hidePassword(address string) string {
	if at := strings.LastIndex(address, "@"); at >= 0 {
		return "…" + address[at:]
	}
	return address
}

// complete checks the settings against each other, and fills in the defaults.
func (c *Config) complete() error {
	switch {
	case c.Model.URL != "" && c.Model.Name == "":
		return tool.Problemf("PUPPAL_MODEL_URL is set, but PUPPAL_MODEL is not").Fixf("set PUPPAL_MODEL to the model's name, as its provider writes it")
	case c.Model.URL == "" && c.Model.Name != "":
		return tool.Problemf("PUPPAL_MODEL is set, but PUPPAL_MODEL_URL is not").Fixf("set PUPPAL_MODEL_URL to where the model runs, such as http://localhost:11434/v1")
	case c.Honcho.URL == "" && c.Honcho.Workspace != "":
		return tool.Problemf("HONCHO_WORKSPACE is set, but HONCHO_URL is not").Fixf("set HONCHO_URL to the server's address, or unset both")
	case c.Domain != "" && c.PublicURL != "":
		return tool.Problemf("both --domain and --public-url are set").Fixf("keep --domain if PupPal should get its own certificate, or --public-url if a proxy or tunnel has one")
	case c.Domain != "" && c.Demo:
		return tool.Problemf("the demo keeps nothing, so it gets no certificate for --domain").Fixf("leave out --domain, or put the demo behind a proxy with --public-url")
	}
	if c.Model.URL == "" { // a key alone must send no photo anywhere
		c.Model = puppal.Model{}
	}
	if c.Domain != "" {
		c.Listen, c.PublicURL = cmp.Or(c.Listen, ":443"), "https://"+c.Domain
	}
	c.Listen = cmp.Or(c.Listen, DefaultListen)
	return nil
}

// pushSubscriber returns the contact that Web Push services are given. They only check
// its form, and Apple's refuses a message with none or with a local one.
func (c *Config) pushSubscriber() string {
	host, secure := strings.CutPrefix(c.PublicURL, "https://")
	host, _, _ = strings.Cut(host, ":")
	if _, err := readDomain(host); c.Contact == "" && secure && err == nil && !safehttp.IsLoopback(host) {
		return "https://" + host
	}
	return cmp.Or(c.Contact, "puppal@example.com")
}

// fix is the error of a setting's reader: it says what to write instead.
func fix(advice string) error { return errors.New(advice) }
