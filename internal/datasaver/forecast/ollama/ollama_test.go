package ollama

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
)

func downloads(t *testing.T, text string) []forecast.Download {
	t.Helper()
	invocations, err := command.Parse(text, command.Terminal{
		Dir:    t.TempDir(),
		Getenv: func(name string) (string, bool) { return "hunter2", name == "SECRET" },
	})
	if err != nil {
		t.Fatal(err)
	}
	var all []forecast.Download
	for _, inv := range invocations {
		all = append(all, Ecosystem.Recognize(inv)...)
	}
	return all
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		`ollama pull llama3.2`:                       "llama3.2",
		`ollama pull qwen2.5:0.5b`:                   "qwen2.5:0.5b",
		`ollama pull --insecure host:5000/me/model`:  "host:5000/me/model",
		`ollama pull hf.co/acme/Model-GGUF:Q4_K_M`:   "hf.co/acme/Model-GGUF:Q4_K_M",
		`ollama run gemma3 "why is the sky blue"`:    "gemma3",
		`ollama run --format json gemma3 hello`:      "gemma3",
		`ollama run --keepalive 5m --verbose gemma3`: "gemma3",
		`ollama run --think qwen3`:                   "qwen3",
		`ollama run --think=high gpt-oss`:            "gpt-oss",
		`echo hi | ollama run phi4 > out.txt 2>&1`:   "phi4",
		`for m in a b; do ollama pull $m; done`:      "a, b",
		`ollama serve & sleep 2; ollama pull phi4`:   "phi4",
		`sudo -u ollama ollama pull phi4`:            "phi4",
		`ollama pull $SECRET`:                        "$SECRET",
		`ollama pull me:hunter2@host/me/model`:       "host/me/model",

		`ollama`:                    "",
		`ollama pull`:               "",
		`ollama pull --help`:        "",
		`ollama run gemma3 -h`:      "",
		`ollama help pull`:          "",
		`ollama list`:               "",
		`ollama show gemma3`:        "",
		`ollama rm gemma3`:          "",
		`ollama cp gemma3 pull`:     "",
		`ollama push me/model`:      "",
		`echo "ollama pull gemma3"`: "",
	} {
		var got []string
		for _, d := range downloads(t, text) {
			got = append(got, d.Target)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: targets %q, want %q", text, got, want)
		}
	}
}

func TestParseName(t *testing.T) {
	for text, want := range map[string]name{
		"llama3.2":                     {defaultHost, "library", "llama3.2", "latest"},
		"me/model:8b-q4_K_M":           {defaultHost, "me", "model", "8b-q4_K_M"},
		"hf.co/acme/Model-GGUF:Q8_0":   {"hf.co", "acme", "Model-GGUF", "Q8_0"},
		"https://host:5000/team/model": {"host:5000", "team", "model", "latest"},

		"": {}, "model:": {}, "../../model": {}, "a/b/c/d": {}, "host.example/model": {}, "model?x=1": {},
	} {
		if got, err := parseName(text); got != want || (err != nil) != (want == name{}) {
			t.Errorf("%q: %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func FuzzParseName(f *testing.F) {
	f.Add("https://host:5000/team/model:tag")
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := parseName(text); err == nil {
			if again, _ := parseName(n.host + "/" + n.namespace + "/" + n.model + ":" + n.tag); again != n {
				t.Errorf("%q is %+v, but written in full it is %+v", text, n, again)
			}
		}
	})
}

// The sizes of the test model's blobs. A blob's digest is made from its size.
const (
	fourBits, sixteenBits = 4_000_000_000, 16_000_000_000
	template, config      = 1400, 480
)

func digest(size int64) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, size))) }

// serve starts a registry that answers as ollama's does: GETs of manifests by tag, and nothing else.
func serve(t *testing.T) (host string, counter *lookuptest.Counter) {
	blob := func(mediaType string, size int64) map[string]any {
		return map[string]any{"mediaType": mediaType, "digest": digest(size), "size": size}
	}
	counter = &lookuptest.Counter{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		weights := map[string]int64{"latest": fourBits, "8b-q4_K_M": fourBits, "8b-fp16": sixteenBits, "9b-fp16": sixteenBits}
		size, ok := weights[strings.TrimPrefix(r.URL.Path, "/v2/team/chat/manifests/")]
		if !ok || r.Method != http.MethodGet {
			http.NotFound(w, r)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]any{
			"schemaVersion": 2,
			"mediaType":     "application/vnd.docker.distribution.manifest.v2+json",
			"config":        blob("application/vnd.docker.container.image.v1+json", config),
			"layers":        []any{blob("application/vnd.ollama.image.model", size), blob("application/vnd.ollama.image.template", template)},
		})
	})}
	server := httptest.NewServer(counter)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), counter
}

// newStore makes a folder of models, in a new home, with the given files.
func newStore(t *testing.T, files ...string) (home, models string) {
	home = t.TempDir()
	models = filepath.Join(home, ".ollama", "models")
	for _, file := range append(files, "blobs/other") {
		path := filepath.Join(models, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home, models
}

func sizeOf(t *testing.T, s *lookup.Session, text string) (size forecast.Size, total int64, err error) {
	t.Helper()
	size, err = downloads(t, text)[0].Size(t.Context(), s)
	for _, file := range size.Files {
		total += file.Bytes
	}
	return size, total, err
}

func TestSize(t *testing.T) {
	host, _ := serve(t)
	home, models := newStore(t, "blobs/"+strings.Replace(digest(fourBits), ":", "-", 1), "manifests/"+host+"/team/Chat/latest")
	emptyHome, emptyModels := newStore(t)
	const all, rest = fourBits + template + config, template + config
	for _, test := range []struct {
		text      string
		env       map[string]string
		want      int64
		certainty forecast.Certainty
		note      string
	}{
		{"ollama pull M", map[string]string{"HOME": emptyHome}, all, forecast.Exact, ""},
		{"ollama run M", map[string]string{"HOME": emptyHome}, all, forecast.Exact, ""},
		{"ollama pull M", map[string]string{"HOME": home}, rest, forecast.Exact, "1 of 3 files"},
		{"ollama run M", map[string]string{"HOME": home}, 0, forecast.Exact, "already here"},
		{"ollama run M:8b-q4_K_M", map[string]string{"HOME": home}, rest, forecast.Exact, "1 of 3 files"},
		{"ollama run M", map[string]string{"OLLAMA_MODELS": models}, 0, forecast.Exact, "already here"},
		{"OLLAMA_MODELS=" + emptyModels + " ollama run M", map[string]string{"HOME": home}, all, forecast.Exact, ""},
		{"OLLAMA_MODELS=$(mktemp -d) ollama run M", map[string]string{"HOME": home}, all, forecast.AtMost, "folder of models"},
		{"ollama run M", map[string]string{"HOME": home, "OLLAMA_HOST": "0.0.0.0:11434"}, 0, forecast.Exact, "already here"},
		{"OLLAMA_HOST=:11500 ollama run M", map[string]string{"HOME": home}, 0, forecast.Exact, "already here"},
		{"ollama run M", map[string]string{"HOME": home, "OLLAMA_HOST": "https://me:pw@gpu.example"}, all, forecast.AtMost, "server on gpu.example downloads"},
		{"OLLAMA_HOST=$SECRET ollama run M", map[string]string{"HOME": home}, all, forecast.AtMost, "may be on another machine"},
	} {
		text := strings.Replace(test.text, " M", " "+host+"/team/chat", 1)
		size, total, err := sizeOf(t, lookuptest.Session(t, test.env, host), text)
		if err != nil || total != test.want || size.Certainty != test.certainty || !strings.Contains(fmt.Sprint(size.Notes), test.note) {
			t.Errorf("%s with %v: %+v, %v; want %d, %s, %q", test.text, test.env, size, err, test.want, test.certainty, test.note)
		}
	}
	away := lookuptest.Session(t, map[string]string{"HOME": home}, host).Away()
	if size, total, err := sizeOf(t, away, "ollama run "+host+"/team/chat"); err != nil || total != all || size.Certainty != forecast.AtMost {
		t.Errorf("on another machine: %+v, %v; want at most everything", size, err)
	}
}

func TestNothingIsSentNeedlessly(t *testing.T) {
	host, counter := serve(t)
	home, _ := newStore(t, "manifests/"+host+"/team/chat/latest")
	s := lookuptest.Session(t, map[string]string{"HOME": home}, host)
	if _, _, err := sizeOf(t, s, "ollama run "+host+"/team/chat"); err != nil {
		t.Error(err)
	}
	if _, _, err := sizeOf(t, s, "ollama pull "+host+"/team/$SECRET"); err == nil {
		t.Error("a model named by an inherited variable was sized")
	}
	if size, _, err := sizeOf(t, lookuptest.Session(t, nil), "ollama pull "+host+"/team/chat"); err != nil || !size.None {
		t.Errorf("from an untrusted loopback registry: %+v, %v; want no download", size, err)
	}
	if requests := counter.Requests(); len(requests) > 0 {
		t.Errorf("sent %q", requests)
	}
}

func TestNamesAndAdvice(t *testing.T) {
	host, _ := serve(t)
	home, _ := newStore(t)
	s := lookuptest.Session(t, map[string]string{"HOME": home}, host)
	for tag, want := range map[string]string{
		"8b-fp16": "the tag 8b-q4_K_M is the same model at four bits, about 75% less",
		"9b-fp16": "a tag of chat with fewer parameters, if it has one",
		"latest":  "a tag of chat with fewer parameters, if it has one",
	} {
		size, _, err := sizeOf(t, s, "ollama pull "+host+"/team/chat:"+tag)
		var names []string
		for _, file := range size.Files {
			names = append(names, file.Name)
		}
		if err != nil || size.Cheaper != want || !slices.Equal(names, []string{"chat model", "chat template", "chat configuration"}) {
			t.Errorf("%s: %+v, %v; want %q", tag, size, err, want)
		}
	}
	if _, _, err := sizeOf(t, s, "ollama pull "+host+"/team/chat:none"); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Errorf("a missing tag: error %v", err)
	}
}
