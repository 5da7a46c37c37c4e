//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"satchel/e2e/network"
)

// A model is a scripted OpenAI-style chat endpoint, on loopback or beyond an
// isolated test's uplink. It makes its
// tool calls one a request, then says that it is done. It also serves files.
type model struct {
	*httptest.Server

	mu       sync.Mutex
	calls    []toolCall
	requests []chatRequest
}

type toolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chatRequest struct {
	Messages []struct {
		Role    string `json:"role"`
		Content any    `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Function toolCall `json:"function"`
	} `json:"tools"`
	Stream bool `json:"stream"`
}

// said returns the contents of the request's messages in one role.
func (r chatRequest) said(role string) (contents []string) {
	for _, message := range r.Messages {
		if message.Role == role {
			contents = append(contents, fmt.Sprint(message.Content))
		}
	}
	return contents
}

func (r chatRequest) offered() (names []string) {
	for _, t := range r.Tools {
		names = append(names, t.Function.Name)
	}
	return names
}

func newModel(t *testing.T) *model {
	m := &model{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"object": "list", "data": [{"id": "scripted", "object": "model"}]}`)
	})
	routes.HandleFunc("POST /v1/chat/completions", m.complete)
	network.Files(routes)
	m.Server = httptest.NewUnstartedServer(routes)
	if os.Getenv(isolatedVariable) != "" {
		far, err := network.Connect()
		if err != nil {
			t.Fatal(err)
		}
		m.Listener.Close()
		m.Listener = far
	}
	m.Start()
	t.Cleanup(m.Close)
	return m
}

func (m *model) script(calls []toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.requests = calls, nil
}

// last returns the turn's final request, which holds the whole conversation.
func (m *model) last() (request chatRequest) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.requests) > 0 {
		request = m.requests[len(m.requests)-1]
	}
	return request
}

func (m *model) complete(w http.ResponseWriter, r *http.Request) {
	var request chatRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	type object = map[string]any
	message, finish := object{"role": "assistant", "content": "Done."}, "stop"
	m.mu.Lock()
	if len(request.Tools) > 0 { // and so not a side request, as for a title
		m.requests = append(m.requests, request)
		if next := len(request.said("tool")); next < len(m.calls) {
			call := object{"index": 0, "id": fmt.Sprint("call_", next), "type": "function", "function": m.calls[next]}
			message, finish = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
		}
	}
	m.mu.Unlock()
	body, _ := json.Marshal(object{
		"id": "scripted", "model": "scripted",
		"choices": []object{{"index": 0, "message": message, "delta": message, "finish_reason": finish}},
	})
	if !request.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "%s", body)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", body)
}
