package photo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"satchel/internal/tool"
	"satchel/internal/worker"
)

const (
	// memoryBudget is shared by the photos in work; one that needs more runs alone.
	memoryBudget = 256 << 20
	// timeLimit is for one photo, once its turn has come.
	timeLimit  = 3 * time.Minute
	trayPrefix = "puppal-photo-"
)

// Prints are JPEGs in sRGB, upright in their pixels, with no metadata.
type Prints struct {
	Photo, Thumb  []byte
	Width, Height int // of Photo
}

// A Developer makes prints in worker processes. It is safe for concurrent use.
type Developer struct {
	workers *worker.Pool
	develop *tool.Tool
	turns   chan struct{} // holds one value for each photo in work
}

// NewDeveloper returns a developer whose workers are this program run with
// workerArgs, which must lead to [ServeWorker]. It starts none until one is needed.
func NewDeveloper(workerArgs ...string) *Developer {
	removeStaleTrays()
	workers := worker.NewPool(memoryBudget, workerArgs...)
	return &Developer{workers: workers, develop: workers.Isolate(developTool()), turns: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Close ends the workers. Call it after the last Develop has returned.
func (d *Developer) Close() { d.workers.Close() }

// Develop returns the prints of a picture, or of an animation's first frame,
// with any transparency laid on white. Unless the error is a [*BadError], it is
// worth trying again.
func (d *Developer) Develop(ctx context.Context, data []byte) (Prints, error) {
	if _, bad := open(data); bad != nil {
		return Prints{}, bad
	}
	select {
	case d.turns <- struct{}{}:
		defer func() { <-d.turns }()
	case <-ctx.Done():
		return Prints{}, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	prints, err := d.send(ctx, data)
	if _, bad := errors.AsType[*BadError](err); err != nil && !bad {
		err = fmt.Errorf("developing the photo: %w", err)
	}
	return prints, err
}

// send passes the bytes in a tray: a private file to which the worker appends
// the prints. As JSON they would cost more than the decoding.
func (d *Developer) send(ctx context.Context, data []byte) (Prints, error) {
	tray, err := os.CreateTemp("", trayPrefix)
	if err != nil {
		return Prints{}, err
	}
	defer os.Remove(tray.Name())
	defer tray.Close()
	if _, err := tray.Write(data); err != nil {
		return Prints{}, err
	}
	args := tool.Args{}
	tool.Set(args, "tray", tray.Name())
	result := d.develop.Run(ctx, tool.Call{Args: args})
	var answer struct {
		receipt
		Problem string `json:"error"`
	}
	switch err := json.Unmarshal(result.JSON, &answer); {
	case err != nil:
		return Prints{}, err
	case result.Refused && ctx.Err() != nil:
		return Prints{}, ctx.Err()
	case result.Refused:
		return Prints{}, errors.New(answer.Problem)
	case answer.Bad != nil:
		return Prints{}, answer.Bad
	}
	both, split := make([]byte, answer.PhotoBytes+answer.ThumbBytes), answer.PhotoBytes
	if _, err := tray.ReadAt(both, int64(len(data))); err != nil {
		return Prints{}, err
	}
	return Prints{Photo: both[:split:split], Thumb: both[split:], Width: answer.Width, Height: answer.Height}, nil
}

// removeStaleTrays cleans up after a service that was killed together with its workers.
func removeStaleTrays() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), trayPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()) > timeLimit {
			_ = os.Remove(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}
