package hermesctl

import (
	"os"
	"path/filepath"
	"slices"

	"satchel/internal/puppal/dotenv"
	"satchel/internal/tool"
)

func envPath() string { return filepath.Join(Home(), ".env") }

// ReadEnv returns the variables in the profile's .env, which are secrets.
func ReadEnv() map[string]string {
	env, _ := dotenv.Read(envPath()) // without the file there are none
	return env
}

// SetEnv is [dotenv.Set] for the profile's .env, checked by reading it back.
// `hermes config set` would show the values in the list of processes.
func SetEnv(values map[string]string) error {
	if text, _ := os.ReadFile(envPath()); slices.Contains(text, 0) {
		return tool.Problemf("%s is not UTF-8 text", envPath()).Fixf("save it as UTF-8")
	}
	if err := dotenv.Set(envPath(), values); err != nil {
		return err
	}
	env := ReadEnv()
	for name, value := range values {
		if env[name] != value {
			return tool.Problemf("%s cannot be read from %s", name, envPath()).Fixf("close the quote that is left open in that file")
		}
	}
	return nil
}
