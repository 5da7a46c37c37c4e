package uv

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/forecast/python/resolve"
)

// request returns an empty request with the settings that every subcommand honours.
func (c *client) request(target resolve.Target) resolve.Request {
	s := c.settings
	r := resolve.Request{
		Target:           target,
		Upgrade:          resolve.Selection{All: s.on("upgrade"), Names: s.names("upgrade-package")},
		Reinstall:        resolve.Selection{All: s.on("reinstall"), Names: s.names("reinstall-package")},
		NoDeps:           s.on("no-deps"),
		Pre:              s.on("pre") || s.text("prerelease") == "allow",
		Lowest:           s.text("resolution") == "lowest",
		NoBuildIsolation: s.on("no-build-isolation"),
		ExcludeNewer:     parseCutoff(s.text("exclude-newer")),
		Formats:          s.formats(),
		Client:           "uv",
		Cached:           c.cache(),
		Sources:          map[string]pep.Requirement{},
		Indexes:          resolve.Indexes{Pinned: map[string]string{}},
	}
	for _, word := range s.all("upgrade-package") {
		if bound, err := pep.ParseRequirement(word.Text); err == nil && len(bound.Specifiers) > 0 {
			r.Constraints = append(r.Constraints, bound)
		}
	}
	return r
}

func (s settings) formats() pep.Formats {
	var f pep.Formats
	if s.on("no-build") {
		f.OnlyBinary(":all:")
	}
	for _, word := range append(s.all("only-binary"), s.all("no-build-package")...) {
		f.OnlyBinary(word.Text)
	}
	for _, word := range append(s.all("no-binary"), s.all("no-binary-package")...) {
		if word.Text == "true" { // a switch everywhere but in uv pip
			word.Text = ":all:"
		}
		f.NoBinary(word.Text)
	}
	return f
}

// parseCutoff reads a timestamp, or a date as the end of that local day. Other forms give zero.
func parseCutoff(text string) time.Time {
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return day.AddDate(0, 0, 1)
	}
	moment, _ := time.Parse(time.RFC3339, text)
	return moment
}

// resolve sizes a request against the indexes in the settings.
func (c *client) resolve(ctx context.Context, r resolve.Request) (forecast.Size, error) {
	if len(r.Requirements) == 0 {
		return forecast.Size{None: true}, nil
	}
	indexes, err := c.indexes()
	if err != nil {
		return forecast.Size{}, err
	}
	torch, err := c.torchIndex()
	if err != nil {
		return forecast.Size{}, err
	}
	if torch != "" {
		for name := range strings.FieldsSeq(torchPackages) {
			indexes.Pinned[name] = torch
		}
	}
	maps.Copy(indexes.Pinned, r.Indexes.Pinned)
	r.Indexes = indexes
	size, err := r.Size(ctx, c.Session)
	if torch == hiddenIndex && err != nil {
		return size, fmt.Errorf("%s: %w", hiddenTorch, err)
	} else if torch == hiddenIndex && size.Certainty == forecast.AtLeast {
		size.Notes = append(size.Notes, hiddenTorch)
	}
	return size, err
}

// torchPackages are those that --torch-backend takes from PyTorch's index.
const torchPackages = "fbgemm-gpu fbgemm-gpu-genai pytorch-triton pytorch-triton-rocm pytorch-triton-xpu torch " +
	"torch-tensorrt torchao torcharrow torchaudio torchcodec torchcsprng torchdistx torchrec torchserve torchtext " +
	"torchtune torchvision triton triton-rocm triton-xpu xformers"

// hiddenIndex stands for an index that only uv knows. No lookup accepts its
// scheme, so the packages that are pinned to it are sent nowhere and stay unsized.
const hiddenIndex = "hidden://index"

const hiddenTorch = "only uv knows which index --torch-backend takes PyTorch from"

// torchIndex returns the index for --torch-backend, or "" if there is no backend.
// It is known only if a setting gives its base and the backend is not left to the hardware.
func (c *client) torchIndex() (string, error) {
	backend, ok := c.settings.word("torch-backend")
	if !ok || !strings.HasPrefix(c.name, "pip ") && !strings.HasPrefix(c.name, "tool ") {
		return "", nil
	}
	for _, l := range c.settings {
		bases := l.values["torch-backend-index"]
		if len(bases) > 0 && backend.Text != "auto" && !backend.Unknown && !backend.Inherited {
			if l.trusted {
				c.Session.Trust(bases[0].Text)
			}
			base, err := index{url: bases[0]}.address()
			return strings.TrimSuffix(base, "/") + "/" + backend.Text, err
		}
	}
	return hiddenIndex, nil
}
