package server

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model"
	"satchel/internal/puppal/skills"
)

// A Setting is one thing that the operator can choose.
type Setting struct {
	Variable string
	// Flag is empty if there is only the variable: anyone on a machine can read a command line.
	Flag   string
	Switch bool // the flag takes no value
	Help   string

	private bool // the demo ignores it
	read    func(c *Config, value string) error
}

// Settings returns every setting but those of the storage. A later one overrides an earlier.
func Settings() []Setting {
	return []Setting{
		{
			Variable: "PUPPAL_DEMO", Flag: "demo", Switch: true, Help: "serve a throw-away household with a month of sample data",
			read: func(c *Config, v string) (err error) { c.Demo, err = readSwitch(v); return },
		}, {
			Variable: "PUPPAL_LISTEN", Flag: "listen", Help: "the `address` to listen on: " + DefaultListen + ", or :443 with --domain",
			read: func(c *Config, v string) (err error) { c.Listen, err = readListen(v); return },
		}, {
			Variable: "PUPPAL_DOMAIN", Flag: "domain", Help: "serve HTTPS at this `name`, with a certificate from Let's Encrypt, whose terms this accepts",
			read: func(c *Config, v string) (err error) { c.Domain, err = readDomain(v); return },
		}, {
			Variable: "PUPPAL_PUBLIC_URL", Flag: "public-url", Help: "the `URL` at which phones reach PupPal through a proxy or tunnel",
			read: func(c *Config, v string) (err error) { c.PublicURL, err = readOrigin(v); return },
		}, {
			Variable: "PUPPAL_TRUSTED_PROXIES", Flag: "trusted-proxies", Help: "the `addresses` or networks of proxies on other machines",
			read: func(c *Config, v string) (err error) { c.Proxies, err = readNetworks(v); return },
		}, {
			Variable: "PUPPAL_LOG_FORMAT", Flag: "log-format", Help: "the log's `format`: text or json",
			read: func(c *Config, v string) error {
				if c.LogJSON = strings.EqualFold(v, "json"); !c.LogJSON && !strings.EqualFold(v, "text") {
					return fix("use text or json")
				}
				return nil
			},
		}, {
			Variable: "PUPPAL_LOG_LEVEL", Flag: "log-level", Help: "the least `level` that is logged: debug (every request), info, warn or error",
			read: func(c *Config, v string) error {
				if c.LogLevel.UnmarshalText([]byte(strings.TrimSuffix(strings.ToLower(v), "ing"))) != nil {
					return fix("use debug, info, warn or error")
				}
				return nil
			},
		}, {
			Variable: "PUPPAL_LANGUAGE", Help: "en or zh, for a household that nobody has joined yet",
			read: func(c *Config, v string) error {
				var ok bool
				if c.Language, ok = lang.Parse(v); !ok {
					return fix("use en or zh")
				}
				return nil
			},
		}, {
			Variable: "PUPPAL_MODEL_URL", Help: "an OpenAI-compatible endpoint, for households with no model of their own", private: true,
			read: func(c *Config, v string) (err error) { c.Model.URL, err = model.CheckURL(v); return inEnglish(err) },
		}, {
			Variable: "PUPPAL_MODEL", Help: "that model's name", private: true,
			read: func(c *Config, v string) (err error) { c.Model.Name, err = readLine(v); return },
		}, {
			Variable: "OPENAI_API_KEY", Help: "its key, used only once PUPPAL_MODEL_URL is set", private: true,
			read: func(c *Config, v string) (err error) {
				if c.Model.URL != "" {
					c.Model.Key, err = readLine(v)
				}
				return
			},
		}, {
			Variable: "PUPPAL_MODEL_KEY", Help: "its key, in place of OPENAI_API_KEY", private: true,
			read: func(c *Config, v string) (err error) { c.Model.Key, err = readLine(v); return },
		}, {
			Variable: "PUPPAL_MODEL_TIMEOUT", Help: "how long a model gets, such as 90s; 3m by default and at most", private: true,
			read: func(c *Config, v string) (err error) { c.ModelTimeout, err = readDuration(v, model.MaxTimeout); return },
		}, {
			Variable: "PUPPAL_NOTIFY", Help: "notification URLs for the first household, separated by spaces", private: true,
			read: func(c *Config, v string) error {
				c.Notify = strings.Fields(commaBeforeURL.ReplaceAllString(v, " $1"))
				for i, url := range c.Notify {
					if err := skills.CheckChannel(puppal.HomeID, url); err != nil {
						return fmt.Errorf("URL %d: %w", i+1, inEnglish(err))
					}
				}
				return nil
			},
		}, {
			Variable: "PUPPAL_HERMES", Help: "the hermes program, if it is not on PATH", private: true,
			read: func(c *Config, v string) (err error) {
				if c.Hermes, err = exec.LookPath(v); err != nil {
					return fmt.Errorf("give the path of the hermes program; %q is not one that can be run", v)
				}
				return nil
			},
		}, {
			Variable: "WORKER_WEBHOOK_SECRET", Help: "what callers of the webhooks send in X-Webhook-Secret", private: true,
			read: func(c *Config, v string) (err error) { c.WebhookSecret, err = readLine(v); return },
		}, {
			Variable: "PUPPAL_WORKER_URL", Help: "a server whose photos the webhooks may fetch even at a private address", private: true,
			read: func(c *Config, v string) (err error) { c.WorkerURL, err = readURL(v); return },
		}, {
			Variable: "HONCHO_URL", Help: "a Honcho server that is told of observations and reviews", private: true,
			read: func(c *Config, v string) (err error) { c.Honcho.URL, err = readURL(v); return },
		}, {
			Variable: "HONCHO_API_KEY", Help: "its key, used only once HONCHO_URL is set", private: true,
			read: func(c *Config, v string) (err error) { c.Honcho.Key, err = readLine(v); return },
		}, {
			Variable: "HONCHO_WORKSPACE", Help: "its workspace; puppal by default", private: true,
			read: func(c *Config, v string) error {
				if c.Honcho.Workspace = v; !honchoID.MatchString(v) {
					return fix("use only letters, digits, - and _")
				}
				return nil
			},
		}, {
			Variable: "PUPPAL_CONTACT", Help: "your mail address, for push services and the certificate authority", private: true,
			read: func(c *Config, v string) (err error) { c.Contact, err = readMail(v); return },
		}, {
			Variable: "PUPPAL_ACME_URL", Help: "the directory of another certificate authority, for --domain", private: true,
			read: func(c *Config, v string) (err error) { c.ACMEURL, err = readURL(v); return },
		}, {
			Variable: "PUPPAL_METRICS_TOKEN", Help: "a bearer token that opens /metrics to other machines",
			read: func(c *Config, v string) (err error) { c.MetricsToken, err = readLine(v); return },
		},
	}
}

var (
	honchoID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	// Any other comma belongs to a URL, as between the recipients of a mail.
	commaBeforeURL = regexp.MustCompile(`,\s*([a-z][a-z0-9+]*://|` + puppal.HermesScheme + `)`)
)

// inEnglish drops the name of a form's field from a refusal.
func inEnglish(err error) error {
	if refusal, ok := errors.AsType[*puppal.Error](err); ok {
		return fix(refusal.Text.EN)
	}
	return err
}
