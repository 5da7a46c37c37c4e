package huggingface

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup/lookuptest"
)

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		`hf download gpt2`:                                                   "gpt2",
		`huggingface-cli download acme/model`:                                "acme/model",
		`.venv/bin/hf download acme/model config.json`:                       "acme/model config.json",
		`hf download acme/model a.json b.json`:                               "acme/model a.json and more",
		`hf download --repo-type dataset acme/rows`:                          "acme/rows",
		`hf download --type=space acme/demo`:                                 "acme/demo",
		`hf download --revision v1 --max-workers 2 acme/model`:               "acme/model",
		`hf download --token hf_abc acme/model`:                              "acme/model",
		`hf download --include "*.json" acme/model`:                          "acme/model",
		`hf download acme/model --include "*.json" "*.bin"`:                  "acme/model",
		`hf download acme/model --include "*.json" a.bin`:                    "acme/model a.bin",
		`huggingface-cli download acme/model --exclude a.bin b.bin`:          "acme/model",
		`huggingface-cli download acme/model --local-dir-use-symlinks False`: "acme/model",
		`hf download --quiet --local-dir out acme/model > log 2>&1`:          "acme/model",
		`hf download hf://datasets/acme/rows@v1/data/`:                       "hf://datasets/acme/rows@v1/data/",
		`HF_HUB_OFFLINE=0 hf download gpt2`:                                  "gpt2",
		`cd /tmp && timeout 60 hf download gpt2`:                             "gpt2",
		`hf download acme/$SECRET`:                                           "acme/$SECRET",
		`hf download https://me:hunter2@hub.example/acme/model`:              "a repository",

		`hf download gpt2 --dry-run`:           "",
		`hf download --help`:                   "",
		`hf download gpt2 -h`:                  "",
		`hf download`:                          "",
		`hf`:                                   "",
		`HF_HUB_OFFLINE=true hf download gpt2`: "",
		`hf upload acme/model ./out`:           "",
		`hf auth login`:                        "",
		`hf cache ls`:                          "",
		`huggingface-cli scan-cache`:           "",
		`echo hf download gpt2`:                "",
		`gh release download v1`:               "",
	} {
		var got []string
		for _, d := range downloads(t, t.TempDir(), text) {
			got = append(got, d.Target)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: targets %q, want %q", text, got, want)
		}
	}
}

func TestChosenFiles(t *testing.T) {
	h := newHub(t)
	for _, test := range []struct {
		text, want string
		certainty  forecast.Certainty
	}{
		{`hf download acme/model "notes [old].txt"`, "notes [old].txt", forecast.Exact},
		{`hf download acme/model config.json --exclude "*.json"`, "config.json", forecast.Exact},
		{`hf download acme/model --include="*.onnx" --exclude="*int8*"`, "onnx/model.onnx", forecast.Exact},
		{`hf download acme/model --include "*.md" --include "*.bin"`, "README.md pytorch_model.bin", forecast.Exact},
		{`hf download acme/model --include "*.md" "*.bin"`, "README.md pytorch_model.bin", forecast.Estimate},
		{`huggingface-cli download acme/model --include "*.md" config.json`, "README.md config.json", forecast.Exact},
		{`huggingface-cli download acme/model --include "*.md" --include "*.bin"`, "pytorch_model.bin", forecast.Exact},
		{`hf download hf://acme/model@refs/pr/7/model.safetensors`, "model.safetensors", forecast.Exact},
		{`hf download hf://models/acme/model@refs%2Fpr%2F7`, "README.md config.json model.safetensors", forecast.Exact},
		{`hf download acme/gated`, "config.json model.safetensors", forecast.Exact},
		{`hf download acme/twins`, "a.bin", forecast.Exact},
		{`hf download acme/twins --local-dir out`, "a.bin b.bin", forecast.Exact},
		{`hf download acme/twins --local-dir "$(mktemp -d)"`, "a.bin b.bin", forecast.AtMost},
	} {
		size, err := sizeOf(t, h.session(t, t.TempDir()), test.text)
		if names, _ := summary(size); err != nil || strings.Join(names, " ") != test.want || size.Certainty != test.certainty {
			t.Errorf("%s: %q, %s, %v; want %q, %s", test.text, names, size.Certainty, err, test.want, test.certainty)
		}
	}
}

func TestNamedFileListsOnlyItsFolder(t *testing.T) {
	h := newHub(t)
	if _, err := sizeOf(t, h.session(t, t.TempDir()), "hf download acme/model onnx/int8/model.onnx"); err != nil {
		t.Fatal(err)
	}
	if got, want := h.Requests(), []string{"GET /api/models/acme/model/tree/main/onnx%2Fint8"}; !slices.Equal(got, want) {
		t.Errorf("requests %q, want %q", got, want)
	}
}

func TestUnknownSizes(t *testing.T) {
	h := newHub(t)
	for text, want := range map[string]string{
		`hf download acme/private`:                         "private or does not exist",
		`hf download acme/model --revision v9`:             "no such revision",
		`hf download acme/model missing.bin`:               "no file in the repository matches",
		`hf download acme/model --repo-type thing`:         "--repo-type",
		`hf download ../../etc`:                            "OWNER/NAME",
		`hf download hf://acme/model@`:                     "revision after @",
		`hf download acme/$SECRET`:                         "depends on a variable",
		`hf download acme/model $SECRET/x`:                 "depends on a variable",
		`hf download acme/model --revision $SECRET`:        "depends on a variable",
		`hf download acme/model --include "$SECRET/*"`:     "depends on a variable",
		`HF_ENDPOINT=http://$SECRET.example hf download a`: "depends on a variable",
		`hf download $(cat name)`:                          "depends on a variable",
	} {
		if _, err := sizeOf(t, h.session(t, t.TempDir()), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", text, err, want)
		}
	}
	if requests := strings.Join(h.Requests(), "\n"); strings.Contains(requests, "hunter2") {
		t.Errorf("an inherited value was sent:\n%s", requests)
	}
}

func TestFailedPageKeepsEarlierOnes(t *testing.T) {
	h := newHub(t)
	h.failPage = "4"
	size, err := sizeOf(t, h.session(t, t.TempDir()), "hf download acme/model")
	if err != nil || size.Certainty != forecast.AtLeast || len(size.Files) != pageSize || !strings.Contains(fmt.Sprint(size.Notes), "rate limit") {
		t.Errorf("got %+v, %v; want the first page, at least, for a rate limit", size, err)
	}
}

func TestNoDownloadAfterAll(t *testing.T) {
	h := newHub(t)
	for text, env := range map[string]map[string]string{
		"HF_ENDPOINT=" + h.URL + " hf download acme/model": nil, // loopback, and not the user's own choice
		"hf download acme/model":                           {"HF_ENDPOINT": h.URL, "HF_HUB_OFFLINE": "yes"},
	} {
		if size, err := sizeOf(t, lookuptest.Session(t, env), text); err != nil || !size.None || len(h.Requests()) > 0 {
			t.Errorf("%s: %+v, %v, requests %q; want no download", text, size, err, h.Requests())
		}
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestCacheLocations(t *testing.T) {
	h := newHub(t)
	for prefix, root := range map[string]string{
		"":                            ".cache/huggingface/hub",
		"XDG_CACHE_HOME=x":            "x/huggingface/hub",
		"XDG_CACHE_HOME=x HF_HOME=h":  "h/hub",
		"HF_HOME='~/h'":               "h/hub",
		"HUGGINGFACE_HUB_CACHE=old":   "old",
		"HF_HOME=h HF_HUB_CACHE=mine": "mine",
	} {
		home := t.TempDir()
		write(t, filepath.Join(home, root, "models--acme--model", "blobs", etag(600)), content(600))
		text := prefix + " hf download acme/model config.json"
		if size, err := sizeOf(t, h.session(t, home), text); err != nil || len(size.Files) != 0 || size.Certainty != forecast.Exact {
			t.Errorf("%s: %+v, %v; want exactly nothing", text, size, err)
		}
		if size, err := sizeOf(t, h.session(t, home).Away(), text); err != nil || len(size.Files) != 1 || size.Certainty != forecast.AtMost {
			t.Errorf("%s on another machine: %+v, %v; want at most the file", text, size, err)
		}
	}
}

func TestFilesWithoutAHashAreMatchedByNameAndSize(t *testing.T) {
	h, home := newHub(t), t.TempDir()
	cache, commit := filepath.Join(home, ".cache/huggingface/hub/models--acme--gated"), commitOf("any")
	write(t, filepath.Join(cache, "refs/main"), []byte(commit))
	write(t, filepath.Join(cache, "snapshots", commit, "model.safetensors"), content(50_000))
	write(t, filepath.Join(home, "out/a.bin"), content(40_000))
	write(t, filepath.Join(home, "out/b.bin"), content(39_999))
	for text, want := range map[string]string{
		"hf download acme/gated":                 "config.json",
		"hf download acme/twins --local-dir out": "b.bin",
	} {
		size, err := sizeOf(t, h.session(t, home), text)
		if names, _ := summary(size); err != nil || !slices.Equal(names, []string{want}) || size.Certainty != forecast.Estimate {
			t.Errorf("%s: %+v, %v; want an estimate of %s alone", text, size, err, want)
		}
	}
}

func TestCheaperWayIsCheaper(t *testing.T) {
	h := newHub(t)
	for _, client := range []string{"hf", "huggingface-cli"} {
		text := client + " download acme/model "
		size, err := sizeOf(t, h.session(t, t.TempDir()), text)
		options, saving, _ := strings.Cut(size.Cheaper, " fetches ")
		if err != nil || !strings.HasSuffix(saving, "about 69% less") {
			t.Fatalf("%s: cheaper way %q, %v", text, size.Cheaper, err)
		}
		size, err = sizeOf(t, h.session(t, t.TempDir()), text+options)
		if _, total := summary(size); err != nil || total != 508_280 || size.Cheaper != "" {
			t.Errorf("%s%s: %+v, %v; want the safetensors and their small files", text, options, size, err)
		}
	}
}

func TestOneFormat(t *testing.T) {
	for want, files := range map[string][]forecast.File{
		`--include "*Q4_K_M*.gguf" fetches`: {{Name: "m-Q4_K_M.gguf", Bytes: 4000}, {Name: "m-Q8_0.gguf", Bytes: 8000}},
		`--include "*pytorch_model*.bin" f`: {{Name: "pytorch_model.bin", Bytes: 4000}, {Name: "tf_model.h5", Bytes: 4000}},
	} {
		if got := oneFormat(files, false); !strings.HasPrefix(got, want) {
			t.Errorf("%v: %q, want %q", files, got, want)
		}
	}
	for _, files := range [][]forecast.File{
		{{Name: "model.safetensors", Bytes: 4000}, {Name: "training_args.bin", Bytes: 5}},
		{{Name: "adapter.safetensors", Bytes: 5}, {Name: "model.onnx", Bytes: 4000}},
		nil,
	} {
		if got := oneFormat(files, false); got != "" {
			t.Errorf("%v: %q, want no advice", files, got)
		}
	}
}

func TestRepoSize(t *testing.T) {
	h := newHub(t)
	for path, want := range map[string]int64{"/datasets/acme/rows.git": 350_300, "/acme/twins/": 40_000} {
		size, err := RepoSize(t.Context(), h.session(t, t.TempDir()), "http://me:hunter2@"+h.Listener.Addr().String()+path)
		if !size.None {
			t.Errorf("%s from an untrusted loopback address: %+v, %v; want no download", path, size, err)
		}
		size, err = RepoSize(t.Context(), lookuptest.Session(t, nil, h.URL), h.URL+path)
		if _, total := summary(size); err != nil || total != want || size.Certainty != forecast.Estimate {
			t.Errorf("%s: %+v, %v; want an estimate of %d", path, size, err, want)
		}
	}
}

func TestParseCloneURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://huggingface.co/gpt2":                  "models/gpt2",
		"https://me:token@huggingface.co/acme/m.git":   "models/acme/m",
		"https://hf.co/spaces/acme/demo":               "spaces/acme/demo",
		"git@hf.co:datasets/acme/rows":                 "datasets/acme/rows",
		"ssh://git@huggingface.co/acme/model-v1.5.git": "models/acme/model-v1.5",
	} {
		if r, err := parseCloneURL(address); err != nil || r.kind+"/"+r.id != want || r.endpoint != defaultEndpoint {
			t.Errorf("%s: %+v, %v; want %s", address, r, err, want)
		}
	}
}

func TestOddPages(t *testing.T) {
	for _, body := range []string{`<html>`, `null`, `{"error": "x"}`, `[{}]`, `[{"type": "file", "path": "a", "size": -1}]`, `[{"type": "file", "path": "a", "size": 9000000000000000000}]`} {
		if files, err := parsePage([]byte(body)); err == nil {
			t.Errorf("%s: accepted as %v", body, files)
		}
	}
}

func FuzzParseURI(f *testing.F) {
	f.Add("datasets/acme/rows@refs/convert/parquet/data/a.parquet")
	f.Add("gpt2@a%2Fb/")
	f.Fuzz(func(t *testing.T, uri string) {
		r, path, err := parseURI(uri)
		if err == nil && (!isKind(r.kind) || !repoID().MatchString(r.id) || r.revision == "" || !strings.HasSuffix(uri, path)) {
			t.Errorf("%q: %+v, %q", uri, r, path)
		}
	})
}
