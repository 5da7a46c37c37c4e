package huggingface

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/testenv"
)

// TestAgainstHF forecasts each command and then has the real client run it.
// The commands of one case share a home, so later ones find files already there.
func TestAgainstHF(t *testing.T) {
	hf := testenv.Installed(t, "clients/bin/hf")
	type step struct{ state, args string }
	for name, steps := range map[string][]step{
		"cache": {
			{"cold", `acme/model --include "*.json" --include "*-0000[!2]-*" --exclude "onnx/"`},
			{"half", `acme/model`},
			{"other-revision", `acme/model --revision refs/pr/7`},
			{"forced", `acme/model config.json 'onnx\*.onnx' --include "*.bin" --force-download`},
		},
		"local folder": {
			{"one-file", `acme/model pytorch_model.bin`},
			{"local-dir-cold", `acme/model onnx/ --local-dir out`},
			{"local-dir-half", `acme/model --local-dir out`},
		},
		"dataset": {
			{"uri", `hf://datasets/acme/rows@main/data/`},
			{"cache-dir", `acme/rows --repo-type dataset --cache-dir elsewhere`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, home := newHub(t), t.TempDir()
			for _, step := range steps {
				text := "hf download " + step.args
				size, err := sizeOf(t, h.session(t, home), text)
				if err != nil {
					t.Fatalf("%s: %v", text, err)
				}
				names, total := summary(size)
				realNames, realTotal := h.run(t, hf, home, text)
				t.Logf("accuracy: hf %s files=%d forecast=%d real=%d", step.state, len(names), total, realTotal)
				if !slices.Equal(names, realNames) || total != realTotal {
					t.Errorf("%s:\nforecast %d bytes in %q\nfetched  %d bytes in %q", text, total, names, realTotal, realNames)
				}
			}
		})
	}
}

// run runs a command with a real client that can reach only the hub, and
// returns the files that it fetched.
func (h *hub) run(t *testing.T, client, home, text string) (names []string, total int64) {
	t.Helper()
	invocations, err := command.Parse(text, command.Terminal{Dir: home})
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(http.NotFoundHandler()) // forwards nothing
	defer proxy.Close()
	cmd := exec.CommandContext(t.Context(), client)
	for _, arg := range invocations[0].Args {
		cmd.Args = append(cmd.Args, arg.Text)
	}
	cmd.Dir = home
	cmd.Env = []string{
		"HOME=" + home, "HF_ENDPOINT=" + h.URL, "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_UPDATE_CHECK=1",
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1",
	}
	h.Reset()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", text, err, out)
	}
	for path, n := range h.Bytes() {
		if _, rest, ok := strings.Cut(path, "/resolve/"); ok {
			_, name, _ := strings.Cut(rest, "/")
			names, total = append(names, name), total+n
		}
	}
	slices.Sort(names)
	return names, total
}
