package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"satchel/internal/tool"
	"satchel/internal/units"
)

type shared struct {
	Path tool.Path `arg:"path" help:"The file."`
}

type sample struct {
	shared
	Name    string      `arg:"name" help:"A name."`
	Width   int         `arg:"max_width" min:"1" unit:"px" help:"A width."`
	Quality int         `arg:"quality,clamp" min:"1" max:"100" default:"85" help:"A quality."`
	Angle   *float64    `arg:"angle" help:"An angle."`
	Expand  bool        `arg:"expand" default:"true" help:"Whether to expand."`
	Fit     string      `arg:"fit" enum:"contain,cover" help:"A fit."`
	Box     []int       `arg:"box" help:"A box."`
	Files   []string    `arg:"files" help:"Files."`
	Budget  units.Bytes `arg:"budget" type:"integer" help:"A size."`
}

func bind(text, dir string) (sample, []string, error) {
	var got sample
	args, err := tool.ParseArgs([]byte(text))
	if err != nil {
		return got, nil, err
	}
	notes, err := tool.ParamsOf[sample]().Bind(args, dir, &got)
	return got, notes, err
}

func TestEverySpellingBindsLikeTheCleanOne(t *testing.T) {
	want := sample{
		Name: "755", Width: 800, Quality: 85, Angle: new(-12.5), Fit: "cover",
		Box: []int{1, 2, 3, 4}, Files: []string{"a, b.png"}, Budget: 500_000,
	}
	for _, text := range []string{
		`{"name":"755","max_width":800,"angle":-12.5,"expand":false,"fit":"cover","box":[1,2,3,4],"files":["a, b.png"],"budget":500000}`,
		`{"name":755,"max_width":"800","angle":"-12.5","expand":"false","fit":" COVER ","box":"1,2,3,4","files":"a, b.png","budget":"500 kB","quality":null}`,
		`{"Name":"755","maxWidth":800.0,"angle":-1.25e1,"expand":0,"fit":"Cover","box":"[1, 2, 3, 4]","files":"[\"a, b.png\"]","budget":"0.5MB","quality":""}`,
		"\uFEFF" + `{"name":"755","max-width":" 800 PX","angle":-12.5,"expand":"No","fit":"cover","box":["1",2.0,3,4],"files":["a, b.png"],"budget":5e5,"stray":null}` + "\r\n",
	} {
		got, notes, err := bind(text, "")
		if err != nil || len(notes) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v, %q, %v\nwant %+v", text, got, notes, err, want)
		}
	}
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		`{"max_width":true}`:  `max_width cannot be "true": it must be a number`,
		`{"max_width":80.5}`:  `max_width cannot be "80.5": it must be a whole number`,
		`{"quality":0.8}`:     `quality cannot be "0.8": it must be a whole number`,
		`{"max_width":0}`:     `max_width cannot be "0": it must be at least 1`,
		`{"max_width":1e12}`:  `max_width cannot be "1e12": it is beyond the limit of 2147483647`,
		`{"angle":"NaN"}`:     `angle cannot be "NaN": it must be a number`,
		`{"expand":"maybe"}`:  `expand cannot be "maybe": it must be true or false`,
		`{"fit":"fill"}`:      `fit cannot be "fill": it is not one of the choices`,
		`{"box":[1,null]}`:    `box cannot be "[1,null]": item 2 is empty`,
		`{"path":["a","b"]}`:  `it must be one string`,
		`{"budget":"a lot"}`:  `budget cannot be "a lot"`,
		`["path"]`:            `not a JSON object`,
		`{"path": "a.png",}`:  `not valid JSON`,
		"\xff\xfe{\x00}\x00 ": `not a JSON object`,
	} {
		_, _, err := bind(text, "")
		refusal, ok := errors.AsType[*tool.Refusal](err)
		if !ok || !strings.Contains(refusal.Problem, want) || refusal.Fix == "" {
			t.Errorf("%s: got %v, want a refusal with %q", text, err, want)
		}
	}
}

func TestStraysAndClampsAreNoted(t *testing.T) {
	got, notes, err := bind(`{"quality":150,"colour":"red","max_width":1,"maxWidth":2}`, "")
	want := []string{`ignored the unknown argument "colour"`, `ignored the unknown argument "maxWidth"`, "quality 150 is out of range; used 100"}
	if err != nil || got.Quality != 100 || got.Width != 1 || !reflect.DeepEqual(notes, want) {
		t.Errorf("got %+v, %q, %v", got, notes, err)
	}
}

func TestPathsStartAtTheCallersFolder(t *testing.T) {
	dir := t.TempDir()
	home, _ := os.UserHomeDir()
	const spaced = " spaced.png"
	if err := os.WriteFile(filepath.Join(dir, spaced), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		spaced:                      filepath.Join(dir, spaced),
		"a.png":                     filepath.Join(dir, "a.png"),
		"a b.png\n":                 filepath.Join(dir, "a b.png"),
		"~/a.png":                   filepath.Join(home, "a.png"),
		"~a.png":                    filepath.Join(dir, "~a.png"),
		filepath.Join(home, "b.io"): filepath.Join(home, "b.io"),
	} {
		got, _, err := bind(fmt.Sprintf(`{"path":%q}`, path), dir)
		if err != nil || filepath.Clean(string(got.Path)) != want {
			t.Errorf("%q became %q, %v; want %q", path, got.Path, err, want)
		}
	}
}

type greeting struct {
	Text string `json:"text"`
	tool.Notes
}

func greeter() *tool.Tool {
	type args struct {
		Name  string `arg:"name,required" help:"Whom to greet."`
		Times int    `arg:"times" min:"1" default:"1" help:"How often."`
	}
	return tool.New(tool.Spec{Name: "greet"}, func(_ context.Context, _ tool.Call, a args) (*greeting, error) {
		switch a.Name {
		case "nobody":
			return nil, fmt.Errorf("wrapped: %w", tool.Problemf("no one is there").Fixf("wait").With("seen", 0))
		case "panic":
			panic("out of breath")
		}
		return &greeting{Text: strings.Repeat("<"+a.Name+">", a.Times)}, nil
	})
}

func TestResults(t *testing.T) {
	for text, want := range map[string]string{
		`{"name":"you"}`:          `{"text":"<you>","notes":[]}`,
		`{"name":"you","loud":1}`: `{"text":"<you>","notes":["ignored the unknown argument \"loud\""]}`,
		`{"who":"you"}`:           `{"error":"name is required","how_to_fix":"pass name: whom to greet","notes":["ignored the unknown argument \"who\""]}`,
		`{"name":"nobody"}`:       `{"error":"no one is there","how_to_fix":"wait","seen":0}`,
		`{"name":"panic"}`:        `{"error":"greet crashed: out of breath","how_to_fix":`,
	} {
		args, _ := tool.ParseArgs([]byte(text))
		got := greeter().Run(t.Context(), tool.Call{Args: args})
		if !strings.HasPrefix(string(got.JSON), want) || got.Refused != strings.Contains(want, "how_to_fix") {
			t.Errorf("%s\n got %s (refused: %v)\nwant %s", text, got.JSON, got.Refused, want)
		}
	}
}

func TestSchema(t *testing.T) {
	got, err := json.Marshal(greeter().Params)
	want := `{"type":"object","properties":{"name":{"type":"string","description":"Whom to greet."},` +
		`"times":{"type":"integer","description":"How often.","minimum":1,"default":1}},"required":["name"]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func FuzzBindGivesValuesInRangeOrARefusal(f *testing.F) {
	f.Add(`{"path":"~","name":1,"max_width":"8px","quality":-4,"angle":1,"box":"(1;2)","files":["a"],"budget":"1,5k"}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := bind(text, "")
		if _, refused := errors.AsType[*tool.Refusal](err); refused {
			return
		}
		if err != nil || got.Width < 0 || got.Quality < 1 || got.Quality > 100 {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	})
}
