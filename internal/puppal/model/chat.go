package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// The wire format is that of https://platform.openai.com/docs/api-reference/chat/create.

const (
	maxTokens = 2048    // room for a model that reasons first
	maxBody   = 1 << 20 // bytes of a response
)

type object = map[string]any

// messages repeats the schema in words, because some servers drop it, and llama.cpp
// enforces it without showing it to the model.
func (q Question) messages() ([]object, error) {
	var data strings.Builder
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(q.Data); err != nil {
		return nil, err
	}
	var content any = data.String()
	if q.JPEG != nil {
		content = []object{
			{"type": "image_url", "image_url": object{"url": "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(q.JPEG)}},
			{"type": "text", "text": content},
		}
	}
	return []object{
		{"role": "system", "content": q.Instructions + "\n\nUse no tools. Answer with one JSON object of this form, and nothing else:\n" + q.Schema.sketch},
		{"role": "user", "content": content},
	}, nil
}

// A dialect is the set of optional parameters that a server will not take.
type dialect uint32

const (
	noSchema dialect = 1 << iota
	noTuning         // OpenAI's reasoning models refuse max_tokens and temperature
)

func (d dialect) request(model string, q Question, messages []object) object {
	request := object{"model": model, "messages": messages, "stream": false}
	if d&noTuning == 0 {
		request["max_tokens"], request["temperature"] = maxTokens, q.Temperature
	}
	if d&noSchema == 0 {
		request["response_format"] = object{
			"type":        "json_schema",
			"json_schema": object{"name": q.Name, "strict": true, "schema": json.RawMessage(q.Schema.json)},
		}
	}
	return request
}

// after returns the dialect to try after a failure: d itself if no other could help.
func (d dialect) after(f *failure) dialect {
	switch {
	case f.refusal != errRejected:
		return d
	case d&noTuning == 0 && f.mentions("max_tokens", "temperature"), d&noSchema != 0:
		return d | noTuning
	}
	return d | noSchema
}

type completion struct {
	Choices []struct {
		Message struct{ Content content }
		Error   *serverError
	}
	Error *serverError
}

// A serverError may come with status 200, as OpenRouter's do once a model has started.
type serverError struct{ status int }

func (e *serverError) UnmarshalJSON(data []byte) error {
	var numbered struct{ Code int }
	_ = json.Unmarshal(data, &numbered) // others send a word for the code, or only a string
	e.status = cmp.Or(numbered.Code, http.StatusBadGateway)
	return nil
}

// content is a message's text, which some servers send in parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

// post makes one request.
func (c *Client) post(ctx context.Context, body []byte) (string, *failure) {
	base, refusal := tidyURL(c.model.URL)
	if refusal != nil {
		return "", &failure{refusal: refusal}
	}
	if !httpguts.ValidHeaderFieldValue(c.model.Key) {
		return "", &failure{refusal: errKey}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+chatPath, bytes.NewReader(body))
	if err != nil {
		return "", &failure{refusal: errURL}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "PupPal")
	if c.model.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.model.Key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return "", unreached(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	switch {
	case err != nil:
		return "", &failure{refusal: errDown}
	case response.StatusCode != http.StatusOK:
		failed := refused(response.StatusCode, reply)
		seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
		failed.retryAfter = time.Duration(seconds) * time.Second
		return "", failed
	case len(reply) > maxBody:
		return "", &failure{refusal: errEndless}
	}
	return contentOf(reply)
}

func contentOf(reply []byte) (string, *failure) {
	var c completion
	switch err := json.Unmarshal(reply, &c); {
	case c.Error != nil:
		return "", refused(c.Error.status, reply)
	case err != nil || c.Choices == nil:
		return "", &failure{refusal: errNotAPI}
	case len(c.Choices) == 0:
		return "", &failure{refusal: errDown}
	case c.Choices[0].Error != nil:
		return "", refused(c.Choices[0].Error.status, nil)
	}
	return string(c.Choices[0].Message.Content), nil
}
