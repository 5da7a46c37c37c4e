package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const finalAnswer = "The script has ended."

type object = map[string]any

type toolCall struct {
	Name      string
	Arguments object
	id        string
}

// A model speaks the streaming forms of Anthropic's Messages API, OpenAI's
// Responses API and the Gemini API. It makes its calls one a request, then ends.
type model struct {
	mu       sync.Mutex
	calls    []toolCall
	requests []json.RawMessage
}

func (m *model) received() []json.RawMessage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var events func(toolCall) []object
	switch path := r.URL.Path; {
	case path == "/v1/messages":
		events = messagesEvents
	case path == "/v1/responses":
		events = responsesEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = geminiEvents
	}
	body, err := io.ReadAll(r.Body)
	if events == nil || err != nil || !json.Valid(body) {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	m.requests = append(m.requests, body)
	var call toolCall
	if len(m.calls) > 0 && bytes.Contains(body, []byte(`"tools":[{`)) { // and so not a side request, as for a title
		call, m.calls = m.calls[0], m.calls[1:]
	}
	call.id = fmt.Sprint(len(m.requests))
	m.mu.Unlock()

	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events(call) {
		if kind, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func messagesEvents(call toolCall) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": finalAnswer}, "end_turn"
	if call.Name != "" {
		block = object{"type": "tool_use", "id": "toolu_" + call.id, "name": call.Name, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": string(encode(call.Arguments))}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + call.id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

// responsesEvents takes a call as NAME or NAMESPACE.NAME.
func responsesEvents(call toolCall) []object {
	item := object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{{"type": "output_text", "text": finalAnswer}}}
	if call.Name != "" {
		item = object{"type": "function_call", "call_id": "call_" + call.id, "name": call.Name, "arguments": string(encode(call.Arguments))}
	}
	if namespace, name, ok := strings.Cut(call.Name, "."); ok {
		item["namespace"], item["name"] = namespace, name
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_1"}},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": object{"id": "resp_1", "usage": usage}},
	}
}

func geminiEvents(call toolCall) []object {
	part := object{"text": finalAnswer}
	if call.Name != "" {
		part = object{"functionCall": object{"name": call.Name, "args": call.Arguments}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}}
}
