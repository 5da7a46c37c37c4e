package backup_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/backup"
	bt "satchel/internal/puppal/backup/backuptest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

// BenchmarkBackup reports the time and the memory for 30,000 small photos.
func BenchmarkBackup(b *testing.B) {
	const photos = 30_000
	folder := b.TempDir()
	s := bt.Fill(b, skillstest.On(b, filepath.Join(b.TempDir(), "puppal.db"), folder))
	c := skillstest.Must(s.Home(puppal.HomeID).CheckIn(b.Context(), s.Walk.ID))(b)
	data := map[puppal.Size][]byte{}
	for size := range c.Photo.Files() {
		data[size] = skillstest.Must(s.Photos.Get(b.Context(), key(size, c)))(b)
	}
	bt.Check(b, s.Store.Update(b.Context(), puppal.HomeID, func(tx *store.Tx) error {
		for range photos {
			c.ID = secret.ID()
			c.Key, c.Photo.Upload = "", secret.Digest(c.ID)
			for size := range data {
				path := filepath.Join(folder, key(size, c))
				bt.Check(b, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data[size], 0o600)))
			}
			bt.Check(b, tx.PutCheckIn(b.Context(), c))
		}
		return nil
	}))
	heap := &heapWatcher{}
	for b.Loop() {
		_, _, err := backup.Write(b.Context(), s.Service, heap, backup.Options{Scratch: b.TempDir()})
		bt.Check(b, err)
	}
	b.ReportMetric(float64(heap.peak)/1e6, "peak-heap-MB")
}

// A heapWatcher discards a backup, and looks at the heap as it goes.
type heapWatcher struct{ writes, peak uint64 }

func (h *heapWatcher) Write(p []byte) (int, error) {
	if h.writes++; h.writes%500 == 0 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		h.peak = max(h.peak, stats.HeapInuse)
	}
	return len(p), nil
}
