// Package rest serves operations that are each declared once, as a function from a
// request struct to a response. Their decoding, their errors and their OpenAPI
// description all derive from that declaration.
//
// A request's fields are tagged for package loose, and also with:
//
//	doc:"..."   for the description
//	in:"query"  where it is usually sent, if not the body; or "header"
//
// A field that the pattern names is in the path.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/loose"
)

// MaxBody is the limit on a request's body, unless its operation sets another.
const MaxBody = 1 << 20

const maxIgnored = 20

// An Operation is one method of one path, for callers that are a C.
type Operation[C any] struct {
	Description
	run func(context.Context, C, loose.Value) (response any, ignored []string, err error)
}

// A Description is what is documented of an operation.
type Description struct {
	Method, Path, ID, Summary string
	// Upload, if set, replaces [MaxBody], for a body that may hold a file.
	Upload            int64
	request, response reflect.Type
}

// Op declares an operation. Its pattern is a method and a path, as for [http.ServeMux].
func Op[C, Request, Response any](pattern, id, summary string, handle func(C, context.Context, Request) (Response, error)) Operation[C] {
	method, path, _ := strings.Cut(pattern, " ")
	return Operation[C]{
		Description{Method: method, Path: path, ID: id, Summary: summary, request: reflect.TypeFor[Request](), response: reflect.TypeFor[Response]()},
		func(ctx context.Context, caller C, fields loose.Value) (any, []string, error) {
			var request Request
			ignored, err := loose.Decode(fields, &request)
			if err != nil {
				return nil, nil, err
			}
			response, err := handle(caller, ctx, request)
			return response, ignored, err
		},
	}
}

// Uploading returns the operation with a larger limit on its body.
func (op Operation[C]) Uploading(limit int64) Operation[C] {
	op.Upload = limit
	return op
}

// Descriptions returns those of some operations.
func Descriptions[C any](operations []Operation[C]) (descriptions []Description) {
	for _, op := range operations {
		descriptions = append(descriptions, op.Description)
	}
	return descriptions
}

// A JPEG is a response that is a picture.
type JPEG []byte

// An Unfinished response has status 202 while it says so.
type Unfinished interface{ Unfinished() bool }

// Handler serves operations. Nothing else is read of a request, or said of the routes,
// until admit has returned its caller.
func Handler[C any](operations []Operation[C], admit func(*http.Request) (C, error), log *slog.Logger) http.Handler {
	type callerKey struct{}
	byPath := map[string][]Operation[C]{}
	for _, op := range operations {
		byPath[op.Path] = append(byPath[op.Path], op)
	}
	mux := http.NewServeMux()
	for path, methods := range byPath {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if err := serve(w, r, methods, r.Context().Value(callerKey{}).(C)); err != nil {
				fail(w, r, log, err)
			}
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, r, log, puppal.NotFound.Refuse("", "There is nothing at %.100q. See /api/openapi.json for the paths.", "%.100q 不存在。可用的路径见 /api/openapi.json。", r.URL.Path))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		caller, err := admit(r)
		if err != nil {
			w.Header().Set("Connection", "close") // or the server would read the body, to reuse the connection
			fail(w, r, log, err)
			return
		}
		r = r.Clone(context.WithValue(r.Context(), callerKey{}, caller))
		r.URL.Path, r.URL.RawPath = strings.TrimSuffix(r.URL.Path, "/"), strings.TrimSuffix(r.URL.RawPath, "/")
		mux.ServeHTTP(w, r)
	})
}

func serve[C any](w http.ResponseWriter, r *http.Request, methods []Operation[C], caller C) error {
	i := slices.IndexFunc(methods, func(op Operation[C]) bool {
		return op.Method == r.Method || op.Method == http.MethodGet && r.Method == http.MethodHead
	})
	if i < 0 {
		var allowed []string
		for _, op := range methods {
			allowed = append(allowed, op.Method)
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		return WithStatus(http.StatusMethodNotAllowed, puppal.Invalid.Refuse("", "This path does not take %.20s. Use %s.", "此路径不支持 %.20s。请使用 %s。", r.Method, strings.Join(allowed, ", ")))
	}
	fields, err := methods[i].read(w, r)
	if err != nil {
		return err
	}
	response, ignored, err := methods[i].run(r.Context(), caller, fields)
	if err != nil {
		return err
	}
	if picture, ok := response.(JPEG); ok {
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(picture) // the caller has left
		return nil
	}
	status := http.StatusOK
	if work, ok := response.(Unfinished); ok && work.Unfinished() {
		status = http.StatusAccepted
	}
	return respond(w, status, response, ignored[:min(len(ignored), maxIgnored)])
}

// respond writes an object that has keys, and adds one for the request's keys that were ignored.
func respond(w http.ResponseWriter, status int, response any, ignored []string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(response); err != nil {
		return err
	}
	if len(ignored) > 0 {
		list, _ := json.Marshal(ignored) // strings always have a JSON form
		text.Truncate(text.Len() - len("}\n"))
		text.WriteString(`,"ignored":` + string(list) + "}\n")
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = text.WriteTo(w) // the caller has left
	return nil
}
