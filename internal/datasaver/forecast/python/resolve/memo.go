package resolve

import "sync"

// A memo computes each key's value once, however many goroutines ask for it.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	call, ok := m.calls[key]
	if !ok {
		if m.calls == nil {
			m.calls = map[K]func() (V, error){}
		}
		call = sync.OnceValues(compute)
		m.calls[key] = call
	}
	m.mu.Unlock()
	return call()
}

// A group runs functions side by side. A panic in one resurfaces in wait,
// where whoever asked for the size can recover from it.
type group struct {
	running sync.WaitGroup
	first   sync.Once
	cause   any
}

func (g *group) run(work func()) {
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.first.Do(func() { g.cause = cause })
			}
		}()
		work()
	})
}

func (g *group) wait() {
	if g.running.Wait(); g.cause != nil {
		panic(g.cause)
	}
}
