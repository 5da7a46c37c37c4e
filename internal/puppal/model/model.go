// Package model asks an OpenAI-compatible endpoint for labels and prose, and
// believes no answer until code has checked it.
//
// Every error is a [*puppal.Error] in our own words, fit to show to an owner, unless
// the caller cancelled. Its kind is Invalid if a setting has to change, TooMany if
// the fault may pass, and Conflict if the model's answers were no good.
//
// It uses net/http rather than openai-go. One request type is all that it sends, and
// the work is in what that library leaves to its caller: servers that reject a
// parameter, errors inside a 200, a cap on the body, and JSON buried in chatter.
// The library would add its whole generated API to the program and to every build,
// and would read OPENAI_* variables, which could send one household's key to another's server.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"satchel/internal/puppal"
)

// MaxTimeout is the longest that one call takes, its retries included.
const MaxTimeout = 3 * time.Minute

// These retries are the quick ones. The job queue does the patient ones.
const (
	faultRetries = 2
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second // a server that asks for more is left to the queue
)

// A Config says how to reach a model.
type Config struct {
	puppal.Model
	Timeout   time.Duration     // zero, or anything longer, means [MaxTimeout]
	Transport http.RoundTripper // nil means the default
}

// A Client asks one model. It is safe for concurrent use.
type Client struct {
	model   puppal.Model
	timeout time.Duration
	http    http.Client
	dialect atomic.Uint32 // the latest that the server accepted
}

// New returns a client. A bad setting shows when it is used.
func New(config Config) *Client {
	key := strings.TrimPrefix(strings.TrimSpace(config.Key), "Bearer ")
	return &Client{
		model:   puppal.Model{URL: config.URL, Name: strings.TrimSpace(config.Name), Key: strings.TrimSpace(key)},
		timeout: min(cmp.Or(config.Timeout, MaxTimeout), MaxTimeout),
		http: http.Client{
			Transport: config.Transport,
			// The photo and the key go to the address that was set, and nowhere else.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// Name returns the model's name.
func (c *Client) Name() string { return c.model.Name }

// A Question asks for one JSON object.
type Question struct {
	Name         string // of the schema
	Instructions string // ours alone: whatever a person typed goes in Data
	Data         any    // sent as JSON
	JPEG         []byte
	Schema       Schema
	Temperature  float64
}

// Ask returns the first answer that check accepts, as check left it. After one that
// it rejects, the model is told the error and has one more try.
func Ask[T any](ctx context.Context, c *Client, q Question, check func(*T) error) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var none T
	for range 2 {
		content, err := c.complete(ctx, q)
		if err != nil {
			return none, err
		}
		var answer T
		if err = q.Schema.decode(content, &answer); err == nil {
			err = check(&answer)
		}
		if err == nil {
			return answer, nil
		}
		q.Instructions += "\n\nYour last answer was rejected: " + err.Error() + ". Write a new one."
	}
	return none, errNonsense
}

// complete returns what the model says, after any passing faults and in whichever
// dialect the server accepts.
func (c *Client) complete(ctx context.Context, q Question) (string, error) {
	messages, err := q.messages()
	if err != nil {
		return "", err
	}
	dialect, retries := dialect(c.dialect.Load()), 0
	for {
		body, err := json.Marshal(dialect.request(c.model.Name, q, messages))
		if err != nil {
			return "", err
		}
		content, failed := c.post(ctx, body)
		if failed == nil {
			c.dialect.Store(uint32(dialect))
			return content, nil
		}
		pause := max(firstPause<<(2*retries), failed.retryAfter)
		switch plainer := dialect.after(failed); {
		case plainer != dialect:
			dialect, pause = plainer, 0
		case failed.refusal.Kind == puppal.TooMany && retries < faultRetries && pause <= longestPause:
			retries++
		case ctx.Err() == nil:
			return "", failed.refusal
		}
		if err := wait(ctx, pause); err != nil {
			return "", err
		}
	}
}

func wait(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errSlow
	}
	return ctx.Err()
}
