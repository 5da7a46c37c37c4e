package server

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
	"satchel/internal/tool"
)

// Nodes that share a database must share their photos. Each names its photo store in
// its connections, which PostgreSQL lists for exactly as long as the node lives.
const peerPrefix = "puppal photos "

// introduced returns a storage whose connections say where its photos are.
func introduced(storage Storage) (Storage, error) {
	address, err := url.Parse(storage.Database)
	if err != nil || !store.IsPostgres(storage.Database) {
		return storage, nil // opening it says what is wrong, without the password
	}
	// Nodes may reach one bucket by different endpoints.
	id, _, _ := strings.Cut(storage.PhotosLocation(), "?")
	if !strings.HasPrefix(id, "s3://") {
		if id, err = folderID(storage.PhotosLocation()); err != nil {
			return storage, tool.Problemf("cannot keep photos in %s: %v", storage.PhotosLocation(), err).Fixf("name a folder that you can write, or a bucket, with --photos")
		}
	}
	query := address.Query()
	query.Set("application_name", peerPrefix+secret.Digest(strings.TrimRight(id, "/"))[:16])
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	storage.Database = address.String()
	return storage, nil
}

// folderID returns what tells a folder from one of the same name on another machine.
func folderID(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(folder, ".id")
	if _, err := os.Stat(path); err != nil {
		if err := writeOnce(path, secret.ID()); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	id, err := os.ReadFile(path)
	return string(id), err
}

func writeOnce(path, text string) error {
	target, err := publish.Resolve(path)
	if err != nil {
		return err
	}
	draft, err := target.Begin(publish.Options{Mode: 0o600})
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err = draft.Write([]byte(text)); err == nil {
		_, err = draft.Publish()
	}
	return err
}

// checkPeers refuses to join running nodes that keep their photos somewhere else.
func checkPeers(ctx context.Context, s *store.Store) error {
	if s.Postgres == "" {
		return nil
	}
	var apart bool
	err := s.Writer.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()
		AND starts_with(application_name, $1) AND application_name <> current_setting('application_name'))`, peerPrefix).Scan(&apart)
	if err != nil || !apart {
		return err
	}
	return tool.Problemf("another node on this database keeps its photos somewhere else, so each would miss the other's").
		Fixf("give every node the same --photos: an s3:// bucket, or a folder that they all mount")
}
