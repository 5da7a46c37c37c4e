package mcp

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"satchel/internal/tool"
)

type handbookArgs struct {
	whichPet
	CareID string `arg:"care_session_id" help:"The session; if left out, the open one, or else a preview."`
}

func (c Client) handbook(ctx context.Context, _ tool.Call, a handbookArgs) (result, error) {
	p, err := c.pet(ctx, a.whichPet)
	if err != nil {
		return nil, err
	}
	r, err := c.ask(ctx, http.MethodGet, p.path("/handbook?care_session_id="+url.QueryEscape(a.CareID)), nil)
	for _, inText := range []string{"feeding", "medications", "allergies", "vet", "quoted_behavior", "quoted_notes", "behavior_tips", "checkin_instructions", "closing"} {
		delete(r, inText)
	}
	return r, err
}

type startArgs struct {
	whichPet
	With     []string `arg:"other_pets" help:"The names of more pets that the same sitter looks after."`
	Sitter   string   `arg:"caregiver_name" help:"The sitter's name."`
	StartsAt string   `arg:"starts_at" help:"When it starts, if not now, such as 2027-03-08 09:00 in the pet's time zone."`
	EndsAt   string   `arg:"expires_at" help:"When it ends. A date alone means the end of that day."`
	Days     int      `arg:"days" min:"1" unit:"days" help:"How long it lasts, instead of expires_at; a week if neither is given."`
	Away     bool     `arg:"away" help:"The pets stay somewhere other than home."`
	Notes    string   `arg:"notes" help:"What the owner wants the sitter to know, word for word."`
	Language string   `arg:"language" enum:"en,zh" help:"The handbook's; the household's if left out."`
}

func (c Client) startCare(ctx context.Context, _ tool.Call, a startArgs) (result, error) {
	pets, err := c.pets(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, name := range append([]string{a.name()}, a.With...) {
		p, err := pick(pets, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		ids = append(ids, p.ID)
	}
	body := map[string]any{
		"dog_ids": ids, "caregiver_name": a.Sitter, "starts_at": a.StartsAt, "expires_at": a.EndsAt,
		"away": a.Away, "notes": a.Notes, "language": a.Language,
	}
	if a.Days > 0 {
		body["days"] = a.Days
	}
	r, err := c.ask(ctx, http.MethodPost, "/care-sessions", body)
	delete(r, "handbook") // the sitter sees it on signing in, and it has a tool of its own
	delete(r, "handbooks")
	if r["duplicate"] == true {
		r.Add("This session was started earlier, and its PIN cannot be shown again. The owner can set a new one in PupPal.")
	}
	return r, err
}

type endArgs struct {
	whichPet
	CareID string `arg:"care_session_id" help:"The session; not needed if the pet has only one open."`
}

func (c Client) endCare(ctx context.Context, _ tool.Call, a endArgs) (result, error) {
	id := strings.TrimSpace(a.CareID)
	if id == "" {
		var err error
		if id, err = c.onlyOpenCare(ctx, a.whichPet); err != nil {
			return nil, err
		}
	}
	return c.ask(ctx, http.MethodPost, "/care-sessions/"+url.PathEscape(id)+"/end", nil)
}

func (c Client) onlyOpenCare(ctx context.Context, which whichPet) (id string, err error) {
	path := "/care-sessions?open=true"
	if which.name() != "" {
		p, err := c.pet(ctx, which)
		if err != nil {
			return "", err
		}
		path += "&dog_id=" + p.ID
	}
	var open struct {
		Sessions []struct {
			ID     string `json:"care_session_id"`
			Sitter string `json:"caregiver_name"`
			Status string `json:"status"`
		} `json:"care_sessions"`
	}
	if err := c.Do(ctx, http.MethodGet, path, nil, &open); err != nil {
		return "", err
	}
	var choices []string
	for _, s := range open.Sessions {
		choices = append(choices, fmt.Sprintf("%s (%s, sitter %q)", s.ID, s.Status, s.Sitter))
	}
	switch len(choices) {
	case 0:
		return "", tool.Problemf("no care is open").Fixf("there is nothing to end; memory lists past sessions under care_sessions")
	case 1:
		return open.Sessions[0].ID, nil
	}
	return "", tool.Problemf("%d sessions are open", len(choices)).Fixf("set care_session_id to one of %s", strings.Join(choices, ", "))
}
