package web

import (
	"bytes"
	"encoding/json"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

func TestMain(m *testing.M) { phototest.Main(m) }

const password = "correct horse"

// A browser keeps cookies and follows no redirect.
type browser struct {
	tb           testing.TB
	app          http.Handler
	origin, from string
	header       http.Header
	cookies      map[string]string
}

func newBrowser(tb testing.TB, w *skillstest.World) *browser {
	return browserOf(tb, Config{Service: w.Service, Accounts: w.Accounts})
}

func browserOf(tb testing.TB, config Config) *browser {
	return &browser{tb, New(config), "http://pets.example.org", "192.0.2.1:1234", http.Header{}, map[string]string{}}
}

// newMember returns the browser of someone who has joined a household.
func newMember(tb testing.TB, w *skillstest.World, household, name string, admin bool) *browser {
	tb.Helper()
	b := newBrowser(tb, w)
	invitation := skillstest.Must(w.Accounts.Invite(tb.Context(), household, "", admin))(tb)
	b.post(SetUpPath(invitation), "name", name, "login", name, "password", password).goesTo("/")
	return b
}

// newSitter starts care, and returns it with its sitter's browser.
func newSitter(tb testing.TB, w *skillstest.World, household string, plan puppal.CarePlan) (*browser, puppal.Care) {
	tb.Helper()
	care, _, err := w.Home(household).StartCare(tb.Context(), "", plan)
	check(tb, err)
	b := newBrowser(tb, w)
	b.cookies["puppal-sitter"] = skillstest.Must(w.Accounts.IssueSitterSession(tb.Context(), household, care.ID))(tb)
	return b, care
}

// household returns a world with the dog "momo", and its owner's browser.
func household(tb testing.TB) (*skillstest.World, *browser) {
	tb.Helper()
	w := skillstest.New(tb)
	w.AddPet(puppal.HomeID, "momo")
	return w, newMember(tb, w, puppal.HomeID, "Owner", true)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func submit(tb testing.TB, w *skillstest.World, sub skills.Submission) puppal.CheckIn {
	tb.Helper()
	c, _, err := w.Home(puppal.HomeID).Submit(tb.Context(), sub)
	check(tb, err)
	return c
}

func checkIns(tb testing.TB, w *skillstest.World, pet string) []puppal.CheckIn {
	tb.Helper()
	return skillstest.Must(w.Home(puppal.HomeID).CheckIns(tb.Context(), store.CheckInQuery{PetID: pet}))(tb)
}

// A reply is a response, read.
type reply struct {
	tb      testing.TB
	request string
	status  int
	header  http.Header
	body    string
}

func (b *browser) do(method, path, mediaType string, body io.Reader) reply {
	r := httptest.NewRequestWithContext(b.tb.Context(), method, b.origin+path, body)
	r.Header, r.RemoteAddr = b.header.Clone(), b.from
	r.Header.Set("Content-Type", mediaType)
	if strings.HasSuffix(path, "/check-ins") {
		r.Header.Set("Accept", "application/json")
	}
	for name, value := range b.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	recorder := httptest.NewRecorder()
	b.app.ServeHTTP(recorder, r)
	for _, c := range recorder.Result().Cookies() {
		b.cookies[c.Name] = c.Value
	}
	return reply{b.tb, method + " " + path, recorder.Code, recorder.Header(), recorder.Body.String()}
}

func (b *browser) get(path string) reply { return b.do(http.MethodGet, path, "", nil) }

// post sends a form, given as pairs of a name and a value.
func (b *browser) post(path string, pairs ...string) reply {
	return b.do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(filled(pairs...).Encode()))
}

// upload sends a form with a file.
func (b *browser) upload(path, name string, file []byte, pairs ...string) reply {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name, values := range filled(pairs...).Values {
		check(b.tb, parts.WriteField(name, values[0]))
	}
	skillstest.Must(skillstest.Must(parts.CreateFormFile(name, "upload"))(b.tb).Write(file))(b.tb)
	check(b.tb, parts.Close())
	return b.do(http.MethodPost, path, parts.FormDataContentType(), &body)
}

func (r reply) is(status int) reply {
	r.tb.Helper()
	if r.status != status {
		r.tb.Fatalf("%s: status %d, want %d\n%s", r.request, r.status, status, r.text())
	}
	return r
}

func (r reply) goesTo(path string) {
	r.tb.Helper()
	if got := r.is(http.StatusSeeOther).header.Get("Location"); got != path {
		r.tb.Fatalf("%s goes to %s, want %s", r.request, got, path)
	}
}

var tags = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)

func (r reply) text() string { return html.UnescapeString(tags.ReplaceAllString(r.body, " ")) }

func (r reply) has(text string) bool {
	return strings.Contains(r.text(), text) || strings.Contains(r.body, text)
}

func (r reply) shows(texts ...string) reply {
	r.tb.Helper()
	for _, text := range texts {
		if !r.has(text) {
			r.tb.Errorf("%s does not show %q:\n%s", r.request, text, r.text())
		}
	}
	return r
}

func (r reply) hides(texts ...string) reply {
	r.tb.Helper()
	for _, text := range texts {
		if r.has(text) {
			r.tb.Errorf("%s shows %q", r.request, text)
		}
	}
	return r
}

// find returns what a pattern's group matches in the page.
func (r reply) find(pattern string) string {
	r.tb.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.tb.Fatalf("%s has nothing like %s:\n%s", r.request, pattern, r.text())
	}
	return html.UnescapeString(match[1])
}

// link returns the path of the link that the page offers for another phone.
func (r reply) link() string {
	r.tb.Helper()
	return skillstest.Must(url.Parse(r.find(`id="link">([^<]+)`)))(r.tb).Path
}

func (r reply) receipt() (answer receipt) {
	r.tb.Helper()
	check(r.tb, json.Unmarshal([]byte(r.is(http.StatusOK).body), &answer))
	return answer
}
