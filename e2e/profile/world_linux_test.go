package profile

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"satchel/internal/testenv"
)

// An owner has a new home folder and an environment of their own, in which all that
// Hermes might fetch goes to the outside, which has none of it.
type owner struct {
	*testing.T
	*outside
	home string
	env  []string
}

// newOwner gives the owner one of the installed Hermes environments, or none.
func newOwner(t *testing.T, hermes string) *owner {
	t.Parallel()
	o := &owner{T: t, outside: newOutside(t), home: t.TempDir()}
	o.env = []string{
		"HOME=" + o.home, "PATH=" + o.path("my bin") + ":/usr/bin:/bin", "LANG=C.UTF-8", "HERMES_DISABLE_LAZY_INSTALLS=1",
		"HTTPS_PROXY=" + o.URL, "HTTP_PROXY=" + o.URL, "NO_PROXY=127.0.0.1",
		"PUPPAL_HERMES=" + o.path("my bin/hermes"),
	}
	o.must(os.Mkdir(o.path("my bin"), 0o755))
	o.must(os.Symlink(testenv.Puppal(t), o.path("my bin/puppal")))
	if hermes != "" {
		o.must(os.Symlink(testenv.Installed(t, hermes+"/bin/hermes"), o.path("my bin/hermes")))
	}
	return o
}

const profileHome = ".hermes/profiles/puppal/"

func (o *owner) path(name string) string { return filepath.Join(o.home, name) }
func (o *owner) read(name string) string { return string(testenv.Read(o.T, o.path(name))) }

func (o *owner) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *owner) write(name, text string) {
	o.Helper()
	o.must(os.MkdirAll(filepath.Dir(o.path(name)), 0o755))
	o.must(os.WriteFile(o.path(name), []byte(text), 0o755))
}

func (o *owner) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(o.Context(), o.path("my bin/"+program), args...)
	cmd.Dir, cmd.Env = o.home, slices.Clone(o.env)
	return cmd
}

// run returns all that a program printed, after checking its exit status.
func (o *owner) run(status int, program string, args ...string) string {
	o.Helper()
	return o.finish(status, o.command(program, args...))
}

func (o *owner) finish(status int, cmd *exec.Cmd) string {
	o.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		o.Fatalf("%q: %v, want status %d\n%s", cmd.Args, err, status, out)
	}
	return string(out)
}

func (o *owner) hermes(args ...string) string {
	o.Helper()
	return o.run(0, "hermes", append([]string{"-p", "puppal"}, args...)...)
}

func (o *owner) want(text string, phrases ...string) {
	o.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			o.Errorf("want %q in:\n%.3000s", phrase, text)
		}
	}
}

// The outside is the agent's model, which speaks OpenAI's chat API, and the owner's
// chat, which speaks ntfy's since Hermes needs no further package for that.
type outside struct {
	*httptest.Server

	mu sync.Mutex
	// think returns the model's next tool call and its arguments, or else its reply.
	think    func(conversation) (tool, text string)
	last     conversation
	messages []string
}

// A conversation holds what has been said in each role.
type conversation map[string][]string

func newOutside(t *testing.T) *outside {
	w := &outside{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/models", func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, `{"data": [{"id": "scripted"}]}`) })
	routes.HandleFunc("POST /v1/chat/completions", w.complete)
	routes.HandleFunc("GET /ntfy/pets/json", func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(out, `{"event": "open"}`)
		_ = http.NewResponseController(out).Flush()
		<-r.Context().Done()
	})
	routes.HandleFunc("POST /ntfy/pets", func(out http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.messages = append(w.messages, string(message))
		fmt.Fprint(out, `{"id": "1"}`)
	})
	w.Server = httptest.NewServer(routes)
	t.Cleanup(func() {
		w.CloseClientConnections()
		w.Close()
	})
	return w
}

// received returns the chat's messages that have a phrase.
func (w *outside) received(phrase string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.messages), func(message string) bool { return !strings.Contains(message, phrase) })
}

// converse sets the model's behaviour for a turn, and returns the turn's whole conversation.
func (w *outside) converse(think func(conversation) (tool, text string), turn func()) conversation {
	w.mu.Lock()
	w.think = think
	w.mu.Unlock()
	turn()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

func (w *outside) complete(out http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct {
			Role    string
			Content any
		}
		Tools  []any
		Stream bool
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(out, err.Error(), http.StatusBadRequest)
		return
	}
	type object = map[string]any
	message, finish := object{"role": "assistant", "content": "A picture."}, "stop"
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(request.Tools) > 0 { // and so not a side request, as for a title or a picture's description
		w.last = conversation{}
		for _, m := range request.Messages {
			w.last[m.Role] = append(w.last[m.Role], fmt.Sprint(m.Content))
		}
		tool, text := w.think(w.last)
		if message["content"] = text; tool != "" {
			call := object{"index": 0, "id": fmt.Sprint("call_", len(w.last["tool"])), "type": "function", "function": object{"name": tool, "arguments": text}}
			message, finish = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
		}
	}
	body, _ := json.Marshal(object{"id": "1", "model": "scripted", "choices": []object{{"index": 0, "message": message, "delta": message, "finish_reason": finish}}})
	kind, format := "application/json", "%s"
	if request.Stream {
		kind, format = "text/event-stream", "data: %s\n\ndata: [DONE]\n\n"
	}
	out.Header().Set("Content-Type", kind)
	fmt.Fprintf(out, format, body)
}
