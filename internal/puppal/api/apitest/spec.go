package apitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// A spec is the OpenAPI document that a server gave.
type spec struct {
	Paths      map[string]map[string]struct{ Responses map[string]response }
	Components struct{ Schemas map[string]map[string]any }

	routes    *http.ServeMux
	succeeded sync.Map // of pattern
}

type response struct {
	Content map[string]struct{ Schema map[string]any }
}

// validators are by reference, and shared, since every server gives the same document.
var validators sync.Map

func readSpec(tb testing.TB, server http.Handler) *spec {
	tb.Helper()
	got := httptest.NewRecorder()
	server.ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/api/openapi.json", nil))
	s := &spec{routes: http.NewServeMux()}
	if err := json.Unmarshal(bytes.ReplaceAll(got.Body.Bytes(), []byte("#/components/schemas/"), []byte("#/$defs/")), s); err != nil {
		tb.Fatal(err)
	}
	// The document leaves room for later keys. Here one that it does not name is a fault.
	for _, schema := range s.Components.Schemas {
		if properties, ok := schema["properties"].(map[string]any); ok {
			properties["ignored"], schema["additionalProperties"] = true, false
		}
	}
	for _, pattern := range s.patterns() {
		s.routes.Handle(pattern, http.NotFoundHandler())
	}
	return s
}

func (s *spec) patterns() (patterns []string) {
	for path, methods := range s.Paths {
		for method := range methods {
			patterns = append(patterns, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// Operations returns each documented method and path, such as "GET /api/v1/pets/{dog_id}".
func (s Server) Operations() []string { return s.spec.patterns() }

// Untried returns the operations that have not yet succeeded.
func (s Server) Untried() []string {
	return slices.DeleteFunc(s.Operations(), func(pattern string) bool {
		_, done := s.spec.succeeded.Load(pattern)
		return done
	})
}

// checking fails a test at any answer that the document does not describe, or that has a secret in it.
func (s *spec) checking(tb testing.TB, server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := httptest.NewRecorder()
		server.ServeHTTP(got, r)
		if _, pattern := s.routes.Handler(r); pattern != "" {
			if err := s.check(pattern, got); err != nil {
				tb.Errorf("%s: %v\n%.2000s", pattern, err, got.Body)
			}
		}
		maps.Copy(w.Header(), got.Header())
		w.WriteHeader(got.Code)
		_, _ = got.Body.WriteTo(w)
	})
}

func (s *spec) check(pattern string, got *httptest.ResponseRecorder) error {
	for _, secret := range []string{"pin_hash", "$2a$", "pin_failures", "locked_until", "sk-scripted", Secret} {
		if strings.Contains(got.Body.String(), secret) {
			return fmt.Errorf("the answer has %q", secret)
		}
	}
	status := "default"
	if got.Code < 400 {
		status = strconv.Itoa(got.Code)
		s.succeeded.Store(pattern, true)
	}
	method, path, _ := strings.Cut(pattern, " ")
	kind, _, _ := strings.Cut(got.Header().Get("Content-Type"), ";")
	content, ok := s.Paths[path][strings.ToLower(method)].Responses[status].Content[kind]
	if !ok {
		return fmt.Errorf("status %d with %s is not described", got.Code, kind)
	}
	if kind != "application/json" {
		return nil
	}
	var body any
	if err := json.Unmarshal(got.Body.Bytes(), &body); err != nil {
		return err
	}
	validator, err := s.validator(content.Schema["$ref"].(string))
	if err != nil {
		return err
	}
	return validator.Validate(body)
}

func (s *spec) validator(reference string) (*jsonschema.Resolved, error) {
	if known, ok := validators.Load(reference); ok {
		return known.(*jsonschema.Resolved), nil
	}
	text, err := json.Marshal(map[string]any{"$ref": reference, "$defs": s.Components.Schemas})
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		validators.Store(reference, resolved)
	}
	return resolved, err
}
