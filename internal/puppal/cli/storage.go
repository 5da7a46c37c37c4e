package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"satchel/internal/puppal/server"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

// storageFlags adds the flags that say where the data is, and returns a function
// that reads them. The variables are not the flags' defaults, which help would print.
func storageFlags(cmd *cobra.Command) func() server.Storage {
	var s server.Storage
	cmd.Flags().StringVar(&s.Data, "data", "", "the `folder` for the database and the photos (PUPPAL_DATA; default "+defaultData()+")")
	cmd.Flags().StringVar(&s.Database, "database", "", "a postgres:// `URL` to use instead of SQLite (PUPPAL_DATABASE)")
	cmd.Flags().StringVar(&s.Photos, "photos", "", "a folder or an s3:// `URL` for the photos (PUPPAL_PHOTOS)")
	return func() server.Storage {
		return server.Storage{
			Data:     cmp.Or(s.Data, os.Getenv("PUPPAL_DATA"), defaultData()),
			Database: cmp.Or(s.Database, os.Getenv("PUPPAL_DATABASE")),
			Photos:   cmp.Or(s.Photos, os.Getenv("PUPPAL_PHOTOS")),
		}
	}
}

// defaultData returns the platform's usual folder for a program's data.
func defaultData() string {
	home, _ := os.UserHomeDir()
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), home), "puppal")
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "puppal")
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "puppal")
}

// withNode does a command's work on an installation that must exist already.
func withNode(cmd *cobra.Command, storage server.Storage, work func(*server.Node) error) error {
	if location := storage.DatabaseLocation(); !store.IsPostgres(location) {
		if _, err := os.Stat(location); err != nil {
			return tool.Problemf("there is no PupPal data at %s", location).Fixf("run puppal serve first, or name its folder with --data")
		}
	}
	node, err := server.Open(cmd.Context(), storage, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	if err != nil {
		return fmt.Errorf("cannot open PupPal's data: %w", err)
	}
	defer node.Close()
	return work(node)
}
