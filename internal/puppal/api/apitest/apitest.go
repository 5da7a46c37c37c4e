// Package apitest serves the API and the webhooks of a test's world on loopback,
// and checks every answer against the OpenAPI document.
package apitest

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/webhook"
)

// Secret is the webhooks'.
const Secret = "test-webhook-secret"

// A Server is a world's ways in. A copy with another token is another caller.
type Server struct {
	*skillstest.World
	*httptest.Server
	// Token is sent to the API and the webhooks alike. It is the home household's.
	Token string
	tb    testing.TB
	spec  *spec
}

// New serves a world. workerURL may be empty.
func New(tb testing.TB, w *skillstest.World, workerURL string) Server {
	tb.Helper()
	mux := http.NewServeMux()
	mux.Handle("/api/", api.New(api.Config{Service: w.Service, Accounts: w.Accounts}))
	mux.Handle("/webhooks/", webhook.New(webhook.Config{Service: w.Service, Accounts: w.Accounts, Secret: Secret, WorkerURL: workerURL}))
	s := Server{World: w, tb: tb, spec: readSpec(tb, mux)}
	s.Server = httptest.NewServer(s.spec.checking(tb, mux))
	tb.Cleanup(s.Close)
	return s.As(puppal.HomeID)
}

// As returns the server with a token of a household, which it adds if need be.
func (s Server) As(household string) Server {
	s.tb.Helper()
	skillstest.Must(s.AddHousehold(s.tb.Context(), puppal.Household{ID: household}))(s.tb)
	s.Token = skillstest.Must(s.Accounts.IssueAPIToken(s.tb.Context(), household, "test"))(s.tb)
	return s
}

// WorkAtOnce has each task done in the background as it is queued, once, instead of by Work.
func (s Server) WorkAtOnce() {
	q := &eagerQueue{s: s}
	s.Store.Queue = q
	s.tb.Cleanup(q.running.Wait)
}

type eagerQueue struct {
	s       Server
	running sync.WaitGroup
}

func (q *eagerQueue) Enqueue(_ context.Context, _ *sql.Tx, tasks []puppal.Task) error {
	for _, task := range tasks {
		q.running.Go(func() {
			ctx := q.s.tb.Context()
			// A change of the household waits for the one that queued the task.
			if q.s.Store.Update(ctx, task.Household, func(*store.Tx) error { return nil }) == nil {
				_ = q.s.Do(ctx, task, false) // the record shows a failure
			}
		})
	}
	return nil
}

// Call sends a request such as "GET /api/v1/pets". A body that is neither text nor a
// reader is sent as JSON. headers are names and values in turn.
func (s Server) Call(request string, body any, headers ...string) Answer {
	s.tb.Helper()
	reader, ok := body.(io.Reader)
	if text, isText := body.(string); isText {
		reader = strings.NewReader(text)
	} else if !ok && body != nil {
		reader = bytes.NewReader(skillstest.Must(json.Marshal(body))(s.tb))
	}
	method, path, _ := strings.Cut(request, " ")
	req := skillstest.Must(http.NewRequestWithContext(s.tb.Context(), method, s.URL+path, reader))(s.tb)
	req.Header.Set("Authorization", "Bearer "+s.Token)
	req.Header.Set(webhook.Header, s.Token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp := skillstest.Must(s.Client().Do(req))(s.tb)
	defer resp.Body.Close()
	return Answer{s.tb, request, resp.StatusCode, skillstest.Must(io.ReadAll(resp.Body))(s.tb)}
}

// OK is [Server.Call] for a request that must get status 200.
func (s Server) OK(request string, body any, headers ...string) Answer {
	s.tb.Helper()
	return s.Call(request, body, headers...).Is(http.StatusOK)
}

// An Answer is some JSON to be checked.
type Answer struct {
	TB     testing.TB
	To     string
	Status int
	Body   []byte
}

// Is ends the test unless the answer has a status.
func (a Answer) Is(status int) Answer {
	a.TB.Helper()
	if a.Status != status {
		a.TB.Fatalf("%s: status %d, want %d: %s", a.To, a.Status, status, a.Body)
	}
	return a
}

// Get returns what is at a path such as "pets.0.name", as text. "#" is a length.
func (a Answer) Get(path string) string {
	var value any
	_ = json.Unmarshal(a.Body, &value) // what is not JSON has nothing anywhere
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		member, found := object[step]
		switch i, err := strconv.Atoi(step); {
		case found:
			value = member
		case step == "#":
			value = len(list) + len(object)
		case err == nil && i < len(list):
			value = list[i]
		default:
			return "absent"
		}
	}
	if value == nil {
		return "null"
	}
	return fmt.Sprint(value)
}

// Has checks paths and values, given in turn. A value that starts with ~ need only be contained.
func (a Answer) Has(pairs ...string) Answer {
	a.TB.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got, want := a.Get(pairs[i]), pairs[i+1]
		if part, loosely := strings.CutPrefix(want, "~"); got != want && (!loosely || !strings.Contains(got, part)) {
			a.TB.Errorf("%s: %s is %q, want %q, in %.1500s", a.To, pairs[i], got, want, a.Body)
		}
	}
	return a
}

// Lacks checks that some texts are nowhere in the answer.
func (a Answer) Lacks(texts ...string) Answer {
	a.TB.Helper()
	for _, text := range texts {
		if bytes.Contains(a.Body, []byte(text)) {
			a.TB.Errorf("%s: %q is in %.1500s", a.To, text, a.Body)
		}
	}
	return a
}
