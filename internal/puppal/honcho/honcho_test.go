package honcho_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"satchel/internal/puppal/honcho"
	"satchel/internal/testenv"
)

const key = "hch-hunter22"

type message struct {
	Content   string
	PeerID    string `json:"peer_id"`
	Metadata  map[string]string
	CreatedAt string `json:"created_at"`
}

// A service follows Honcho's API description for the five routes in use, but
// makes nothing by itself.
type service struct {
	mu       sync.Mutex
	made     map[string]bool      // by path
	messages map[string][]message // by their session's path
	requests [][2]string          // the path and the body
	lose     int                  // the number of the request whose answer is lost
}

func start(t *testing.T) (*service, honcho.Client) {
	s := &service{made: map[string]bool{}, messages: map[string][]message{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return s, honcho.Client{URL: server.URL, Key: key}
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	s.requests = append(s.requests, [2]string{r.URL.Path, string(body)})
	status, answer := http.StatusUnauthorized, any(map[string]string{"detail": "Invalid JWT " + r.Header.Get("Authorization")})
	if r.Header.Get("Authorization") == "Bearer "+key && r.Method == http.MethodPost && r.Header.Get("Content-Type") == "application/json" {
		status, answer = s.answer(r.URL.Path, body)
	}
	if len(s.requests) == s.lose {
		status, answer = http.StatusBadGateway, "lost, for "+key
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *service) answer(path string, body []byte) (int, any) {
	var in struct {
		ID       string
		Messages []message
		Filters  struct{ Metadata map[string]string }
	}
	route := regexp.MustCompile(`^(/v3|/v3/workspaces/[^/]+)(?:/sessions/([^/]+))?/(workspaces|peers|sessions|messages|messages/list)$`).FindStringSubmatch(path)
	if route == nil || route[1] != "/v3" && !s.made[route[1]] || route[2] != "" && !s.made[route[1]+"/sessions/"+route[2]] {
		return http.StatusNotFound, "not found"
	}
	if json.Unmarshal(body, &in) != nil || route[2] == "" && !regexp.MustCompile(`^[a-zA-Z0-9_-]{1,512}$`).MatchString(in.ID) {
		return http.StatusUnprocessableEntity, "bad id"
	}
	switch session := route[1] + "/sessions/" + route[2]; route[3] {
	case "messages/list":
		items := []message{}
		for _, m := range s.messages[session] {
			if reflect.DeepEqual(m.Metadata, in.Filters.Metadata) {
				items = append(items, m)
			}
		}
		return http.StatusOK, map[string]any{"items": items, "total": len(items), "page": 1}
	case "messages":
		if m := in.Messages[0]; !s.made[route[1]+"/peers/"+m.PeerID] || utf8.RuneCountInString(m.Content) > 25000 {
			return http.StatusUnprocessableEntity, "bad message"
		}
		s.messages[session] = append(s.messages[session], in.Messages...)
		return http.StatusCreated, in.Messages
	default:
		s.made[path+"/"+in.ID] = true
		return http.StatusCreated, map[string]string{"id": in.ID}
	}
}

var walk = honcho.Memory{
	ID: "7", Household: "h1", Pet: "rex", Kind: "observation", Text: "豆豆 walked",
	At: time.Date(2026, 3, 8, 9, 30, 0, 0, time.FixedZone("", 8*60*60)),
}

func remember(t *testing.T, c honcho.Client, m honcho.Memory) {
	t.Helper()
	if err := c.Remember(t.Context(), m); err != nil {
		t.Fatal(err)
	}
}

func TestARetryStoresOnceWhicheverAnswerWasLost(t *testing.T) {
	t.Parallel()
	want := map[string][]message{"/v3/workspaces/puppal/sessions/pet-h1-rex": {
		{"豆豆 walked", "pet-h1-rex", map[string]string{"puppal_id": "7", "kind": "observation"}, "2026-03-08T01:30:00Z"},
	}}
	for lost := 1; lost <= 5; lost++ {
		s, client := start(t)
		s.lose = lost
		if err := client.Remember(t.Context(), walk); !strings.Contains(fmt.Sprint(err), "502") || strings.Contains(err.Error(), key) {
			t.Errorf("losing answer %d gives %v", lost, err)
		}
		client.URL += "/v3/"
		remember(t, client, walk)
		if !reflect.DeepEqual(s.messages, want) {
			t.Errorf("after losing answer %d, Honcho has %v", lost, s.messages)
		}
	}
}

func TestHouseholdsAndPetsStayApart(t *testing.T) {
	t.Parallel()
	s, client := start(t)
	pets := [][2]string{{"a-b", "c"}, {"a", "b-c"}, {"a", "b_2d_c"}, {"a", "c"}, {"b", "c"}, {"家:1", "../豆豆"}}
	for _, pet := range pets {
		for _, kind := range []string{"observation", "review"} {
			remember(t, client, honcho.Memory{ID: "1", Household: pet[0], Pet: pet[1], Kind: kind, Text: strings.Repeat("汪", 25001)})
		}
	}
	peers := map[string]bool{}
	for session, messages := range s.messages {
		if peers[messages[0].PeerID] = true; len(messages) != 2 {
			t.Errorf("%s has %d messages", session, len(messages))
		}
	}
	if len(s.messages) != len(pets) || len(peers) != len(pets) {
		t.Errorf("%d pets have %d sessions and %d peers", len(pets), len(s.messages), len(peers))
	}
}

func TestMistakesInTheSettingsAreNamed(t *testing.T) {
	t.Parallel()
	_, good := start(t)
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
	defer page.Close()
	for client, want := range map[honcho.Client]string{
		{URL: good.URL, Key: "hunter22"}:            "key was refused",
		{URL: good.URL + "/v2", Key: key}:           "version 3",
		{URL: page.URL}:                             "version 3",
		{URL: "honcho.example"}:                     "https://",
		{URL: good.URL, Key: key, Workspace: "a:b"}: "only letters",
	} {
		if err := client.Remember(t.Context(), walk); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%+v gives %v", client, err)
		}
	}
}

// The models of Honcho's own SDK refuse a field that the API lacks.
func TestRequestsAgreeWithHonchosSDK(t *testing.T) {
	t.Parallel()
	python := testenv.Installed(t, "honcho/bin/python")
	s, client := start(t)
	remember(t, client, walk)
	requests, _ := json.Marshal(s.requests)
	testenv.Run(t, python, "-I", "-c", `
import json, sys
from honcho import api_types as types
from honcho.http import routes
w, s = "puppal", "pet-h1-rex"
models = {
    routes.workspaces(): types.WorkspaceCreateParams,
    routes.peers(w): types.PeerCreateParams,
    routes.sessions(w): types.SessionCreateParams,
    routes.messages_list(w, s): types.MessageListParams,
    routes.messages(w, s): types.MessageBatchCreateParams,
}
for path, body in json.loads(sys.argv[1]):
    models.pop(path).model_validate_json(body, strict=True)
assert not models, models
`, string(requests))
}
