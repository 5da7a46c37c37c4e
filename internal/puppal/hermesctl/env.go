package hermesctl

import (
	"path/filepath"

	"satchel/internal/puppal/dotenv"
)

func envPath() string { return filepath.Join(Home(), ".env") }

// ReadEnv returns the variables in the profile's .env, which are secrets.
func ReadEnv() map[string]string {
	env, _ := dotenv.Read(envPath()) // without the file there are none
	return env
}

// SetEnv is [dotenv.Set] for the profile's .env.
// `hermes config set` would show the values in the list of processes.
func SetEnv(values map[string]string) error { return dotenv.Set(envPath(), values) }
