package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/model/prose"
	"satchel/internal/puppal/rules"
	"satchel/internal/safehttp"
)

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

// through returns a client whose requests never leave the process.
func through(t transport) *model.Client {
	return model.New(model.Config{Model: puppal.Model{URL: "http://model.test", Name: "m", Key: modeltest.Key}, Transport: t})
}

func response(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

func saying(content string) *http.Response {
	return response(200, fmt.Sprintf(`{"choices":[{"message":{"content":%s}}]}`, must(json.Marshal(content))))
}

var healthy = modeltest.Sight(modeltest.Healthy(), "")

func observe(t *testing.T, c *model.Client) error {
	_, err := c.Observe(t.Context(), []byte("photo"), rules.Dog)
	return err
}

// wantRefusal checks that err is fit for an owner, and says something.
func wantRefusal(t *testing.T, err error, kind puppal.ErrorKind, field, says string) {
	t.Helper()
	refusal, ok := errors.AsType[*puppal.Error](err)
	if !ok {
		t.Fatalf("got %v, want a refusal that says %q", err, says)
	}
	if refusal.Kind != kind || refusal.Field != field || !strings.Contains(refusal.Text.EN, says) {
		t.Errorf("got kind %d, %v; want kind %d, field %q, %q", refusal.Kind, refusal, kind, field, says)
	}
	for _, l := range []lang.Language{lang.English, lang.Chinese} {
		if text := refusal.Text.In(l); len(prose.Sentences(text)) < 2 || strings.Contains(text, modeltest.Key) {
			t.Errorf("want a cause, a fix and no key in %q", text)
		}
	}
}

func TestServerErrors(t *testing.T) {
	t.Parallel()
	const invalid, passing = puppal.Invalid, puppal.TooMany
	for _, tc := range []struct {
		name        string
		status      int
		body        string
		kind        puppal.ErrorKind
		field, says string
		requests    int
	}{
		{"key echoed", 401, `{"error":{"message":"Incorrect API key provided: ` + modeltest.Key + `"}}`, invalid, "key", "accept the key", 1},
		{"no credit", 402, `{"error":{"code":402,"message":"Insufficient credits"}}`, invalid, "key", "out of credit", 1},
		{"no quota", 429, `{"error":{"code":"insufficient_quota"}}`, invalid, "key", "out of credit", 1},
		{"moderation", 403, `{"error":{"code":403,"message":"flagged"}}`, invalid, "key", "forbade", 1},
		{"Ollama lacks the model", 404, `{"error":{"message":"model \"m\" not found, try pulling it first"}}`, invalid, "name", "no model of that name", 1},
		{"OpenRouter lacks the model", 400, `{"error":{"message":"m is not a valid model ID","code":400}}`, invalid, "name", "no model of that name", 1},
		{"OpenRouter text model", 404, `{"error":{"message":"No endpoints found that support image input","code":404}}`, invalid, "name", "cannot see", 1},
		{"llama.cpp without a projector", 500, `{"error":{"code":500,"message":"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"}}`, invalid, "name", "cannot see", 1},
		{"small context", 400, `{"error":{"message":"request exceeds the available context size"}}`, invalid, "name", "too large", 1},
		{"proxy limit", 413, `<html>Too Large</html>`, invalid, "name", "too large", 1},
		{"wrong path", 404, `404 page not found`, invalid, "url", "no OpenAI-compatible API", 1},
		{"a web page", 200, `<!doctype html><title>Models</title>`, invalid, "url", "no OpenAI-compatible API", 1},
		{"other JSON", 200, `{"status":"ok"}`, invalid, "url", "no OpenAI-compatible API", 1},
		{"redirect", 308, ``, invalid, "url", "leads on to another", 1},
		{"rejected in every dialect", 400, `{"error":"no"}`, invalid, "name", "rejected the request", 3},
		{"rate limit", 429, `{"error":{"code":429}}`, passing, "", "too many requests", 3},
		{"loading", 503, `{"error":{"code":503,"message":"Loading model"}}`, passing, "", "still starting", 3},
		{"error under 200", 200, `{"error":{"code":429,"message":"upstream"}}`, passing, "", "too many requests", 3},
		{"error in a choice", 200, `{"choices":[{"error":{"code":502},"message":{"content":""}}]}`, passing, "", "failed", 3},
		{"no choices", 200, `{"choices":[]}`, passing, "", "failed", 3},
		{"refusal", 200, `{"choices":[{"message":{"content":null,"refusal":"No."}}]}`, puppal.Conflict, "", "did not pass", 2},
		{"endless", 200, strings.Repeat(" ", 2<<20), puppal.Conflict, "", "over 1 MB", 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				requests := 0
				err := observe(t, through(func(*http.Request) (*http.Response, error) {
					requests++
					r := response(tc.status, tc.body)
					r.Header.Set("Location", "http://elsewhere.test/")
					return r, nil
				}))
				wantRefusal(t, err, tc.kind, tc.field, tc.says)
				if requests != tc.requests {
					t.Errorf("%d requests, want %d", requests, tc.requests)
				}
			})
		})
	}
}

func TestConnectionErrors(t *testing.T) {
	t.Parallel()
	failing := func(err error) error {
		return observe(t, through(func(*http.Request) (*http.Response, error) { return nil, err }))
	}
	wantRefusal(t, failing(&safehttp.PrivateError{Address: "model.test"}), puppal.Invalid, "url", "private network")
	wantRefusal(t, failing(&net.DNSError{IsNotFound: true}), puppal.Invalid, "url", "not found")
	wantRefusal(t, failing(errors.New("refused, with "+modeltest.Key)), puppal.TooMany, "", "cannot be reached")

	selfSigned := httptest.NewUnstartedServer(nil)
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	server := modeltest.New(t)
	with := func(change func(*puppal.Model)) error {
		settings := server.Model()
		change(&settings)
		return model.New(model.Config{Model: settings}).Test(t.Context())
	}
	wantRefusal(t, with(func(m *puppal.Model) { m.URL = selfSigned.URL }), puppal.Invalid, "url", "secure connection")
	wantRefusal(t, with(func(m *puppal.Model) { m.URL = strings.Replace(m.URL, "http", "https", 1) }), puppal.Invalid, "url", "secure connection")
	wantRefusal(t, with(func(m *puppal.Model) { m.URL += "/extra" }), puppal.Invalid, "url", "no OpenAI-compatible API")
	wantRefusal(t, with(func(m *puppal.Model) { m.URL = "" }), puppal.Invalid, "url", "not a web address")
	wantRefusal(t, with(func(m *puppal.Model) { m.Key = "" }), puppal.Invalid, "key", "accept the key")
	wantRefusal(t, with(func(m *puppal.Model) { m.Key += "\nX-Other: 1" }), puppal.Invalid, "key", "accept the key")
	wantRefusal(t, with(func(m *puppal.Model) { m.Name = "other" }), puppal.Invalid, "name", "no model of that name")
	if err := with(func(m *puppal.Model) {
		m.URL, m.Name, m.Key = " "+strings.TrimPrefix(m.URL, "http://")+"/chat/completions/", m.Name+" ", " Bearer "+m.Key+"\r\n"
	}); err != nil {
		t.Errorf("untidy settings: %v", err)
	}
	server.Answer(modeltest.Probe, `{"square":"red","background":"blue"}`)
	wantRefusal(t, server.Client().Test(t.Context()), puppal.Invalid, "name", "cannot see")
}

func TestOpenAIVariablesAreNotRead(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", modeltest.Key)
	settings := modeltest.New(t).Model()
	settings.Key = ""
	wantRefusal(t, model.New(model.Config{Model: settings}).Test(t.Context()), puppal.Invalid, "key", "accept the key")
}

func TestTime(t *testing.T) {
	t.Parallel()
	hang := func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	busyOnce := func(retryAfter string) transport {
		busy := true
		return func(*http.Request) (*http.Response, error) {
			if !busy {
				return saying(healthy), nil
			}
			busy = false
			r := response(429, "")
			r.Header.Set("Retry-After", retryAfter)
			return r, nil
		}
	}
	slowNonsense := func(r *http.Request) (*http.Response, error) {
		select {
		case <-time.After(2 * time.Minute):
			return saying("Hm."), nil
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	}
	for name, tc := range map[string]struct {
		server transport
		takes  time.Duration
		says   string
	}{
		"hangs":                   {hang, model.MaxTimeout, "in time"},
		"retries share the limit": {slowNonsense, model.MaxTimeout, "in time"},
		"short Retry-After":       {busyOnce("2"), 2 * time.Second, ""},
		"long Retry-After":        {busyOnce("60"), 0, "too many requests"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				if err := observe(t, through(tc.server)); tc.says != "" {
					wantRefusal(t, err, puppal.TooMany, "", tc.says)
				} else if err != nil {
					t.Error(err)
				}
				if took := time.Since(start); took != tc.takes {
					t.Errorf("took %v, want %v", took, tc.takes)
				}
			})
		})
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if err := through(hang).Test(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: got %v", err)
		}
	})
}

func TestDialects(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		rejects map[string]string // a parameter, and the complaint
		keeps   string
		tries   int
	}{
		"all accepted":    {nil, `"strict":true`, 1},
		"no schemas":      {map[string]string{"response_format": "This response_format type is unavailable now"}, "max_tokens", 2},
		"reasoning model": {map[string]string{"max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model."}, "json_schema", 2},
		"no reason given": {map[string]string{"response_format": "Bad request", "temperature": "Bad request"}, `\"posture\": \"running\"|`, 3},
	} {
		t.Run(name, func(t *testing.T) {
			var bodies []string
			c := through(func(r *http.Request) (*http.Response, error) {
				body := string(must(io.ReadAll(r.Body)))
				bodies = append(bodies, body)
				for parameter, complaint := range tc.rejects {
					if strings.Contains(body, `"`+parameter+`":`) {
						return response(400, `{"error":{"message":"`+complaint+`"}}`), nil
					}
				}
				return saying(healthy), nil
			})
			if err := errors.Join(observe(t, c), observe(t, c)); err != nil {
				t.Fatal(err)
			}
			if len(bodies) != tc.tries+1 || !strings.Contains(bodies[tc.tries], tc.keeps) {
				t.Errorf("%d requests, want %d and then one that holds %s", len(bodies), tc.tries, tc.keeps)
			}
		})
	}
}

func TestContentInParts(t *testing.T) {
	t.Parallel()
	body := fmt.Sprintf(`{"error":null,"choices":[{"message":{"content":[{"type":"thinking"},{"type":"text","text":%q},{"type":"text","text":%q}]}}]}`, healthy[:9], healthy[9:])
	if err := observe(t, through(func(*http.Request) (*http.Response, error) { return response(200, body), nil })); err != nil {
		t.Error(err)
	}
}

func TestScriptedServer(t *testing.T) {
	t.Parallel()
	server := modeltest.New(t)
	c := server.Client()
	want := func(picture string, want rules.Observation) {
		if got, err := c.Observe(t.Context(), []byte(picture), rules.Cat); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", picture, got, err, want)
		}
	}
	sick := modeltest.Healthy()
	sick.Signs, sick.Confidence, sick.Eating = []rules.Code{"vomit"}, 0.55, true
	server.SeeNext(sick)
	want("queued", sick)
	want("after the queue", modeltest.Healthy())
	server.SeeBy(func(jpeg []byte) rules.Observation {
		return map[string]rules.Observation{"sick": sick, "well": modeltest.Healthy()}[string(jpeg)]
	})
	server.RejectSchemas()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { want("sick", sick) })
		calls.Go(func() { want("well", modeltest.Healthy()) })
	}
	calls.Wait()

	server.Nonsense()
	wantRefusal(t, observe(t, c), puppal.Conflict, "", "did not pass")
	server.Fail(http.StatusPaymentRequired)
	wantRefusal(t, observe(t, c), puppal.Invalid, "key", "credit")
	server.Recover()
	server.Hang()
	wantRefusal(t, observe(t, model.New(model.Config{Model: server.Model(), Timeout: 20 * time.Millisecond})), puppal.TooMany, "", "in time")
	server.Recover()
	want("well", modeltest.Healthy())
}

func BenchmarkObserve(b *testing.B) {
	server := modeltest.Start()
	defer server.Close()
	c, picture := server.Client(), make([]byte, 300<<10)
	for b.Loop() {
		must(c.Observe(b.Context(), picture, rules.Dog))
	}
}
