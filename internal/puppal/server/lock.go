package server

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

// Lock keeps every other service and restore away from a SQLite installation, until
// unlock is called or this process ends. PostgreSQL is made for sharing, and is not locked.
func Lock(storage Storage) (unlock func(), err error) {
	if err := storage.check(); err != nil {
		return nil, err
	}
	database := storage.DatabaseLocation()
	if store.IsPostgres(database) {
		return func() {}, nil
	}
	folder := filepath.Dir(database)
	lock := flock.New(filepath.Join(folder, "puppal.lock"))
	locked := false
	if err = os.MkdirAll(folder, 0o700); err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, tool.Problemf("cannot use the data folder: %v", err).Fixf("name a folder that you can write with --data")
	}
	if !locked {
		return nil, tool.Problemf("another puppal is using the data in %s", folder).Fixf("stop that one first, or name another folder with --data")
	}
	return func() { lock.Close() }, nil
}
