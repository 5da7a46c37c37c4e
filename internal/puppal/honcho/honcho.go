// Package honcho mirrors what PupPal learns into Honcho, a long-term memory for
// agents, through version 3 of its API.
//
// Each pet of each household is one peer, alone in a session of the same name,
// so that what Honcho concludes about one pet is never drawn from another.
// Whoever holds the workspace's key can read them all.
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
	"net/url"
	"regexp"
	"strings"
	"time"
)

const (
	timeLimit = time.Minute
	maxText   = 25000 // characters, as Honcho counts them
	maxAnswer = 1 << 20
)

// A Client writes to one workspace.
type Client struct {
	URL       string // of the server, with or without /v3
	Key       string // empty if the server asks for none
	Workspace string // "puppal" if empty
}

// A Memory is one thing that happened to a pet.
type Memory struct {
	ID             string // the same at every attempt, and unique for the pet and the kind
	Household, Pet string // their ids
	Kind           string // such as "observation" or "review"
	Text           string // cut after 25,000 characters
	At             time.Time
}

type object = map[string]any

// Remember stores m unless Honcho has it already. The API cannot do both in one
// step, so two attempts that overlap may store it twice.
func (c Client) Remember(ctx context.Context, m Memory) error {
	workspace := cmp.Or(strings.TrimSpace(c.Workspace), "puppal")
	if !regexp.MustCompile(`^[\w-]+$`).MatchString(workspace) {
		return fmt.Errorf("%q cannot name a Honcho workspace; use only letters, digits, - and _", workspace)
	}
	if m.ID == "" || m.Household == "" || m.Pet == "" {
		return errors.New("a memory needs an id, a household and a pet")
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	pet, owner := "pet-"+escape(m.Household)+"-"+escape(m.Pet), object{"household": m.Household, "pet": m.Pet}
	under := "/workspaces/" + workspace
	for _, step := range []struct { // each makes only what is missing
		path string
		body object
	}{
		{"/workspaces", object{"id": workspace}},
		{under + "/peers", object{"id": pet, "metadata": owner}},
		{under + "/sessions", object{"id": pet, "metadata": owner, "peers": object{pet: object{}}}},
	} {
		if err := c.post(ctx, step.path, step.body, new(any)); err != nil {
			return err
		}
	}
	messages, mark := under+"/sessions/"+pet+"/messages", object{"puppal_id": m.ID, "kind": m.Kind}
	var earlier struct{ Items []any }
	if err := c.post(ctx, messages+"/list?size=1", object{"filters": object{"metadata": mark}}, &earlier); err != nil || len(earlier.Items) > 0 {
		return err
	}
	text := []rune(m.Text)
	message := object{"peer_id": pet, "content": string(text[:min(len(text), maxText)]), "metadata": mark}
	if !m.At.IsZero() {
		message["created_at"] = m.At.UTC()
	}
	return c.post(ctx, messages, object{"messages": []object{message}}, new([]any))
}

// escape spells an id in Honcho's alphabet, less the hyphen, so that no two ids meet.
func escape(id string) string {
	return regexp.MustCompile(`[^[:alnum:]]+`).ReplaceAllStringFunc(id, func(run string) string { return fmt.Sprintf("_%x_", run) })
}

func (c Client) post(ctx context.Context, path string, body object, answer any) error {
	root := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(c.URL), "/"), "/v3")
	if u, err := url.Parse(root); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the address of Honcho must start with https:// or http://")
	}
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, root+"/v3"+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	key := strings.TrimSpace(c.Key)
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := http.DefaultClient.Do(req)
	if err == nil {
		defer resp.Body.Close()
		text, err = io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot reach Honcho: %w", err)
	case resp.StatusCode == http.StatusUnauthorized, resp.StatusCode == http.StatusForbidden:
		return fmt.Errorf("the Honcho key was refused (%d); check it, and that it is for this workspace", resp.StatusCode)
	case resp.StatusCode == http.StatusNotFound && path == "/workspaces", resp.StatusCode/100 == 2 && json.Unmarshal(text, answer) != nil:
		return fmt.Errorf("%s does not answer as version 3 of Honcho does; check the address", req.URL.Host)
	case resp.StatusCode/100 != 2:
		reason := strings.Join(strings.Fields(string(text)), " ")
		if key != "" {
			reason = strings.ReplaceAll(reason, key, "…")
		}
		return fmt.Errorf("the answer of Honcho to %s is %d: %.300s", path, resp.StatusCode, reason)
	}
	return nil
}
