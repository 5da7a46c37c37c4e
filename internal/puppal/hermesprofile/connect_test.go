package hermesprofile

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/skills/skillstest"
)

func newData(t *testing.T) *Data {
	world := skillstest.New(t)
	return &Data{Home: world.Home(puppal.HomeID), Accounts: world.Accounts}
}

func wantTokens(t *testing.T, data *Data, want int) {
	t.Helper()
	if tokens, err := data.Home.Credentials(t.Context(), puppal.APIToken); err != nil || len(tokens) != want {
		t.Errorf("the tokens are %+v, %v; want %d", tokens, err, want)
	}
}

func TestConnectingAheadOfTheService(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	newProfile(t, map[string]string{".env": "PUPPAL_URL=" + stopped.URL})
	connect := func(data *Data, advice string) string {
		t.Helper()
		in := &installer{Options: Options{Data: data}}
		if _, err := in.connect(t.Context()); err != nil || !strings.Contains(strings.Join(in.Next, ""), advice) {
			t.Fatalf("got %q, %v", in.Next, err)
		}
		return Client().Token
	}
	connect(nil, "not connected")
	data := newData(t)
	first := connect(data, "does not answer")
	if again := connect(data, ""); again != first || !data.issued(t.Context(), first) {
		t.Error("the first token was not kept, or does not work")
	}
	if err := hermesctl.SetEnv(map[string]string{TokenVariable: ""}); err != nil {
		t.Fatal(err)
	}
	if second := connect(data, ""); !data.issued(t.Context(), second) || data.issued(t.Context(), first) {
		t.Error("a lost token was not replaced")
	}
	wantTokens(t, data, 1)
}

func TestAnotherServiceGetsNoTokenThatWorks(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "stored") {
			t.Error("the stored token went to another address")
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	newProfile(t, map[string]string{".env": "PUPPAL_TOKEN=stored\nPUPPAL_URL=" + other.URL + "/earlier"})
	data := newData(t)
	for given, phrase := range map[*Data]string{nil: "no token that works", data: "not the PupPal of this data folder"} {
		_, err := (&installer{Options: Options{URL: other.URL, Data: given}}).connect(t.Context())
		wantError(t, err, phrase)
	}
	if wantTokens(t, data, 0); Client().Token != "stored" {
		t.Error("the stored token was lost")
	}
}
