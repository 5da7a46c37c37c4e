package worker

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"satchel/internal/tool"
)

// A Pool runs calls in workers. Close it when done.
type Pool struct {
	args      []string
	idleLimit time.Duration
	slots     *semaphore.Weighted // one for each running call
	memory    *semaphore.Weighted
	budget    int64

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a pool whose workers are this program run with args, which
// must lead to [Serve]. Calls queue once they have reserved budget bytes in all;
// one that needs more than that runs alone.
func NewPool(budget int64, args ...string) *Pool {
	return &Pool{
		args:      args,
		idleLimit: 30 * time.Second,
		slots:     semaphore.NewWeighted(int64(max(4, runtime.GOMAXPROCS(0)))),
		memory:    semaphore.NewWeighted(budget),
		budget:    budget,
	}
}

// Isolate returns a tool like t that runs in a worker.
func (p *Pool) Isolate(t *tool.Tool) *tool.Tool {
	isolated := *t
	isolated.Run = func(ctx context.Context, call tool.Call) tool.Result {
		result, err := p.run(ctx, order{Tool: t.Name, Args: call.Args, Dir: call.Dir, Spare: call.Spare})
		if err != nil {
			return tool.Refuse(err)
		}
		return result
	}
	return &isolated
}

func (p *Pool) run(ctx context.Context, call order) (tool.Result, error) {
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return tool.Result{}, err
	}
	defer p.slots.Release(1)
	worker, err := p.hire()
	if err != nil {
		return tool.Result{}, tool.Problemf("cannot start a worker process: %v", err).
			Fixf("reinstall satchel, then restart the program that uses it")
	}
	var held holdings
	defer func() { p.memory.Release(held.memory) }()
	result, err := p.supervise(ctx, worker, call, &held)
	if err != nil {
		worker.kill()
		removeAll(held.scratch)
		return tool.Result{}, err
	}
	p.rest(worker)
	return result, nil
}

// holdings are what a call has that must not outlive it.
type holdings struct {
	memory  int64
	scratch []string
}

// supervise follows one call to its result. It ignores errors in sending, which
// mean that the worker is dead, as its reports are about to show.
func (p *Pool) supervise(ctx context.Context, worker *process, call order, held *holdings) (tool.Result, error) {
	_ = worker.orders.Encode(call)
	for {
		select {
		case <-ctx.Done():
			return tool.Result{}, ctx.Err()
		case next, alive := <-worker.reports:
			switch {
			case !alive:
				return tool.Result{}, tool.Crashed(call.Tool, worker.lastWords())
			case next.Result != nil:
				return *next.Result, nil
			case next.Reserve != nil:
				share := min(*next.Reserve, p.budget)
				if err := p.memory.Acquire(ctx, share); err != nil {
					return tool.Result{}, err
				}
				held.memory += share
				_ = worker.orders.Encode(order{})
			default:
				held.scratch = append(held.scratch, next.Scratch)
			}
		}
	}
}

// hire returns the worker that worked last, which is the warmest, or a new one.
func (p *Pool) hire() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		worker := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		worker.expiry.Stop()
		if !worker.exited() {
			return worker, nil
		}
	}
	return start(p.args)
}

// rest keeps a worker for the next call, for a while.
func (p *Pool) rest(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, worker)
	worker.expiry = time.AfterFunc(p.idleLimit, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.Index(p.idle, worker); i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
			worker.kill()
		}
	})
}

// Close ends the idle workers. Call it after the last call has returned.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, worker := range p.idle {
		worker.expiry.Stop()
		worker.kill()
	}
	p.idle = nil
}
