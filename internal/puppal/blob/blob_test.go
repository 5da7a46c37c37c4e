package blob_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"

	"satchel/internal/puppal/blob"
	"satchel/internal/testenv/servers"
)

func open(tb testing.TB, location string) blob.Store {
	tb.Helper()
	store, err := blob.Open(tb.Context(), location)
	if err != nil {
		tb.Fatal(err)
	}
	return store
}

func put(tb testing.TB, store blob.Store, key string, data []byte) {
	tb.Helper()
	if err := store.Put(tb.Context(), key, data); err != nil {
		tb.Fatal(err)
	}
}

func wantKeys(t *testing.T, store blob.Store, prefix string, want ...string) {
	t.Helper()
	var got []string
	for key, err := range store.Keys(t.Context(), prefix) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, key)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the keys under %q are %q, want %q", prefix, got, want)
	}
}

func TestConformance(t *testing.T) {
	t.Parallel()
	for kind, locate := range map[string]func(testing.TB) string{"disk": testing.TB.TempDir, "s3": servers.S3} {
		for name, check := range map[string]func(*testing.T, blob.Store){
			"life of a key": lifeOfAKey, "prefixes": prefixes, "bad keys": badKeys, "cancelled": cancelled, "rivals": rivals,
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				check(t, open(t, locate(t)))
			})
		}
	}
}

func lifeOfAKey(t *testing.T, store blob.Store) {
	const key = "home/rex/ab/photo_1-a.jpg"
	for _, data := range [][]byte{bytes.Repeat([]byte("\xff\x00photo"), 1<<18), []byte("less"), {}} {
		put(t, store, key, data)
		if got, err := store.Get(t.Context(), key); err != nil || !bytes.Equal(got, data) {
			t.Errorf("got %d bytes and %v, want %d", len(got), err, len(data))
		}
	}
	if err := errors.Join(store.Delete(t.Context(), key), store.Delete(t.Context(), key), store.Ping(t.Context())); err != nil {
		t.Error(err)
	}
	if _, err := store.Get(t.Context(), key); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted key gives %v", err)
	}
	wantKeys(t, store, "")
}

func prefixes(t *testing.T, store blob.Store) {
	all := []string{"home/rex/ab/1.jpg", "home/rex/ac/2.jpg", "home/rexy/ab/3.jpg", "home2/tom/4.jpg", "top.jpg"}
	for _, key := range all {
		put(t, store, key, []byte(key))
	}
	for prefix, want := range map[string][]string{
		"": all, "home": all[:4], "home/": all[:3], "home/rex": all[:3], "home/rex/": all[:2], "home/rex/ab/1.jpg": all[:1], "none/": nil, "top.jpg/": nil,
	} {
		wantKeys(t, store, prefix, want...)
	}
	calls := 0
	if store.Keys(t.Context(), "")(func(string, error) bool { calls++; return false }); calls != 1 {
		t.Errorf("told to stop at the first key, it gave %d", calls)
	}
	for key, err := range store.Keys(t.Context(), "home/") {
		if err := errors.Join(err, store.Delete(t.Context(), key)); err != nil {
			t.Error(err)
		}
	}
	wantKeys(t, store, "", all[3:]...)
}

func badKeys(t *testing.T, store blob.Store) {
	for _, key := range []string{"", "/a", "a/", "a//b", "../a", "a/../b", `a\b`, ".drafts/a", "c:a", "a b", "a?b", "a\x00b", "豆"} {
		_, readErr := store.Get(t.Context(), key)
		for _, err := range []error{readErr, store.Put(t.Context(), key, nil), store.Delete(t.Context(), key)} {
			if !strings.Contains(fmt.Sprint(err), "not a photo's key") {
				t.Errorf("%q gives %v", key, err)
			}
		}
	}
}

func cancelled(t *testing.T, store blob.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var listErr error
	for _, err := range store.Keys(ctx, "") {
		listErr = err
	}
	_, readErr := store.Get(ctx, "a")
	for i, err := range []error{listErr, readErr, store.Put(ctx, "a", nil), store.Delete(ctx, "a"), store.Ping(ctx)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d gives %v", i, err)
		}
	}
	wantKeys(t, store, "")
}

// rivals replace one key, and fill and empty one folder.
func rivals(t *testing.T, store blob.Store) {
	var all sync.WaitGroup
	for rival := range 4 {
		all.Go(func() {
			own, data := fmt.Sprint("home/tom/ab/", rival), bytes.Repeat([]byte{byte(rival)}, 50_000)
			for range 10 {
				err := errors.Join(store.Put(t.Context(), own, nil), store.Delete(t.Context(), own), store.Put(t.Context(), "shared", data))
				got, readErr := store.Get(t.Context(), "shared")
				if err != nil || readErr != nil || len(got) != len(data) || bytes.Count(got, got[:1]) != len(data) {
					t.Errorf("read %d bytes, not all of one writer: %v, %v", len(got), err, readErr)
				}
			}
		})
	}
	all.Wait()
	wantKeys(t, store, "", "shared")
}

// BenchmarkPut stores phone-sized photos, each in a folder of its own.
func BenchmarkPut(b *testing.B) {
	for kind, locate := range map[string]func(testing.TB) string{"disk": testing.TB.TempDir, "s3": servers.S3} {
		b.Run(kind, func(b *testing.B) {
			store, data := open(b, locate(b)), make([]byte, 300_000)
			for i := 0; b.Loop(); i++ {
				put(b, store, fmt.Sprintf("home/rex/%d/photo.jpg", i), data)
			}
		})
	}
}
