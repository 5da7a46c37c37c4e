package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"satchel/internal/tool"
)

// DefaultURL is where "puppal serve" listens unless it is told otherwise.
const DefaultURL = "http://127.0.0.1:8741"

const (
	requestTimeout = 3 * time.Minute // above the longest that the service waits for a model
	maxAnswerBytes = 16 << 20
	tokenFix       = "make an API token in PupPal's settings or with `puppal token create`, set it as PUPPAL_TOKEN, and restart the agent"
)

// A Client calls a running service's API. Its errors are each a [*tool.Refusal].
type Client struct {
	URL   string // [DefaultURL] if empty
	Token string
}

// Check reports whether the service is running and accepts the token.
func (c Client) Check(ctx context.Context) error {
	return c.Do(ctx, http.MethodGet, "/household", nil, new(struct{}))
}

// Do sends body, unless it is nil, to a path under /api/v1, and decodes the answer into a pointer.
func (c Client) Do(ctx context.Context, method, path string, body, into any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := c.request(ctx, method, path, body)
	if err != nil {
		return err
	}
	// A redirect would turn a POST into a GET, whose success would pass for the POST's.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return tool.Problemf("PupPal does not answer at %s: %v", req.URL.Host, cmp.Or(errors.Unwrap(err), err)).
			Fixf(`start it with "puppal serve", or set PUPPAL_URL to where it runs`)
	}
	defer resp.Body.Close()

	answer := json.NewDecoder(io.LimitReader(resp.Body, maxAnswerBytes))
	var refusal struct {
		Problem string `json:"error"`
		Fix     string `json:"how_to_fix"`
	}
	switch {
	case resp.StatusCode/100 == 2 && answer.Decode(into) == nil:
		return nil
	case resp.StatusCode == http.StatusUnauthorized:
		return tool.Problemf("PupPal does not accept PUPPAL_TOKEN: it is wrong, or was revoked").Fixf(tokenFix)
	case resp.StatusCode >= 400 && answer.Decode(&refusal) == nil && refusal.Problem != "":
		return &tool.Refusal{Problem: refusal.Problem, Fix: cmp.Or(refusal.Fix, "correct the call as the error says")}
	}
	return tool.Problemf("the answer from %s (HTTP %d) is not PupPal's", req.URL.Host, resp.StatusCode).
		Fixf(`check that "puppal serve" is running, and that PUPPAL_URL is its address, with the right one of http and https`)
}

func (c Client) request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	address := cmp.Or(strings.TrimRight(strings.TrimSpace(c.URL), "/"), DefaultURL)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, tool.Problemf("PUPPAL_URL is not a web address").Fixf("set it to one like %s", DefaultURL)
	}
	token := strings.TrimSpace(c.Token)
	if token == "" {
		return nil, tool.Problemf("PUPPAL_TOKEN is not set").Fixf(tokenFix)
	}
	var text bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&text).Encode(body); err != nil {
			return nil, tool.AsRefusal(err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(address, "/api/v1")+"/api/v1"+path, &text)
	if err != nil {
		return nil, tool.AsRefusal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Content-Type", "application/json")
	return req, nil
}
