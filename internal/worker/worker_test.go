package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/testenv"
	"satchel/internal/tool"
)

// The test program doubles as the worker.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		Serve(os.Stdin, os.Stdout, []*tool.Tool{chore})
		return
	}
	m.Run()
}

type choreArgs struct {
	Memory  int       `arg:"memory"`
	Scratch tool.Path `arg:"scratch"`
	Then    string    `arg:"then"`
}

type choreResult struct {
	PID int `json:"pid"`
	tool.Notes
}

// chore holds a scratch file, which must not be there already, and then ends as told.
var chore = tool.New(tool.Spec{Name: "chore"}, func(ctx context.Context, call tool.Call, args choreArgs) (*choreResult, error) {
	if err := call.Supervisor.Reserve(ctx, int64(args.Memory)); err != nil {
		return nil, err
	}
	call.Supervisor.Scratch(string(args.Scratch))
	if err := os.Mkdir(string(args.Scratch), 0o700); err != nil {
		return nil, err
	}
	switch args.Then {
	case "crash":
		go panic("the codec fell over")
		fallthrough
	case "hang":
		time.Sleep(time.Minute)
	case "linger":
		time.Sleep(30 * time.Millisecond)
	}
	return &choreResult{PID: os.Getpid()}, os.Remove(string(args.Scratch))
})

func choreCall(dir, then string, memory int) tool.Call {
	args, _ := tool.ParseArgs(fmt.Appendf(nil, `{"scratch":"scratch","then":%q,"memory":%d}`, then, memory))
	return tool.Call{Args: args, Dir: dir}
}

func newPool(t *testing.T) (*Pool, *tool.Tool) {
	pool := NewPool(100, "worker")
	t.Cleanup(pool.Close)
	return pool, pool.Isolate(chore)
}

func pidOf(t *testing.T, result tool.Result) int {
	t.Helper()
	var got choreResult
	if err := errors.Join(result.Err(), json.Unmarshal(result.JSON, &got)); err != nil {
		t.Fatal(err)
	}
	return got.PID
}

func TestAWorkerIsReusedUntilItHasBeenIdle(t *testing.T) {
	pool, isolated := newPool(t)
	call := choreCall(t.TempDir(), "", 1)
	first := pidOf(t, isolated.Run(t.Context(), call))
	pool.idleLimit = time.Millisecond
	if second := pidOf(t, isolated.Run(t.Context(), call)); first == os.Getpid() || second != first {
		t.Fatalf("ran in processes %d and %d, from %d", first, second, os.Getpid())
	}
	testenv.Eventually(t, "the idle worker ends", func() bool {
		pool.mu.Lock()
		defer pool.mu.Unlock()
		return len(pool.idle) == 0
	})
	if third := pidOf(t, isolated.Run(t.Context(), call)); third == first {
		t.Error("the idle worker was used again")
	}
}

func TestACrashCostsOneRefusal(t *testing.T) {
	_, isolated := newPool(t)
	dir := t.TempDir()
	err := isolated.Run(t.Context(), choreCall(dir, "crash", 100)).Err()
	if err == nil || !strings.Contains(err.Error(), "chore crashed: panic: the codec fell over") {
		t.Errorf("got %v", err)
	}
	testenv.WantFiles(t, dir)
	pidOf(t, isolated.Run(t.Context(), choreCall(dir, "", 100)))
}

func TestCancellingEndsTheCallAndCleansUp(t *testing.T) {
	_, isolated := newPool(t)
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- isolated.Run(ctx, choreCall(dir, "hang", 100)).Err() }()
	testenv.Eventually(t, "the call starts", func() bool { return testenv.Exists(filepath.Join(dir, "scratch")) })
	cancel()
	if err := <-done; err == nil || !strings.Contains(err.Error(), "cancelled") {
		t.Errorf("got %v", err)
	}
	testenv.WantFiles(t, dir)
}

// The calls share one scratch name, so any two that overlap fail.
func TestCallsQueuePastTheBudget(t *testing.T) {
	_, isolated := newPool(t)
	dir := t.TempDir()
	var calls sync.WaitGroup
	for _, memory := range []int{60, 60, 500, 60, 100, 60} {
		calls.Go(func() {
			if err := isolated.Run(t.Context(), choreCall(dir, "linger", memory)).Err(); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
}

func TestCallsWithinTheBudgetOverlap(t *testing.T) {
	_, isolated := newPool(t)
	dir := t.TempDir()
	var slow sync.WaitGroup
	t.Cleanup(slow.Wait)
	slow.Go(func() { isolated.Run(t.Context(), choreCall(dir, "hang", 50)) })
	testenv.Eventually(t, "the call starts", func() bool { return testenv.Exists(filepath.Join(dir, "scratch")) })
	pidOf(t, isolated.Run(t.Context(), choreCall(t.TempDir(), "", 50)))
	testenv.WantFiles(t, dir, "scratch")
}

func TestAnOrphanedWorkerCleansUp(t *testing.T) {
	dir := t.TempDir()
	in, pool := io.Pipe()
	done := make(chan struct{})
	go func() { Serve(in, io.Discard, []*tool.Tool{chore}); close(done) }()
	orders := json.NewEncoder(pool)
	if err := errors.Join(orders.Encode(order{Tool: "chore", Args: choreCall(dir, "hang", 1).Args, Dir: dir}), orders.Encode(order{})); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the call starts", func() bool { return testenv.Exists(filepath.Join(dir, "scratch")) })
	pool.Close()
	<-done
	testenv.WantFiles(t, dir)
}
