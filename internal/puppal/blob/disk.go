package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// draftsName is the folder in which files are written before they get their
// keys. Package publish would leave them beside their targets, where finding
// those of a killed process means reading every folder.
const draftsName = ".drafts"

// A disk keeps each blob in a file under root, and no empty folders.
type disk struct{ root string }

func openDisk(location string) (Store, error) {
	root, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	d := disk{root}
	existing := root
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	if err := os.MkdirAll(d.path(draftsName), 0o700); err != nil {
		return nil, fmt.Errorf("cannot keep photos in %s: %w", root, markFull(err))
	}
	if err := syncFolders(root, existing); err != nil {
		return nil, fmt.Errorf("cannot keep photos in %s: %w", root, err)
	}
	// A live process whose draft goes with the leftovers writes it again.
	leftovers, _ := os.ReadDir(d.path(draftsName))
	for _, entry := range leftovers {
		_ = os.Remove(d.path(draftsName + "/" + entry.Name()))
	}
	return d, nil
}

func (d disk) path(key string) string { return filepath.Join(d.root, filepath.FromSlash(key)) }

func (d disk) Put(ctx context.Context, key string, data []byte) error {
	if err := admit(ctx, key); err != nil {
		return err
	}
	// Open may take the draft away, and Delete the folder.
	const attempts = 10
	var err error
	for range attempts {
		if err = d.write(d.path(key), data); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err == nil {
		return nil
	}
	d.prune(key)
	return fmt.Errorf("storing %s: %w", key, cmp.Or(d.Ping(ctx), markFull(err)))
}

func (d disk) write(target string, data []byte) error {
	draft, err := os.CreateTemp(d.path(draftsName), "")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = move(draft.Name(), target)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
		return err
	}
	// A folder that was there may be one that another Put has yet to sync.
	return syncFolders(filepath.Dir(target), d.root)
}

// move renames a file into a folder that it makes if need be.
func move(from, to string) error {
	err := os.MkdirAll(filepath.Dir(to), 0o700)
	// ErrExist: another call made the folder, and a third has removed it.
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Rename(from, to)
}

// syncFolders makes the names in dir, and in those above it up to top, survive a power cut.
func syncFolders(dir, top string) error {
	for ; ; dir = filepath.Dir(dir) {
		if err := syncFolder(dir); err != nil || dir == top {
			return err
		}
	}
}

func (d disk) Get(ctx context.Context, key string) ([]byte, error) {
	if err := admit(ctx, key); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		if gone := d.Ping(ctx); gone != nil {
			return nil, gone
		}
	}
	return data, err
}

func (d disk) Delete(ctx context.Context, key string) error {
	if err := admit(ctx, key); err != nil {
		return err
	}
	err := os.Remove(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		err = d.Ping(ctx)
	}
	d.prune(key)
	return err
}

// prune removes the empty folders on the way to key.
func (d disk) prune(key string) {
	for dir := path.Dir(key); dir != "."; dir = path.Dir(dir) {
		if err := removeFolder(d.path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
}

func (d disk) Keys(ctx context.Context, prefix string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if err := d.Ping(ctx); err != nil {
			yield("", err)
			return
		}
		d.walk(ctx, "", prefix, yield)
	}
}

// walk yields the keys under dir, which is empty or ends in a slash, and
// reports whether to go on.
func (d disk) walk(ctx context.Context, dir, prefix string, yield func(string, error) bool) bool {
	entries, err := os.ReadDir(d.path(dir))
	if errors.Is(err, fs.ErrNotExist) { // pruned meanwhile
		return true
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		yield("", err)
		return false
	}
	for _, entry := range entries {
		key, more := dir+entry.Name(), true
		switch wanted := strings.HasPrefix(key, prefix); {
		case !validKey(key):
		case entry.IsDir() && (wanted || strings.HasPrefix(prefix, key+"/")):
			more = d.walk(ctx, key+"/", prefix, yield)
		case !entry.IsDir() && wanted:
			more = yield(key, nil)
		}
		if !more {
			return false
		}
	}
	return true
}

// Ping looks for the drafts' folder, which the mount point of an absent disk lacks.
func (d disk) Ping(ctx context.Context) error {
	if !exists(d.path(draftsName)) {
		return fmt.Errorf("the photo folder %s is gone; if it is on another disk, mount that", d.root)
	}
	return ctx.Err()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func markFull(err error) error {
	if isFull(err) {
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}
