// Package server assembles one node of PupPal: its stores, its brain, its background
// work and its routes.
package server

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/jobs"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
	"satchel/internal/safehttp"
	"satchel/internal/tool"
)

// Storage says where an installation's data is.
type Storage struct {
	// Data is the folder for whatever the other two do not place elsewhere.
	Data     string
	Database string // a PostgreSQL URL
	Photos   string // a folder or an s3:// URL
}

// DatabaseLocation returns what [store.Open] takes.
func (s Storage) DatabaseLocation() string {
	return cmp.Or(s.Database, filepath.Join(s.Data, "puppal.db"))
}

// PhotosLocation returns what [blob.Open] takes.
func (s Storage) PhotosLocation() string { return cmp.Or(s.Photos, filepath.Join(s.Data, "photos")) }

// check refuses a database that would be taken for the name of a file.
func (s Storage) check() error {
	if !store.IsPostgres(s.Database) && (strings.Contains(s.Database, "://") || strings.Contains(s.Database, "=")) {
		return tool.Problemf("the database's URL is not PostgreSQL's").Fixf("write it as postgres://user:password@host:5432/name, or leave out --database to use SQLite")
	}
	return nil
}

// A Node is an installation, opened. Commands use one beside a running service:
// the tasks that they queue are done there.
type Node struct {
	*skills.Service
	Accounts account.Accounts
	Jobs     *jobs.Runner
}

// Open opens an installation, making it if need be.
func Open(ctx context.Context, storage Storage, log *slog.Logger) (_ *Node, err error) {
	if err := storage.check(); err != nil {
		return nil, err
	}
	if storage.Database == "" {
		if err := os.MkdirAll(storage.Data, 0o700); err != nil {
			return nil, err
		}
	}
	s := &skills.Service{Now: time.Now, Log: log, Guarded: safehttp.New(safehttp.Config{}), Hermes: "hermes"}
	if s.Store, err = store.Open(ctx, storage.DatabaseLocation()); err != nil {
		return nil, err
	}
	s.Developer = photo.NewDeveloper(photo.WorkerCommand)
	n := &Node{Service: s, Accounts: account.Accounts{Store: s.Store, Now: s.Now}}
	defer func() {
		if err != nil {
			n.Close()
		}
	}()
	if s.Photos, err = blob.Open(ctx, storage.PhotosLocation()); err != nil {
		return nil, err
	}
	if n.Jobs, err = jobs.Open(ctx, s); err != nil {
		return nil, err
	}
	if _, err := s.AddHousehold(ctx, puppal.Household{ID: puppal.HomeID}); err != nil {
		return nil, err
	}
	s.Pusher.Keys, err = pushKeys(ctx, s.Store)
	return n, err
}

// Close closes the installation.
func (n *Node) Close() error {
	if n.Jobs != nil {
		n.Jobs.Close()
	}
	n.Developer.Close()
	return n.Store.Close()
}

// pushKeys returns the installation's Web Push keys, which the first node to start makes.
func pushKeys(ctx context.Context, s *store.Store) (keys notify.Keys, err error) {
	if keys, err = notify.NewKeys(); err != nil {
		return keys, err
	}
	fresh, err := json.Marshal(keys)
	if err != nil {
		return keys, err
	}
	settled, err := s.SettleFact(ctx, "push keys", string(fresh))
	if err != nil {
		return keys, err
	}
	err = json.Unmarshal([]byte(settled), &keys)
	return keys, err
}
