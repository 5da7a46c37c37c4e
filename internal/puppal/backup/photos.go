package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive/parcel"
	"satchel/internal/puppal/blob"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// A shot is a check-in that has a photo.
type shot = store.Owned[puppal.CheckIn]

// eachPhoto does something for every photo of a database, several at a time, since S3 is far away.
func eachPhoto(ctx context.Context, s *store.Store, do func(context.Context, shot) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for shot, err := range s.WithPhotos(ctx) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return cmp.Or(group.Wait(), err)
		}
		group.Go(func() error { return do(ctx, shot) })
	}
	return group.Wait()
}

// A Problem is what is wrong with a file.
type Problem string

// The problems.
const (
	Missing    Problem = "missing"
	Damaged    Problem = "damaged"
	Unreadable Problem = "unreadable" // the store gave an error
)

// A file is one of a photo's.
type file struct {
	size        puppal.Size
	key, digest string
	data        []byte
	problem     Problem
}

func filesOf(s shot) (files []file) {
	digests := s.Record.Photo.Files()
	for _, size := range slices.Sorted(maps.Keys(digests)) {
		files = append(files, file{size: size, key: size.Key(s.Household, s.Record.ID), digest: digests[size]})
	}
	return files
}

// read fills in what a store has of the file. It fails only if the whole store does.
func (f *file) read(ctx context.Context, photos blob.Store) (err error) {
	f.data, err = photos.Get(ctx, f.key)
	switch f.problem = ""; {
	case errors.Is(err, fs.ErrNotExist):
		f.data, f.problem = nil, Missing
	case err != nil:
		f.data, f.problem = nil, Unreadable
		return cmp.Or(ctx.Err(), photos.Ping(ctx))
	case secret.Digest(f.data) != f.digest:
		f.problem = Damaged
	}
	return nil
}

// put stores data as the file, and makes sure that it reads back.
func (f file) put(ctx context.Context, photos blob.Store, data []byte) error {
	if err := photos.Put(ctx, f.key, data); err != nil {
		return err
	}
	back, err := photos.Get(ctx, f.key)
	if err == nil && !slices.Equal(back, data) {
		err = fmt.Errorf("the photo store did not keep %s as it was written", f.key)
	}
	return err
}

// look reads a photo's files from a running service, and returns the photo that
// they belong to: it may have been developed since, or be nil because it was deleted.
// A record always changes before its files go, so a second look at it tells.
func look(ctx context.Context, svc *skills.Service, s shot) (*puppal.Photo, []file, error) {
	for {
		files := filesOf(s)
		for i := range files {
			if err := files[i].read(ctx, svc.Photos); err != nil {
				return nil, nil, err
			}
		}
		if !slices.ContainsFunc(files, func(f file) bool { return f.problem != "" }) {
			return s.Record.Photo, files, nil
		}
		now, err := svc.Home(s.Household).CheckIn(ctx, s.Record.ID)
		switch {
		case isMissing(err):
			return nil, nil, nil
		case err != nil:
			return nil, nil, err
		case *now.Photo == *s.Record.Photo:
			return now.Photo, files, nil
		}
		s.Record = now
	}
}

// A Fault is a photo's file that is not as its record says.
type Fault struct {
	Household string      `json:"household"`
	Pet       string      `json:"pet"` // its name
	Date      rules.Date  `json:"date"`
	Key       string      `json:"key"`
	Size      puppal.Size `json:"size"`
	Problem   Problem     `json:"problem"`
	// Repaired says that a spare took its place.
	Repaired bool `json:"-"`
}

func (f Fault) String() string {
	what := map[puppal.Size]string{puppal.FullSize: "photo", puppal.ThumbSize: "thumbnail", puppal.UploadSize: "upload"}[f.Size]
	return fmt.Sprintf("%s, %s: the %s is %s (%s)", f.Pet, f.Date, what, f.Problem, f.Key)
}

// faults collects them from several goroutines.
type faults struct {
	mu   sync.Mutex
	list []Fault
}

func (all *faults) add(ctx context.Context, records *store.Store, s shot, f file, repaired bool) {
	pet, _ := records.In(s.Household).Pet(ctx, s.Record.PetID) // its ID will do for a name
	all.mu.Lock()
	defer all.mu.Unlock()
	all.list = append(all.list, Fault{s.Household, cmp.Or(pet.Name, s.Record.PetID), s.Record.Date, f.key, f.size, f.problem, repaired})
}

func (all *faults) sorted() []Fault {
	slices.SortFunc(all.list, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Household, b.Household), cmp.Compare(a.Pet, b.Pet), cmp.Compare(a.Date, b.Date), cmp.Compare(a.Key, b.Key))
	})
	return all.list
}

// Spares are the photos of a backup, as a source of sound copies. The rest of it may be damaged.
type Spares struct {
	Manifest Manifest
	file     *os.File
	in       *parcel.Reader
}

// OpenSpares opens a backup without checking it.
func OpenSpares(path string) (*Spares, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Spares{file: file}
	info, err := file.Stat()
	if err == nil {
		s.in, err = parcel.Open(file, info.Size(), Format, &s.Manifest)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// Close closes the backup.
func (s *Spares) Close() error { return s.file.Close() }

// find returns a sound copy of a file, or nil. An import gives photos new names, so any will do.
func (s *Spares) find(f file) []byte {
	if s == nil {
		return nil
	}
	name := photosFolder + f.key
	if s.in.Sum(name) != f.digest {
		name = s.in.Find(f.digest)
	}
	data, _ := s.in.Read(name, photo.MaxBytes) // a damaged spare is none
	return data
}
