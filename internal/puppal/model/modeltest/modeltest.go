// Package modeltest is a scripted OpenAI-compatible server on loopback.
//
// Left alone it sees a healthy pet, finds nothing in notes, and writes a valid voice
// and handbook in the language asked for. Its methods may be called at any time.
package modeltest

import (
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model"
	"satchel/internal/puppal/rules"
)

// The only model and key that the server accepts.
const (
	Name = "scripted-vision"
	Key  = "sk-scripted-0123456789"
)

// A Task is what a request asks for.
type Task string

// The tasks.
const (
	Photo    Task = "photo"
	Note     Task = "note"
	Voice    Task = "voice"
	Handbook Task = "handbook"
	Probe    Task = "probe" // of [model.Client.Test]
)

// A Request is one that the server got.
type Request struct {
	Task         Task
	Instructions string
	Data         string // the user's message
	Image        []byte
	Schema       bool // it asked for structured output
}

// Text returns all the words that the model was shown.
func (r Request) Text() string { return r.Instructions + "\n" + r.Data }

// A Server is a model that does as a test says.
type Server struct {
	http   *httptest.Server
	record bool

	mu       sync.Mutex
	requests []Request
	counts   map[Task]int
	see      func(jpeg []byte) rules.Observation
	next     []rules.Observation
	quotes   []rules.Quote
	answers  map[Task][]string
	trouble  trouble
}

// trouble is what is wrong with a server. The zero value is nothing.
type trouble struct {
	nonsense, noSchema bool
	status             int
	hang               chan struct{}
}

// New returns a server that lasts as long as a test, and remembers its requests.
func New(tb testing.TB) *Server {
	s := start(true)
	tb.Cleanup(s.Close)
	return s
}

// Start returns a server for a load run, which only counts its requests.
func Start() *Server { return start(false) }

func start(record bool) *Server {
	s := &Server{record: record, counts: map[Task]int{}, answers: map[Task][]string{}}
	s.See(Healthy())
	s.http = httptest.NewServer(s.routes())
	return s
}

// Close stops the server, which is then unreachable.
func (s *Server) Close() {
	s.Recover()
	s.http.Close()
}

// Model returns the settings that reach the server.
func (s *Server) Model() puppal.Model {
	return puppal.Model{URL: s.http.URL + "/v1", Name: Name, Key: Key}
}

// Client returns a new client of the server.
func (s *Server) Client() *model.Client { return model.New(model.Config{Model: s.Model()}) }

// Healthy returns what the server sees unless told otherwise.
func Healthy() rules.Observation {
	return rules.Observation{
		Posture: rules.Standing, Expression: rules.Happy, Environment: rules.Indoor, Signs: []rules.Code{},
		Quality: rules.Good, Confidence: 0.9, PetVisible: true,
	}
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// See sets what is in every photo. The zero observation is a photo without a pet.
func (s *Server) See(o rules.Observation) { s.SeeBy(func([]byte) rules.Observation { return o }) }

// SeeBy sets what is in a photo by its bytes. Calls to see may overlap.
func (s *Server) SeeBy(see func(jpeg []byte) rules.Observation) { s.locked(func() { s.see = see }) }

// SeeNext queues what is in the next photos, one each.
func (s *Server) SeeNext(queue ...rules.Observation) {
	s.locked(func() { s.next = append(s.next, queue...) })
}

// Read sets what the model claims to find in every note.
func (s *Server) Read(quotes ...rules.Quote) { s.locked(func() { s.quotes = quotes }) }

// Answer sets the model's very words for a task: each in turn, and the last from then
// on. None restores the default. [Monologue], [Prose] and [Sight] give the right forms.
func (s *Server) Answer(task Task, contents ...string) {
	s.locked(func() { s.answers[task] = contents })
}

// Nonsense makes every answer chatter, until [Server.Recover].
func (s *Server) Nonsense() { s.locked(func() { s.trouble.nonsense = true }) }

// Fail gives every request an HTTP status, until [Server.Recover].
func (s *Server) Fail(status int) { s.locked(func() { s.trouble.status = status }) }

// RejectSchemas refuses requests for structured output, until [Server.Recover].
func (s *Server) RejectSchemas() { s.locked(func() { s.trouble.noSchema = true }) }

// Hang holds every request, once counted, until its client gives up or [Server.Recover].
func (s *Server) Hang() {
	s.locked(func() {
		if s.trouble.hang == nil {
			s.trouble.hang = make(chan struct{})
		}
	})
}

// Recover ends all trouble, and answers the requests that were held.
func (s *Server) Recover() {
	s.locked(func() {
		if s.trouble.hang != nil {
			close(s.trouble.hang)
		}
		s.trouble = trouble{}
	})
}

// Requests returns those of some tasks, or of all, oldest first. Each retry is one.
func (s *Server) Requests(tasks ...Task) (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return slices.DeleteFunc(requests, func(r Request) bool { return len(tasks) > 0 && !slices.Contains(tasks, r.Task) })
}

// Count returns how many requests there have been for a task.
func (s *Server) Count(task Task) (n int) {
	s.locked(func() { n = s.counts[task] })
	return n
}
