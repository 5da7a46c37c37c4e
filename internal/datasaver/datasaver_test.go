package datasaver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

func TestCommandsAreClassified(t *testing.T) {
	count := 0
	for line := range strings.Lines(string(testenv.Read(t, "testdata/commands.txt"))) {
		want, text, isCase := strings.Cut(strings.TrimSpace(line), "\t")
		if !isCase {
			continue
		}
		count++
		var got []string
		for _, s := range Read(strings.ReplaceAll(text, `\n`, "\n"), t.TempDir(), "").found {
			// Whether a loopback address is trusted shows only in a session, which here sends nothing.
			if s.Ecosystem != forecast.URL || !s.size(t.Context(), lookup.New(lookup.Config{Offline: true})).None {
				got = append(got, string(s.Ecosystem))
			}
		}
		if got := cmp.Or(strings.Join(got, ","), "-"); got != want {
			t.Errorf("%s\n downloads %s, want %s", text, got, want)
		}
	}
	if count < 150 {
		t.Errorf("only %d commands were read", count)
	}
}

func sized(certainty forecast.Certainty, files ...forecast.File) sighting {
	return sighting{Download: forecast.Download{Size: func(context.Context, *lookup.Session) (forecast.Size, error) {
		return forecast.Size{Certainty: certainty, Files: files}, nil
	}}}
}

func TestTotals(t *testing.T) {
	wheel, layer := forecast.File{Name: "wheel", Bytes: 3 << 20, ID: "w"}, forecast.File{Name: "layer", Bytes: 1 << 30}
	failing, panicking, repeated, away := sized(forecast.Exact), sized(forecast.Exact), sized(forecast.Exact, wheel), sized(forecast.Exact, wheel)
	failing.Size = func(context.Context, *lookup.Session) (forecast.Size, error) {
		return forecast.Size{}, errors.New("rate limit")
	}
	panicking.Size = func(context.Context, *lookup.Session) (forecast.Size, error) { panic("odd reply") }
	repeated.repeats, away.elsewhere = true, "a container"
	for _, c := range []struct {
		found []sighting
		want  []string
	}{
		{nil, []string{`"total":"0 bytes"`, `"fits_budget":true`, `"items":[]`}},
		{[]sighting{sized(forecast.Exact, wheel, layer)}, []string{`"total_bytes":1076887552`, `"total":"1.00 GB"`, `"heaviest":[{"name":"layer"`}},
		{[]sighting{sized(forecast.Exact, wheel), sized(forecast.AtMost, wheel)}, []string{`"total":"at most 3.0 MB"`, "1 file already counted"}},
		{[]sighting{sized(forecast.Exact, wheel), away}, []string{`"total":"6.0 MB"`, "downloaded by a container"}},
		{[]sighting{sized(forecast.Exact, wheel), failing}, []string{`"total":"at least 3.0 MB"`, `"fits_budget":null`, `"bytes":null`, "rate limit"}},
		{[]sighting{panicking}, []string{`"total":"unknown"`, `"fits_budget":null`, "odd reply"}},
		{[]sighting{sized(forecast.AtLeast)}, []string{`"total":"unknown"`, `"bytes":null`}},
		{[]sighting{repeated}, []string{`"total":"at least 3.0 MB"`, `"lower_bound":true`}},
	} {
		got, _ := json.Marshal(summarize(sizeAll(t.Context(), lookuptest.Session(t, nil), c.found), 0))
		for _, want := range c.want {
			if !strings.Contains(string(got), want) {
				t.Errorf("want %s in %s", want, got)
			}
		}
	}
}

func TestFilesThatTheCommandChangesFirstAreNotReliedOn(t *testing.T) {
	for before, want := range map[string]forecast.Certainty{
		"rm -rf node_modules package-lock.json": forecast.Unknown, "rm -rf .venv": forecast.Unknown, "python -m pip cache purge": forecast.Unknown,
		"go clean -modcache": forecast.Unknown, "docker image rm app": forecast.Unknown, "npm cache clean --force": forecast.Unknown,
		"sed -Ei s/a/b/ package.json": forecast.Unknown, "npm pkg set dependencies.a=1": forecast.Unknown, "cp ../new.json package.json": forecast.Unknown,
		"git checkout dev": forecast.Unknown, "rm -rf node_*": forecast.Unknown, "sed -n 1p package.json": forecast.Exact, "git status": forecast.Exact,
		"rm -rf dist __pycache__": forecast.Exact, "docker rm web": forecast.Exact, "echo rm node_modules": forecast.Exact,
	} {
		found := Read(before+" && npm install", t.TempDir(), "").found
		found[0].Size = sized(forecast.Exact).Size // everything is installed
		if got := sizeAll(t.Context(), lookuptest.Session(t, nil), found)[0].Certainty; got != want {
			t.Errorf("after %s the size is %s, want %s", before, got, want)
		}
	}
}

func TestASizeThatNeverComesIsUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := sized(forecast.Exact)
	stuck.Size = func(context.Context, *lookup.Session) (forecast.Size, error) {
		cancel()
		<-t.Context().Done()
		return forecast.Size{}, nil
	}
	if items := sizeAll(ctx, lookuptest.Session(t, nil), []sighting{stuck}); len(items) != 1 || items[0].Certainty != forecast.Unknown {
		t.Errorf("got %+v", items)
	}
}

func BenchmarkNoDownload(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		Read(`cd src && git status --short | grep -v '^??' | head -n 20; python -m pytest -q tests/ 2>&1 | tail`, dir, "")
	}
}
