package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/puppal"
	"satchel/internal/puppal/bridge"
	"satchel/internal/puppal/dotenv"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/web"
	"satchel/internal/tool"
)

// serviceSettings are the variables of the installed service.
type serviceSettings struct {
	path   string
	values map[string]string
	config server.Config
}

// gatherSettings lays this command's variables and flags over the file's, and checks the result.
func gatherSettings(cmd *cobra.Command, withBridge bool) (s serviceSettings, err error) {
	if s.path, err = installedSettings(); err != nil {
		return s, err
	}
	if s.values, err = readSettings(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	for _, setting := range keptSettings() {
		if flag := cmd.Flags().Lookup(setting.Flag); flag != nil && flag.Changed {
			s.values[setting.Variable] = flag.Value.String()
		} else if value, ok := os.LookupEnv(setting.Variable); ok {
			s.values[setting.Variable] = value
		}
	}
	if err := s.complete(withBridge); err != nil {
		return s, err
	}
	s.config, err = server.ReadConfig(func(setting server.Setting) (value, source string) {
		return s.values[setting.Variable], setting.Variable
	})
	s.config.Storage = server.Storage{Data: s.values["PUPPAL_DATA"], Database: s.values["PUPPAL_DATABASE"], Photos: s.values["PUPPAL_PHOTOS"]}
	if err == nil && s.config.Demo {
		err = tool.Problemf("the demo forgets everything when it stops, so it cannot be a service").Fixf("leave out --demo and PUPPAL_DEMO")
	}
	return s, err
}

// keptSettings are all that the service and the bridge read from their environment.
func keptSettings() []server.Setting {
	settings := append(server.Settings(),
		server.Setting{Variable: "PUPPAL_DATA", Flag: "data"},
		server.Setting{Variable: "PUPPAL_DATABASE", Flag: "database"},
		server.Setting{Variable: "PUPPAL_PHOTOS", Flag: "photos"})
	for name := range strings.FieldsSeq(`PATH HERMES_HOME PUPPAL_URL PUPPAL_BRIDGE_LISTEN PUPPAL_BRIDGE_TOKEN HTTPS_PROXY NO_PROXY
		AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION
		AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3 PGHOST PGPORT PGUSER PGDATABASE PGPASSWORD PGSSLMODE PGSSLROOTCERT`) {
		settings = append(settings, server.Setting{Variable: name})
	}
	return settings
}

// complete makes paths absolute, gives the bridge a token, and drops the keys that
// this shell holds for other programs.
func (s *serviceSettings) complete(withBridge bool) (err error) {
	v := s.values
	v[formatVariable] = settingsFormat
	v["PUPPAL_DATA"] = cmp.Or(v["PUPPAL_DATA"], defaultData())
	for _, name := range []string{"PUPPAL_DATA", "PUPPAL_DATABASE", "PUPPAL_PHOTOS"} {
		if v[name] != "" && !strings.Contains(v[name], "://") {
			if v[name], err = filepath.Abs(v[name]); err != nil {
				return err
			}
		}
	}
	onS3 := strings.HasPrefix(v["PUPPAL_PHOTOS"], "s3://")
	if withBridge {
		v[bridge.TokenVariable] = cmp.Or(v[bridge.TokenVariable], secret.Token()+secret.Token())
	}
	for name, needed := range map[string]bool{
		"OPENAI_API_KEY": v["PUPPAL_MODEL_URL"] != "", "HONCHO_API_KEY": v["HONCHO_URL"] != "", "PGPASSWORD": v["PUPPAL_DATABASE"] != "",
		"AWS_ACCESS_KEY_ID": onS3, "AWS_SECRET_ACCESS_KEY": onS3, "AWS_SESSION_TOKEN": onS3,
	} {
		if !needed {
			delete(v, name)
		}
	}
	return err
}

func (s serviceSettings) save() error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	return dotenv.Set(s.path, s.values)
}

// setUpLink opens the data, which shows that the service can, and returns the link
// for the first account if there is none: nobody sees what a service prints.
func (s serviceSettings) setUpLink(cmd *cobra.Command) (string, error) {
	for name, value := range s.values {
		if err := os.Setenv(name, value); err != nil {
			return "", err
		}
	}
	node, err := server.Open(cmd.Context(), s.config.Storage, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", fmt.Errorf("cannot open PupPal's data: %w", err)
	}
	defer node.Close()
	token, err := node.Accounts.SetUpToken(cmd.Context(), puppal.HomeID)
	if token == "" {
		return "", err
	}
	return cmp.Or(s.config.PublicURL, localURL(s.config.Listen)) + web.SetUpPath(token), nil
}

// localURL returns where this machine reaches a service that listens on an address.
func localURL(listen string) string {
	host, port, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}
