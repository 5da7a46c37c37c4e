package modeltest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"
)

// The wire format is that of https://platform.openai.com/docs/api-reference/chat/create.

type object = map[string]any

type chat struct {
	Model    string
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	ResponseFormat struct{ Type string } `json:"response_format"`
}

type part struct {
	Type, Text string
	ImageURL   struct{ URL string } `json:"image_url"`
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	return mux
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	var c chat
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		fail(w, http.StatusBadRequest, "The body is not valid JSON.")
		return
	}
	request, err := c.request()
	switch key := r.Header.Get("Authorization"); {
	case key != "Bearer "+Key:
		fail(w, http.StatusUnauthorized, "Incorrect API key provided: "+key) // real servers echo it too
		return
	case c.Model != Name:
		fail(w, http.StatusNotFound, "The model `"+c.Model+"` does not exist.")
		return
	case err != nil:
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	trouble := s.admit(request)
	if trouble.hang != nil {
		select {
		case <-trouble.hang:
		case <-r.Context().Done():
			return
		}
	}
	switch {
	case trouble.status != 0:
		fail(w, trouble.status, "Scripted failure.")
	case trouble.noSchema && request.Schema:
		fail(w, http.StatusBadRequest, "'response_format' of type 'json_schema' is not supported with this model.")
	case trouble.nonsense:
		succeed(w, `Certainly! What a lovely {"banana": 42} that is.`)
	default:
		succeed(w, s.answer(request))
	}
}

func (s *Server) admit(r Request) trouble {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[r.Task]++
	if s.record {
		s.requests = append(s.requests, r)
	}
	return s.trouble
}

// tasks are told apart as a model would, by a key that the instructions ask for.
var tasks = map[string]Task{`"posture":`: Photo, `"words":`: Note, `"monologue":`: Voice, `"closing":`: Handbook, `"square":`: Probe}

func (c chat) request() (r Request, err error) {
	r.Schema = c.ResponseFormat.Type == "json_schema"
	for _, message := range c.Messages {
		var parts []part
		if json.Unmarshal(message.Content, &parts) != nil {
			parts = []part{{Type: "text"}}
			err = errors.Join(err, json.Unmarshal(message.Content, &parts[0].Text))
		}
		for _, p := range parts {
			switch {
			case p.Type == "image_url":
				var invalid error
				r.Image, invalid = base64.StdEncoding.DecodeString(strings.TrimPrefix(p.ImageURL.URL, "data:image/jpeg;base64,"))
				err = errors.Join(err, invalid)
			case message.Role == "system":
				r.Instructions += p.Text
			default:
				r.Data += p.Text
			}
		}
	}
	for key, task := range tasks {
		if strings.Contains(r.Instructions, key) {
			r.Task = task
			return r, err
		}
	}
	return r, errors.New("no script for this request")
}

func succeed(w http.ResponseWriter, content string) {
	reply(w, http.StatusOK, object{
		"id": "chatcmpl-scripted", "object": "chat.completion", "created": time.Now().Unix(), "model": Name,
		"choices": []object{{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": content, "refusal": nil}}},
	})
}

func fail(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"error": object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}})
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(encode(body)))
}

func encode(o object) string {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err) // a test scripted a NaN
	}
	return string(text)
}
