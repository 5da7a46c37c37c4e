// Package blob keeps photos, in a folder or in an S3 bucket.
//
// A key is names joined by slashes, such as "household/pet/ab/name.jpg". A name
// has ASCII letters, digits, '.', '-' and '_', and does not start with a dot.
// Some disks ignore case, so keys must differ in more than that.
package blob

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// ErrFull means that there is no room for a blob. Nothing of it was kept.
var ErrFull = errors.New("the photo store is full")

// A Store maps keys to bytes. It is safe for concurrent use, by any number of processes.
type Store interface {
	// Put stores data whole or not at all, replacing what the key had.
	// Once it returns nil, the data survives a power cut.
	Put(ctx context.Context, key string, data []byte) error
	// Get fails with an error that matches [io/fs.ErrNotExist] only if the store
	// is there and the key is not.
	Get(ctx context.Context, key string) ([]byte, error)
	// Delete succeeds if the key is missing.
	Delete(ctx context.Context, key string) error
	// Keys yields, in no promised order, the keys that start with prefix, and
	// stops after an error. Keys may be deleted meanwhile.
	Keys(ctx context.Context, prefix string) iter.Seq2[string, error]
	// Ping reports whether the store can be reached.
	Ping(ctx context.Context) error
}

// Open returns the store at a location: a folder, which is made if need be, or
//
//	s3://bucket/prefix?endpoint=https://host:port&region=name
//
// where only the bucket is required, and must exist.
func Open(ctx context.Context, location string) (Store, error) {
	location = strings.TrimSpace(location)
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case location == "":
		return nil, errors.New("no place for photos was given; name a folder or s3://bucket/prefix")
	case !isURL:
		return openDisk(location)
	case strings.EqualFold(scheme, "s3"):
		return openBucket(ctx, location)
	default:
		return nil, fmt.Errorf("photos cannot be kept at a %s:// address; name a folder or s3://bucket/prefix", scheme)
	}
}

// admit is the first step of whatever takes a key.
func admit(ctx context.Context, key string) error {
	if !validKey(key) {
		return fmt.Errorf("%q is not a photo's key", key)
	}
	return ctx.Err()
}

func validKey(key string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"
	for name := range strings.SplitSeq(key, "/") {
		if name == "" || name[0] == '.' || strings.Trim(name, allowed) != "" {
			return false
		}
	}
	return true
}
