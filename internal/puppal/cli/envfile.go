package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/puppal/dotenv"
	"satchel/internal/puppal/server"
	"satchel/internal/tool"
)

// The settings file's format, and the variable that states it.
const (
	formatVariable = "PUPPAL_SETTINGS_FORMAT"
	settingsFormat = "1"
)

// maxLog is the size at which a start sets the old log aside.
const maxLog = 10 << 20

// fileFlags lets every command take its variables from a file, and write to one.
func fileFlags(root *cobra.Command) {
	envFile := root.PersistentFlags().String("env-file", "", "read variables from this `file`, such as the installed service's")
	logFile := root.PersistentFlags().String("log-file", "", "append all output to this `file`")
	_ = root.PersistentFlags().MarkHidden("log-file") // for systems that keep no journal
	root.PersistentPreRunE = cmdline.Action(func(cmd *cobra.Command, _ []string) error {
		if err := redirect(root, *logFile); err != nil {
			return err
		}
		if *envFile != "" {
			return loadSettings(*envFile, true)
		}
		if path, err := installedSettings(); err == nil && meansInstalled(cmd) {
			if err := loadSettings(path, false); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
}

// installedSettings returns the file that puppal service install writes.
func installedSettings() (string, error) {
	folder, err := os.UserConfigDir()
	return filepath.Join(folder, "puppal", "puppal.env"), err
}

// meansInstalled reports whether a command works on an installation, and names none.
func meansInstalled(cmd *cobra.Command) bool {
	names := func(flag string) bool {
		return cmd.Flags().Changed(flag) || os.Getenv("PUPPAL_"+strings.ToUpper(flag)) != ""
	}
	return cmd.Flags().Lookup("data") != nil && !slices.ContainsFunc([]string{"data", "database", "photos", "demo"}, names)
}

func loadSettings(path string, override bool) error {
	values, err := readSettings(path)
	for name, value := range values {
		if _, set := os.LookupEnv(name); override || !set {
			err = cmp.Or(err, os.Setenv(name, value))
		}
	}
	return err
}

func fromEnvironment(s server.Setting) (value, source string) {
	return os.Getenv(s.Variable), s.Variable
}

func redirect(root *cobra.Command, path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".old") // if it cannot be, it grows
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		os.Stderr = file
		root.SetOut(file)
	}
	return err
}

func readSettings(path string) (map[string]string, error) {
	values, err := dotenv.Read(path)
	if err != nil {
		return values, fmt.Errorf("cannot read the settings: %w", err)
	}
	if format := cmp.Or(values[formatVariable], settingsFormat); format != settingsFormat {
		return nil, tool.Problemf("%s is in format %s, and this puppal knows only %s", path, format, settingsFormat).Fixf("install the newer puppal")
	}
	return values, nil
}
