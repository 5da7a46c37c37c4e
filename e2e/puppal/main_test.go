package puppal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/server"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

const (
	pet           = "momo" // the only one, where one is enough
	webhookSecret = "a-secret-for-webhooks"
	worry         = "she vomited blood twice" // which is sent as the sitter's
)

func must[T any](value T, err error) func(testing.TB) T { return skillstest.Must(value, err) }

func check(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

// eventually is [testenv.Eventually] for a question that is not cheap to ask.
func eventually(tb testing.TB, what string, happened func() bool) {
	tb.Helper()
	testenv.Eventually(tb, what, func() bool {
		if happened() {
			return true
		}
		time.Sleep(100 * time.Millisecond)
		return false
	})
}

// A site is an installation's surroundings: a scripted model, and an owner who is notified.
type site struct {
	puppaltest.Options
	model     *modeltest.Server
	code, pin string // of the one pet's care

	mu    sync.Mutex
	heard []string
}

func newSite(tb testing.TB) *site {
	s := &site{model: modeltest.Start()}
	tb.Cleanup(s.model.Close)
	owner := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if message, err := io.ReadAll(r.Body); err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.heard = append(s.heard, string(message))
		}
	}))
	tb.Cleanup(owner.Close)
	s.Data, s.Env = tb.TempDir(), []string{
		"PUPPAL_MODEL_URL=" + s.model.Model().URL, "PUPPAL_MODEL=" + modeltest.Name, "OPENAI_API_KEY=" + modeltest.Key,
		"PUPPAL_NOTIFY=generic+" + owner.URL + "/a-secret-topic?contenttype=text/plain", "WORKER_WEBHOOK_SECRET=" + webhookSecret,
		"PUPPAL_PUBLIC_URL=https://pets.example", "PUPPAL_METRICS_TOKEN=a-secret-for-metrics",
	}
	return s
}

// withPet opens the site's records, and adds the one pet.
func (s *site) withPet(tb testing.TB) *server.Node {
	records := puppaltest.Open(tb, s.Storage)
	s.code, s.pin = addPet(tb, records.Home(puppal.HomeID), pet, "Momo")
	return records
}

// addPet adds a pet that is with a sitter, and returns the care code and the PIN.
func addPet(tb testing.TB, home skills.Home, id, name string) (code, pin string) {
	profile := skillstest.Profile()
	profile.Name, profile.Timezone = name, evening
	_, _, err := home.SavePet(tb.Context(), id, profile)
	check(tb, err)
	care, pin, err := home.StartCare(tb.Context(), "", puppal.CarePlan{PetIDs: []string{id}})
	check(tb, err)
	return care.Code, pin
}

// told returns how many notifications held all of some texts.
func (s *site) told(texts ...string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
next:
	for _, message := range s.heard {
		for _, text := range texts {
			if !strings.Contains(message, text) {
				continue next
			}
		}
		n++
	}
	return n
}

// evening is a zone in which the tests start between 22:00 and 23:00: today's voice
// and review are past, and nothing else comes due.
var evening = fmt.Sprintf("Etc/GMT%+d", (time.Now().UTC().Hour()+14)%24-12)

// oversleep puts a pet's schedule where it would be had nothing run since dawn, some days ago.
func oversleep(ctx context.Context, tx *store.Tx, id string, days int) error {
	p, err := tx.Pet(ctx, id)
	if err != nil {
		return err
	}
	date := p.Date(time.Now()).Add(-days)
	p.NextVoice, p.NextReview = date.At("09:00", p.Zone()), date.At("21:00", p.Zone())
	return tx.PutPet(ctx, p)
}

var client = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 100, ExpectContinueTimeout: time.Hour},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// An answer has the status 0, and the error as its body, if there was none.
type answer struct {
	status  int
	body    string
	cookies []*http.Cookie
}

// ask sends a request with some headers, each a name and then a value.
func ask(method, address string, body io.Reader, headers ...string) answer {
	r, err := http.NewRequest(method, address, body)
	if err != nil {
		return answer{body: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	reply, err := client.Do(r)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{reply.StatusCode, string(text), reply.Cookies()}
}

func get(address string, headers ...string) answer {
	return ask(http.MethodGet, address, nil, headers...)
}

func submit(address string, form url.Values, headers ...string) answer {
	return ask(http.MethodPost, address, strings.NewReader(form.Encode()), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func metrics(node *puppaltest.Node) string {
	return get(node.URL+"/metrics", "Authorization", "Bearer a-secret-for-metrics").body
}

// An upload is a check-in as a client holds it. Sending it again counts once.
type upload struct {
	household, token string
	pet, key, note   string
	photo            []byte
	id               string // once it is acknowledged
}

func newUpload(seed int, note string) *upload {
	return &upload{household: puppal.HomeID, token: webhookSecret, pet: pet, key: fmt.Sprint("upload-", seed), note: note, photo: phototest.JPEG(seed, 320, 240)}
}

func (u *upload) form() (body *bytes.Buffer, headers []string) {
	body = new(bytes.Buffer)
	form := multipart.NewWriter(body)
	_, _ = form.WriteField("dog_id", u.pet), form.WriteField("caregiver_note", u.note)
	if u.note == worry {
		_ = form.WriteField("source", "caregiver")
	}
	if u.photo != nil {
		file, _ := form.CreateFormFile("photo", "photo.jpg")
		_, _ = file.Write(u.photo)
	}
	form.Close()
	return body, []string{"Content-Type", form.FormDataContentType(), "X-Webhook-Secret", u.token, "Idempotency-Key", u.key}
}

const photoHook = "/webhooks/puppal-photo?wait=false"

func (u *upload) send(site string) answer {
	body, headers := u.form()
	return u.noted(ask(http.MethodPost, site+photoHook, body, headers...))
}

func (u *upload) noted(a answer) answer {
	var receipt struct {
		ID string `json:"check_in_id"`
	}
	if a.status/100 == 2 && json.Unmarshal([]byte(a.body), &receipt) == nil {
		u.id = receipt.ID
	}
	return a
}

func (u *upload) mustSend(tb testing.TB, site string) *upload {
	tb.Helper()
	if a := u.send(site); u.id == "" {
		tb.Fatalf("a check-in was refused: %d %s", a.status, a.body)
	}
	return u
}

// awaitQuiet returns once no pet is due and no task is left.
func awaitQuiet(tb testing.TB, records *server.Node) {
	tb.Helper()
	for last, left := 0, -1; left != 0; last = left {
		eventually(tb, "the background work moves on", func() bool {
			err := records.Store.Writer.QueryRowContext(tb.Context(), `SELECT (SELECT count(*) FROM pets WHERE due_at <= $1) +
				(SELECT count(*) FROM river_job WHERE state <> 'completed')`, time.Now().UnixMilli()).Scan(&left)
			return err == nil && (left == 0 || left != last)
		})
	}
}

// wantKept checks that acknowledged uploads are stored and analysed, with whole prints,
// and that each worry raised an alert.
func wantKept(tb testing.TB, records *server.Node, uploads ...*upload) {
	tb.Helper()
	for _, u := range uploads {
		home := records.Home(u.household)
		c, err := home.CheckIn(tb.Context(), u.id)
		if err != nil || c.Status != puppal.Analysed || c.Note != u.note || c.Photo.Upload != secret.Digest(u.photo) {
			tb.Fatalf("%s was acknowledged as %q, and is now %+v, %v", u.key, u.id, c, err)
		}
		for size, digest := range map[puppal.Size]string{puppal.FullSize: c.Photo.Full, puppal.ThumbSize: c.Photo.Thumb} {
			if file, err := home.Photo(tb.Context(), c, size); err != nil || secret.Digest(file) != digest {
				tb.Errorf("the %s of %s is damaged: %v", size, u.key, err)
			}
		}
		if u.note == worry && (!c.Alerted || must(home.CountAlerts(tb.Context(), store.AlertQuery{CheckInID: u.id}))(tb) == 0) {
			tb.Errorf("%s raised no alert", u.key)
		}
	}
}

// wantDelivered checks that the owner was told of every alert that is to be pushed,
// and returns how many there are.
func (s *site) wantDelivered(tb testing.TB, records *server.Node) (pushed int) {
	tb.Helper()
	home := records.Home(puppal.HomeID)
	for _, alert := range must(home.Alerts(tb.Context(), store.AlertQuery{}))(tb) {
		if !alert.Push {
			continue
		}
		pushed++
		deliveries := must(home.Deliveries(tb.Context(), alert.ID))(tb)
		if len(deliveries) != 1 || deliveries[0].State != puppal.Sent || s.told(alert.Title, alert.Path()) == 0 {
			tb.Errorf("the owner did not hear %q: %+v", alert.Title, deliveries)
		}
	}
	return pushed
}

// scale returns the size of a fault run: the full one takes minutes, so it is asked for.
func scale(quick, full int) int {
	if os.Getenv("SATCHEL_FULL") == "1" {
		return full
	}
	return quick
}
