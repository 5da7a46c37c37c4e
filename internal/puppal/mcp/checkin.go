package mcp

import (
	"context"
	"net/http"
	"os"

	"satchel/internal/puppal/photo"
	"satchel/internal/tool"
)

// waitSeconds is under the minute after which MCP clients give up on a call.
const waitSeconds = 45

type checkInArgs struct {
	whichPet
	Photo      tool.Path `arg:"photo" help:"The path of a photo on this machine."`
	Note       string    `arg:"note" help:"What the person says about the pet, in their own words."`
	Activities []string  `arg:"activities" help:"What was done, each one of: meal, meal partial, meal refused, medication NAME, medication missed NAME, weight 12.5 kg, walk, toilet, play, water, sleep, grooming, training, vet."`
	Timestamp  string    `arg:"timestamp" help:"When it was, if not now, such as 2027-03-08 08:30 in the pet's time zone."`
	Source     string    `arg:"source" enum:"owner,caregiver" default:"owner" help:"Who it is from. A caregiver's is watched more strictly, and needs care to be under way."`
	Confirmed  bool      `arg:"confirmed" help:"Log a dose that PupPal refused as given already. Set it only once the person says that a second one really was given."`
}

func (c Client) checkIn(ctx context.Context, _ tool.Call, a checkInArgs) (result, error) {
	p, err := c.pet(ctx, a.whichPet)
	if err != nil {
		return nil, err
	}
	body := map[string]any{
		"note": a.Note, "activities": a.Activities, "timestamp": a.Timestamp, "source": a.Source,
		"confirmed": a.Confirmed, "wait": waitSeconds,
	}
	if a.Photo != "" {
		if body["photo"], err = readPhoto(string(a.Photo)); err != nil {
			return nil, err
		}
	}
	r, err := c.ask(ctx, http.MethodPost, p.path("/check-ins"), body)
	if r["status"] == "pending" {
		r.Add("The photo is stored and still being analysed. Do not send it again: memory has the result later, under photos, and PupPal alerts the owner if it matters.")
	}
	return r, err
}

func readPhoto(path string) ([]byte, error) {
	const fix = "give the path of the photo's file; or leave photo out, so that the note is not held up"
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, tool.Problemf("the photo cannot be read: %v", err).Fixf(fix)
	case !info.Mode().IsRegular() || info.Size() == 0:
		return nil, tool.Problemf("%s is not a photo's file", path).Fixf(fix)
	case info.Size() > photo.MaxBytes:
		return nil, tool.Problemf("%s has %d bytes, over the limit of %d MB", path, info.Size(), photo.MaxBytes>>20).Fixf("send a smaller copy")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, tool.Problemf("the photo cannot be read: %v", err).Fixf(fix)
	}
	return data, nil
}
