package server

import (
	"log/slog"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/testenv"
	"satchel/internal/tool"
)

func configFrom(variables ...string) (Config, error) {
	return ReadConfig(func(s Setting) (value, source string) {
		for _, variable := range variables {
			if value, ok := strings.CutPrefix(variable, s.Variable+"="); ok {
				return value, s.Variable
			}
		}
		return "", s.Variable
	})
}

func TestSettingsAreReadAsPeopleWriteThem(t *testing.T) {
	const ntfy, mail = "ntfy://ntfy.example/pets", "smtp://mail.example:25/?from=a@example.com&to=b@example.com,c@example.com"
	ollama := []string{"PUPPAL_MODEL_URL=localhost:11434", "PUPPAL_MODEL=qwen"}
	for _, c := range []struct {
		spellings []string // of one variable
		with      []string
		want      Config
	}{
		{[]string{"PUPPAL_LISTEN=", "PUPPAL_LISTEN=8741", "PUPPAL_LISTEN= http://127.0.0.1:8741/\r", "PUPPAL_DEMO=No"}, nil, Config{}},
		{[]string{"PUPPAL_LISTEN=[::1]:0", `PUPPAL_LISTEN="[::1]:0"`}, nil, Config{Listen: "[::1]:0"}},
		{
			[]string{"PUPPAL_DOMAIN=pets.example.com", "PUPPAL_DOMAIN=HTTPS://Pets.Example.com/", "PUPPAL_DOMAIN=pets.example.com."},
			nil,
			Config{Listen: ":443", Domain: "pets.example.com", PublicURL: "https://pets.example.com"},
		},
		{[]string{"PUPPAL_PUBLIC_URL=pets.example.com", "PUPPAL_PUBLIC_URL=HTTPS://PETS.example.com:443/"}, nil, Config{PublicURL: "https://pets.example.com"}},
		{[]string{"PUPPAL_PUBLIC_URL=宠物.example"}, nil, Config{PublicURL: "https://xn--sbt234c.example"}},
		{[]string{"PUPPAL_PUBLIC_URL=http://[fd00::1]:8741"}, nil, Config{PublicURL: "http://[fd00::1]:8741"}},
		{
			[]string{"PUPPAL_TRUSTED_PROXIES=10.0.0.5,fd00::/8", "PUPPAL_TRUSTED_PROXIES=::ffff:10.0.0.5 , fd00::/8,"},
			nil,
			Config{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.5/32"), netip.MustParsePrefix("fd00::/8")}},
		},
		{[]string{"PUPPAL_LOG_LEVEL=warn", "PUPPAL_LOG_LEVEL=WARNING"}, []string{"PUPPAL_LOG_FORMAT=JSON"}, Config{LogLevel: slog.LevelWarn, LogJSON: true}},
		{[]string{"PUPPAL_LANGUAGE=zh", "PUPPAL_LANGUAGE=zh_CN"}, nil, Config{Language: lang.Chinese}},
		{
			[]string{"PUPPAL_MODEL_TIMEOUT=90", "PUPPAL_MODEL_TIMEOUT=90 s", "PUPPAL_MODEL_TIMEOUT=1.5 Minutes", "PUPPAL_MODEL_TIMEOUT=1m30s"},
			nil,
			Config{ModelTimeout: 90 * time.Second},
		},
		{[]string{"PUPPAL_NOTIFY=" + mail + " " + ntfy, "PUPPAL_NOTIFY=" + mail + "," + ntfy, "PUPPAL_NOTIFY=" + mail + "\r\n" + ntfy}, nil, Config{Notify: []string{mail, ntfy}}},
		{[]string{"OPENAI_API_KEY=sk-1", "PUPPAL_MODEL_KEY=sk-1"}, nil, Config{}},
		{[]string{"OPENAI_API_KEY=sk-1", "PUPPAL_MODEL_KEY=sk-1\n"}, ollama, Config{Model: puppal.Model{URL: "http://localhost:11434/v1", Name: "qwen", Key: "sk-1"}}},
		{[]string{"PUPPAL_MODEL_KEY=sk-2"}, append(ollama, "OPENAI_API_KEY=sk-1"), Config{Model: puppal.Model{URL: "http://localhost:11434/v1", Name: "qwen", Key: "sk-2"}}},
		{
			[]string{"PUPPAL_DEMO=1", "PUPPAL_DEMO=TRUE"},
			append(ollama, "PUPPAL_NOTIFY="+ntfy, "HONCHO_URL=http://localhost:8000", "WORKER_WEBHOOK_SECRET=s", "PUPPAL_WORKER_URL=http://localhost"),
			Config{Demo: true},
		},
	} {
		if c.want.Listen == "" {
			c.want.Listen = DefaultListen
		}
		for _, spelling := range c.spellings {
			if got, err := configFrom(append([]string{spelling}, c.with...)...); err != nil || !reflect.DeepEqual(got, c.want) {
				t.Errorf("%q gives %+v, %v; want %+v", spelling, got, err, c.want)
			}
		}
	}
}

func TestAWrongSettingIsRefusedWithItsFixAndWithoutItsSecret(t *testing.T) {
	for variables, fix := range map[string]string{
		"PUPPAL_DEMO=perhaps":                                    "true or false",
		"PUPPAL_LISTEN=localhost":                                "an address and a port",
		"PUPPAL_LISTEN=:65536":                                   "an address and a port",
		"PUPPAL_DOMAIN=localhost":                                "a public name",
		"PUPPAL_DOMAIN=192.0.2.1":                                "a public name",
		"PUPPAL_DOMAIN=pets.example.com:8443":                    "no port",
		"PUPPAL_DOMAIN=*.example.com":                            "a public name",
		"PUPPAL_PUBLIC_URL=https://example.com/pets":             "not a path",
		"PUPPAL_PUBLIC_URL=https://me:hunter2@example.com":       "that a phone opens",
		"PUPPAL_TRUSTED_PROXIES=proxy.lan":                       "IP addresses",
		"PUPPAL_LOG_FORMAT=xml":                                  "text or json",
		"PUPPAL_LOG_LEVEL=loud":                                  "debug, info",
		"PUPPAL_LANGUAGE=fr":                                     "en or zh",
		"PUPPAL_MODEL_URL=ftp://me:hunter2@example.com":          "http",
		"PUPPAL_MODEL_URL=localhost:11434":                       "set PUPPAL_MODEL to",
		"PUPPAL_MODEL=qwen":                                      "set PUPPAL_MODEL_URL to",
		"PUPPAL_MODEL_KEY=hunter2\nmore":                         "one line",
		"PUPPAL_MODEL_TIMEOUT=181s":                              "1s to 180s",
		"PUPPAL_MODEL_TIMEOUT=0":                                 "1s to 180s",
		"PUPPAL_NOTIFY=hermes:telegram pigeon://hunter2@loft":    "URL 2",
		"PUPPAL_HERMES=/nowhere/hermes":                          "path of the hermes program",
		"PUPPAL_WORKER_URL=worker.example/?key=hunter2":          "begins with https://",
		"HONCHO_URL=localhost:8000":                              "begins with https://",
		"HONCHO_WORKSPACE=my:pets":                               "only letters",
		"HONCHO_WORKSPACE=pets":                                  "set HONCHO_URL",
		"PUPPAL_CONTACT=me@localhost":                            "a mail address",
		"PUPPAL_DOMAIN=a.example|PUPPAL_PUBLIC_URL=b.example":    "keep --domain if",
		"PUPPAL_DOMAIN=pets.example.com|PUPPAL_DEMO=1":           "leave out --domain",
		"PUPPAL_ACME_URL=acme|PUPPAL_DOMAIN=pets.example.com":    "begins with https://",
		"WORKER_WEBHOOK_SECRET=hunter2\x1b|PUPPAL_LANGUAGE=en":   "one line",
		"PUPPAL_METRICS_TOKEN=hunter2\tagain|PUPPAL_LANGUAGE=en": "one line",
	} {
		_, err := configFrom(strings.Split(variables, "|")...)
		refusal, ok := err.(*tool.Refusal) //nolint:errorlint // it must not be wrapped
		if !ok || !strings.Contains(refusal.Fix, fix) || strings.Contains(refusal.Problem+refusal.Fix, "hunter2") {
			t.Errorf("%q gives %#v, want a fix with %q", variables, err, fix)
		}
	}
}

func TestPushServicesAreNeverGivenALocalContact(t *testing.T) {
	for variable, want := range map[string]string{
		"PUPPAL_CONTACT=mailto:me@example.org":            "me@example.org",
		"PUPPAL_DOMAIN=pets.example.org":                  "https://pets.example.org",
		"PUPPAL_PUBLIC_URL=https://pets.example.org:8443": "https://pets.example.org",
		"PUPPAL_PUBLIC_URL=http://pets.example.org":       "puppal@example.com",
		"PUPPAL_PUBLIC_URL=https://localhost":             "puppal@example.com",
		"PUPPAL_PUBLIC_URL=https://pi.local":              "puppal@example.com",
		"PUPPAL_PUBLIC_URL=https://192.168.1.2":           "puppal@example.com",
		"":                                                "puppal@example.com",
	} {
		if c, err := configFrom(variable); err != nil || c.pushSubscriber() != want {
			t.Errorf("%q gives %q, %v; want %q", variable, c.pushSubscriber(), err, want)
		}
	}
}

func TestTheManualNamesEverySetting(t *testing.T) {
	manual := string(testenv.Read(t, testenv.Repo("docs/puppal/running.md")))
	for _, s := range Settings() {
		if !strings.Contains(manual, "`"+s.Variable+"`") || s.Flag != "" && !strings.Contains(manual, "`--"+s.Flag) {
			t.Errorf("running.md lacks %s or its flag", s.Variable)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"8741", "https://Pets.example.com:443/", "[::1]:0", "10.0.0.0/8, ::1", "1.5 min", "a@b.c", "ntfy://a/b,hermes:x", `""`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, s := range Settings() {
			if _, err := configFrom(s.Variable + "=" + value); err != nil && tool.AsRefusal(err).Fix == "" {
				t.Errorf("%s=%q is refused without a fix", s.Variable, value)
			}
		}
		if origin, err := readOrigin(value); err == nil {
			if again, err := readOrigin(origin); again != origin {
				t.Errorf("%q gives %q, and that gives %q, %v", value, origin, again, err)
			}
		}
		if client := (proxies{}).client(netip.IPv6Loopback(), []string{value}); !client.IsValid() {
			t.Errorf("X-Forwarded-For: %q gives no client", value)
		}
	})
}
