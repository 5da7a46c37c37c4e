// Package honcho mirrors what PupPal learns into Honcho, a long-term memory for agents.
//
// Each pet of each household is one peer with one session of its own, so what
// Honcho concludes about one is never drawn from another.
package honcho

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// A Client writes to one workspace.
type Client struct {
	URL       string // of the server, without /v3
	Key       string // empty if the server asks for none
	Workspace string // "puppal" if empty
}

// A Memory is one thing that happened to a pet.
type Memory struct {
	ID             string // the same at every attempt, and unique for the pet
	Household, Pet string // their ids
	Kind           string // such as "observation" or "review"
	Text           string
	At             time.Time
}

type object = map[string]any

// Remember stores m.
func (c Client) Remember(ctx context.Context, m Memory) error {
	workspace, pet := cmp.Or(c.Workspace, "puppal"), m.Household+"-"+m.Pet
	under := "/workspaces/" + workspace
	if err := errors.Join(c.post(ctx, "/workspaces", object{"id": workspace}), c.post(ctx, under+"/sessions", object{"id": pet})); err != nil {
		return err
	}
	return c.post(ctx, under+"/sessions/"+pet+"/messages", object{"messages": []object{{"peer_id": pet, "content": m.Text}}})
}

func (c Client) post(ctx context.Context, path string, body object) error {
	text, _ := json.Marshal(body)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.URL, "/")+"/v3"+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+c.Key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if _, err := io.Copy(io.Discard, resp.Body); err != nil || resp.StatusCode/100 == 2 {
		return err
	}
	return fmt.Errorf("honcho answered %s", resp.Status)
}
