package meter

import (
	"sync"
	"time"

	"satchel/internal/datasaver/meter/flow"
)

const (
	// Surveys start late, to spare quick calls, and slow down to surveyEvery.
	firstSurvey = 10 * time.Millisecond
	surveyEvery = 100 * time.Millisecond
	// countEvery is often enough to see each wrap of a 32-bit counter.
	countEvery = time.Second
	// negligible bytes are not worth a survey at the end of a span.
	negligible = 2048
)

// A Meter divides traffic among spans, and charges no byte twice. It does
// nothing while no span is running. It and its spans are safe for concurrent use.
type Meter struct {
	read   func() (Snapshot, error)
	watch  func() (flow.Watcher, error)
	closed chan struct{}

	mu      sync.Mutex
	book    book
	watcher flow.Watcher // nil where there are only counters
	last    Snapshot
	timer   *time.Timer // nil while no span is running
	delay   time.Duration
	// unexplained grows by the bytes on the uplinks that no known connection moved.
	unexplained, atSurvey int64
}

// New returns a meter for the agent whose process id is host, normally
// [os.Getppid]. This process and its children are never charged to a span.
func New(host int) *Meter {
	watch := func() (flow.Watcher, error) { return flow.Watch(host) }
	return &Meter{read: Read, watch: watch, closed: make(chan struct{})}
}

// Close releases the meter and makes every [Span.Follow] return. Spans can
// still be ended, and give what they were charged with until now.
func (m *Meter) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.isClosed() {
		m.look(surveyed)
		close(m.closed)
		m.adjust()
		m.dropWatcher()
	}
}

func (m *Meter) isClosed() bool {
	select {
	case <-m.closed:
		return true
	default:
		return false
	}
}

// Lookup announces traffic of this process that is counted elsewhere. Call
// done with its exact size, to have it taken off the spans that ran meanwhile.
func (m *Meter) Lookup() (done func(Traffic)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.look(glanced)
	m.book.lookups++
	var once sync.Once
	return func(exact Traffic) {
		once.Do(func() {
			m.mu.Lock()
			defer m.mu.Unlock()
			if exact.Total() > 0 {
				m.look(surveyed)
			}
			m.book.refund(exact)
		})
	}
}

// adjust starts or stops the measuring, to match the spans that are running.
func (m *Meter) adjust() {
	switch wanted := len(m.book.running()) > 0 && !m.isClosed(); {
	case wanted && m.timer == nil:
		m.start()
	case !wanted && m.timer != nil:
		m.timer.Stop()
		m.timer = nil
		if m.watcher != nil && m.watcher.Stop() != nil {
			m.dropWatcher()
		}
	}
}

func (m *Meter) start() {
	m.book.spare = Traffic{}
	m.last, _ = m.read() // if it fails, the next snapshot is the first
	if m.watcher == nil {
		m.watcher, _ = m.watch()
	}
	if m.watcher != nil && m.watcher.Start() != nil {
		m.dropWatcher()
	}
	m.delay = firstSurvey
	if m.watcher == nil {
		m.delay = countEvery
	}
	m.timer = time.AfterFunc(m.delay, m.tick)
}

func (m *Meter) dropWatcher() {
	if m.watcher != nil {
		m.watcher.Close()
		m.watcher = nil
	}
}

func (m *Meter) tick() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer == nil {
		return
	}
	m.look(surveyed)
	if m.delay = min(2*m.delay, surveyEvery); m.watcher == nil {
		m.delay = countEvery
	}
	m.timer.Reset(m.delay)
}

// look charges the running spans with what has happened since the last look.
func (m *Meter) look(depth sight) {
	if m.timer == nil {
		return
	}
	iv := m.connections(depth)
	now, err := m.read() // second, so that the counters include what the connections moved
	if err == nil && m.last.Version != 0 {
		iv.uplinks = now.Since(m.last)
	} else if m.watcher == nil {
		m.last = now
		return
	}
	if err == nil {
		m.last = now
	}
	m.book.charge(iv)

	rest := iv.uplinks
	for _, f := range iv.flows {
		rest.take(Traffic{f.Received, f.Sent})
	}
	if m.unexplained += rest.Total(); iv.sight != glanced {
		m.atSurvey = m.unexplained
	}
}

func (m *Meter) connections(depth sight) interval {
	if m.watcher == nil {
		return interval{sight: blind}
	}
	observe := m.watcher.Glance
	if depth == surveyed {
		observe = m.watcher.Survey
	}
	report, err := observe()
	if err != nil {
		m.dropWatcher()
	}
	if err != nil || report.Lost {
		depth = blind
	}
	return interval{flows: report.Flows, sight: depth}
}
