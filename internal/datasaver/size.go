package datasaver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/units"
)

// deadline ends the wait for a size whose work goes on after its lookups have ended.
const deadline = 10 * time.Second

// sizeAll sizes the downloads side by side, and returns those that are real.
func sizeAll(ctx context.Context, session *lookup.Session, found []sighting) (items []Item) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	pending := make([]chan forecast.Size, len(found))
	for i, s := range found {
		pending[i] = make(chan forecast.Size, 1)
		go func() { pending[i] <- s.size(ctx, session) }()
	}
	charged := map[string]bool{}
	for i, s := range found {
		if size := await(ctx, pending[i]); !size.None {
			items = append(items, s.item(size, charged))
		}
	}
	return items
}

func await(ctx context.Context, pending chan forecast.Size) forecast.Size {
	select {
	case size := <-pending:
		return size
	case <-ctx.Done():
	}
	select {
	case size := <-pending: // it was ready too
		return size
	default:
		return unknown(fmt.Errorf("no answer within %v", deadline))
	}
}

func unknown(reason error) forecast.Size {
	return forecast.Size{Certainty: forecast.Unknown, Notes: []string{reason.Error()}, Failed: reason.Error() != frontend.MetadataOnly}
}

func (s sighting) size(ctx context.Context, session *lookup.Session) (size forecast.Size) {
	defer func() {
		if cause := recover(); cause != nil {
			size = unknown(fmt.Errorf("sizing it crashed: %v", cause))
		}
	}()
	if s.Size == nil {
		return unknown(errors.New(cmp.Or(s.Note, "its size cannot be known beforehand")))
	}
	if s.elsewhere != "" {
		session = session.Away()
	}
	size, err := s.Size(ctx, session)
	if err != nil {
		return unknown(err)
	}
	// A URL that is no download, or that is fetched anyway, does not depend on the disk.
	settled := s.Ecosystem == forecast.URL && (size.None || slices.ContainsFunc(size.Files, func(f forecast.File) bool { return f.Bytes > 0 }))
	if s.outdated && !settled && s.elsewhere == "" && size.Certainty != forecast.Unknown {
		size.Failed = size.Failed || !size.None // what looks installed may not be by then
		size.None, size.Certainty = false, forecast.AtLeast
		size.Notes = append(size.Notes, "the command first changes files that were read as they are now")
	}
	return size
}

// maxHeaviest is how many of an item's files are named.
const maxHeaviest = 5

// item reports a sized download, leaving out the files that are already charged.
func (s sighting) item(size forecast.Size, charged map[string]bool) Item {
	item := Item{
		Kind: s.Kind, Target: s.Target, Ecosystem: s.Ecosystem,
		Certainty: cmp.Or(size.Certainty, forecast.Unknown), Cheaper: cmp.Or(size.Cheaper, s.Cheaper),
	}
	var bytes int64
	for _, file := range size.Files {
		if key := s.elsewhere + "\x00" + file.ID; file.ID == "" || !charged[key] {
			charged[key], bytes = true, bytes+file.Bytes
			item.Heaviest = append(item.Heaviest, File{file.Name, file.Bytes})
		}
	}
	item.Files = len(item.Heaviest)
	slices.SortStableFunc(item.Heaviest, func(a, b File) int { return cmp.Compare(b.Bytes, a.Bytes) })
	item.Heaviest = item.Heaviest[:min(item.Files, maxHeaviest)]

	notes := slices.Clip(size.Notes)
	if repeated := len(size.Files) - item.Files; repeated > 0 {
		notes = append(notes, units.Count(repeated, "file")+" already counted for this command")
	}
	if s.repeats && item.Certainty != forecast.Unknown {
		item.Certainty, notes = forecast.AtLeast, append(notes, "it may run any number of times")
	}
	if s.elsewhere != "" {
		notes = append(notes, "downloaded by "+s.elsewhere+", so nothing on this machine was subtracted")
	}
	if item.Certainty == forecast.AtLeast && bytes == 0 { // which says nothing
		item.Certainty = forecast.Unknown
	}
	if item.Certainty != forecast.Unknown {
		item.Bytes = &bytes
	}
	item.Note, item.LowerBound = strings.Join(notes, "; "), item.Certainty == forecast.AtLeast
	item.oftenLarge = (item.LowerBound || item.Bytes == nil) && s.oftenLarge(size)
	return item
}

// The unsized clients and the file names that stand for a model, an image or a Python install.
var (
	largeKinds    = []string{"modelscope", "kaggle", "vagrant", "minikube", "kind", "pipenv", "pdm"}
	largeSuffixes = []string{".safetensors", ".gguf", ".ckpt", ".onnx", ".pth", ".iso", ".img", ".qcow2", ".vmdk", ".ova"}
)

// oftenLarge reports whether what is missing from a size may well be gigabytes.
func (s sighting) oftenLarge(size forecast.Size) bool {
	switch s.Ecosystem {
	case forecast.HuggingFace, forecast.Ollama, forecast.OCI, forecast.Conda:
		return true
	case forecast.Python:
		return size.Failed
	case forecast.URL, forecast.Git:
		return strings.Contains(s.Target, "huggingface.co/") || slices.ContainsFunc(strings.Fields(strings.ToLower(s.Target)), func(address string) bool {
			address, _, _ = strings.Cut(address, "?")
			return slices.Contains(largeSuffixes, path.Ext(address))
		})
	default:
		return slices.Contains(largeKinds, s.Kind)
	}
}
