package api_test

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"io"
	"mime/multipart"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/api/apitest"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/testenv"
)

func TestMain(m *testing.M) { phototest.Main(m) }

type object = map[string]any

const (
	momo     = "/api/v1/pets/momo"
	checkIn  = "POST " + momo + "/check-ins"
	sessions = "/api/v1/care-sessions"
)

func picture(seed int) []byte { return phototest.JPEG(seed, 480, 360) }

// serve returns a server whose home household has the dog momo.
func serve(t *testing.T, w *skillstest.World) apitest.Server {
	t.Helper()
	w.AddPet(puppal.HomeID, "momo")
	return apitest.New(t, w, "")
}

func TestAValidatorAcceptsTheDocument(t *testing.T) {
	t.Parallel()
	validator := testenv.Installed(t, "openapi/bin/openapi-spec-validator")
	s := serve(t, skillstest.New(t))
	s.Token = ""
	document := s.OK("GET /api/openapi.json", nil).Has("openapi", "3.1.0",
		"paths./webhooks/puppal-photo.post.requestBody.content.application/json.schema.required", "[dog_id]")
	testenv.Run(t, validator, "--schema", "3.1", testenv.Write(t, "openapi.json", document.Body))
}

func TestTheManualNamesEveryOperation(t *testing.T) {
	t.Parallel()
	manual := string(testenv.Read(t, "../../../docs/puppal/api.md"))
	for _, operation := range serve(t, skillstest.New(t)).Operations() {
		method, path, _ := strings.Cut(strings.Replace(operation, "/api/v1", "", 1), " ")
		if !slices.ContainsFunc(strings.Split(manual, "\n"), func(line string) bool {
			return strings.Contains(line, "`"+path+"`") && strings.Contains(line, method)
		}) {
			t.Errorf("docs/puppal/api.md lacks %s", operation)
		}
	}
}

func TestEveryOperation(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		model := modeltest.New(t)
		w.Model = model.Model()
		s := apitest.New(t, w, "")
		s.OK("GET /api/v1/household", nil).Has("household_id", "home", "has_model", "true")
		tourPets(s)
		tourCheckIns(t, s, model)
		tourDays(s)
		tourCare(t, s)
		s.OK("DELETE "+momo, nil).Has("deleted", "momo")
		s.OK("GET /api/v1/pets", nil).Has("pets", "[]")
		if untried := slices.DeleteFunc(s.Untried(), func(op string) bool { return strings.Contains(op, "/webhooks/") }); len(untried) > 0 {
			t.Errorf("never tried: %q", untried)
		}
	})
}

func tourPets(s apitest.Server) {
	s.OK("POST /api/v1/pets", object{"dog_id": "momo", "profile": skillstest.Profile()}).Has("created", "true", "warnings", "absent")
	s.Call("POST /api/v1/pets", object{"name": "momo"}).Is(409).Has("field", "name")
	s.OK("PATCH "+momo, `{"weight": "21 lb", "breed": null, "vet": {"phone": "555-0101"}, "colour": "red"}`).Has("created", "false", "ignored", "[colour]")
	s.OK("GET "+momo, nil).Has("weight", "9.525", "breed", "absent", "vet.name", "Riverside Vets", "vet.phone", "555-0101", "medications.0.times", "[08:00]")
	s.OK("GET /api/v1/pets/", nil).Has("pets.#", "1", "pets.0.dog_id", "momo")
}

func tourCheckIns(t *testing.T, s apitest.Server, model *modeltest.Server) {
	sick := modeltest.Healthy()
	sick.Signs = []rules.Code{"vomit"}
	model.SeeNext(sick)
	id := s.Call(checkIn, object{"photo": picture(1)}).Is(202).Has("status", "pending", "anomaly_score", "null", "v2_posture", "null").Get("check_in_id")
	one := " /api/v1/check-ins/" + id
	s.Call("GET"+one+"/photo", nil).Is(409)
	s.OK("POST"+one+"/analysis", nil)
	s.Work()
	s.OK("GET"+one, nil).Has("status", "analysed", "c7_anomalies.0.code", "vomit", "anomaly_score", "0.6", "needs_owner_attention", "true", "inputs.mode", "owner")
	for query, width := range map[string]int{"": 480, "?thumbnail=true": 392} {
		if size, err := jpeg.DecodeConfig(bytes.NewReader(s.OK("GET"+one+"/photo"+query, nil).Body)); err != nil || size.Width != width {
			t.Errorf("photo%s is %d wide, want %d: %v", query, size.Width, width, err)
		}
	}

	s.OK("GET /api/v1/alerts?unread=true&dog_id=momo", nil).Has("alerts.#", "1", "alerts.0.check_in_id", id)
	s.OK("POST /api/v1/alerts/read", nil).Has("unread", "0")
	original := s.OK("GET"+one, nil).Get("message")
	s.OK("PATCH"+one, object{"message": "Only grass"}).Has("is_edited", "true", "edited_message", "Only grass", "message", original)
	s.OK("PATCH"+one, object{"edited_message": nil}).Has("is_edited", "false", "edited_message", "null")
	s.OK("PUT"+one+"/dismissed/vomit", nil).Has("c7_anomalies", "[]", "set_aside.0.code", "vomit")
	s.OK("DELETE"+one+"/dismissed/vomit", nil).Has("anomaly_score", "0.6")
	s.OK("PUT"+one+"/labels", object{"posture": "Playing", "v4_expression": "happy"}).Has("v2_posture", "playing", "labelled_by", "person", "anomaly_score", "0")

	logged := s.OK(checkIn, object{"activities": []string{"meal partial", "medication", "weight 9,4 kg"}, "by": "owner"}).Has("status", "logged").Get("check_in_id")
	s.OK("GET "+momo+"/checklist", nil).Has("checklist.0.due", "2027-03-08T08:00:00+01:00", "checklist.0.done.outcome", "partial", "checklist.1.done.medication", "Apoquel", "checklist.2.done", "null")
	s.OK("DELETE /api/v1/check-ins/"+logged+"/activities/meal", nil).Has("activities.#", "2", "activities.1.weight", "9.4")
	s.OK("DELETE /api/v1/check-ins/"+logged, nil)
	s.OK("GET "+momo+"/check-ins?date=today", nil).Has("check_ins.#", "1")
	s.OK("GET "+momo+"/state", nil).Has("photo_count_today", "1", "still_learning", "true")
}

func tourDays(s apitest.Server) {
	s.Call("GET "+momo+"/voices/today", nil).Is(404).Has("field", "date")
	s.OK("GET "+momo+"/reviews/today", nil).Has("final", "false", "photos", "1")
	s.OK("POST "+momo+"/review-claim", nil).Has("deliver", "false", "review", "null")
	for day, posture := range []string{"running", "walking", "sitting", "lying"} {
		s.Tick(skillstest.Start.AddDate(0, 0, day+1))
		s.OK(checkIn, object{"labels": object{"posture": posture, "expression": "relaxed"}})
	}
	s.OK("GET "+momo+"/trends?days=5", nil).Has("energy.direction", "declining", "days.#", "5", "from", "2027-03-08")
	s.OK("GET "+momo+"/days?from=2027-03-07", nil).Has("days.#", "6", "days.0.health_score", "null", "days.1.photos", "1")
	s.OK("GET "+momo+"/reviews", nil).Has("reviews.#", "4")
	s.OK("GET "+momo+"/reviews/yesterday", nil).Has("final", "true", "date", "2027-03-11")

	claimed := s.OK("POST "+momo+"/voice-claim", nil).Has("deliver", "true")
	claimed.Has("text", "~"+claimed.Get("voice.text"))
	s.OK("POST "+momo+"/voice-claim", nil).Has("deliver", "false", "text", "absent")
	s.OK("GET "+momo+"/voices/2027-03-12", nil).Has("text", claimed.Get("voice.text"))
	s.OK("GET "+momo+"/voices?from=today", nil).Has("voices.#", "1")

	const key = "GET /api/v1/memory/dog:momo:"
	s.OK(key+"profile", nil).Has("key", "dog:momo:profile", "value.emergency_contact.phone", "555-0199")
	s.OK(key+"state", nil).Has("value.last_photo_at", "2027-03-08T06:00:00Z")
	s.OK(key+"photos", nil).Has("value.#", "1", "value.0.v2_posture", "playing")
	s.OK(key+"stats", nil).Has("value.today.date", "2027-03-12", "value.week.energy.direction", "declining")
	s.OK(key+"stats.history?limit=3", nil).Has("value.0.date", "2027-03-12", "next_cursor", "2027-03-09")
	s.OK(key+"stats.history?limit=3&cursor=2027-03-09", nil).Has("value.#", "2", "next_cursor", "absent")
	s.Call("PUT /api/v1/memory/dog:momo:state", `{}`).Is(405)
}

func tourCare(t *testing.T, s apitest.Server) {
	s.OK("GET "+momo+"/handbook", nil).Has("preview", "true", "medications.0.dosage", "5.4 mg")
	started := s.OK("POST "+sessions, object{"dog_id": "momo", "days": 2}).Has("status", "active", "expires_at", "2027-03-14T06:00:00Z").Lacks("555-0199")
	id := started.Get("care_session_id")
	one := " " + sessions + "/" + id
	s.OK("PATCH"+one, object{"expires_at": "20 March 2027", "notes": "Key under the pot"}).Has("expires_at", "2027-03-20T22:59:00Z")
	s.OK("GET "+momo+"/handbook", nil).Has("care_session_id", id, "notes", "Key under the pot").Lacks("555-0199")
	skillstest.Must(s.AdmitSitter(t.Context(), started.Get("care_code"), s.OK("POST"+one+"/pin", nil).Get("pin")))(t)

	s.Call(checkIn, object{"source": "caregiver", "photo": picture(2), "note": "She vomited twice"}).Is(202)
	s.Work()
	const key = "GET /api/v1/memory/dog:momo:care_sessions"
	s.OK(key, nil).Has("value."+id+".handbook_generated_at", "2027-03-12T06:00:00Z", "value."+id+".caregiver_photos.0.alerted_owner", "true")
	s.OK(key+"."+id, nil).Has("value.status", "active")
	s.OK(key+"."+id+".caregiver_photos", nil).Has("value.#", "1", "value.0.anomaly_score", "0.6")

	s.SetClock(s.Now().Add(14 * time.Hour))
	s.OK("POST "+momo+"/review-claim", nil).Has("deliver", "true", "text", "~day in care")
	s.OK("POST "+momo+"/review-claim", nil).Has("deliver", "false", "review.date", "2027-03-12")

	s.OK("POST"+one+"/end", nil).Has("status", "ended", "reason", "manual")
	s.OK("GET"+one, nil).Has("care_code", "absent").Lacks(`"pin"`)
	s.OK("GET "+sessions, nil).Has("care_sessions.#", "1")
	s.OK("GET "+sessions+"?open=true", nil).Has("care_sessions", "[]")
}

func TestNoRouteOpensToAnotherHouseholdOrWithoutAToken(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s := serve(t, w)
		care := s.OK("POST "+sessions, object{"dog_id": "momo"}).Get("care_session_id")
		id := s.Call(checkIn, object{"photo": picture(1), "note": "vomited", "activities": "meal"}).Is(202).Get("check_in_id")
		s.Tick(skillstest.Start.Add(3 * time.Hour))
		stranger, revoked, sitter, nobody := s.As("other"), s.As(puppal.HomeID), s, s
		if err := s.Accounts.Revoke(t.Context(), puppal.HomeID, secret.Digest(revoked.Token)); err != nil {
			t.Fatal(err)
		}
		sitter.Token, nobody.Token = skillstest.Must(s.Accounts.IssueSitterSession(t.Context(), puppal.HomeID, care))(t), ""
		before := skillstest.Must(s.Home(puppal.HomeID).Revision(t.Context()))(t)

		fill := strings.NewReplacer("{dog_id}", "momo", "{check_in_id}", id, "{care_session_id}", care, "{date}", "today",
			"{code}", "vomit", "{kind}", "meal", "{key}", "dog:momo:profile")
		body := object{"dog_id": "momo", "care_session_id": care, "note": "hello", "message": "hello", "posture": "lying"}
		for _, operation := range s.Operations() {
			request := fill.Replace(operation)
			for _, caller := range []apitest.Server{revoked, sitter, nobody} {
				caller.Call(request, body).Is(401)
			}
			switch operation {
			case "GET /api/v1/household", "GET /api/v1/pets", "GET /api/v1/alerts", "GET " + sessions:
				stranger.OK(request, nil).Lacks("momo", "Momo", `"home"`)
			case "POST /api/v1/pets", "POST /webhooks/puppal-init": // to them it is a new pet, which needs a name
				stranger.Call(request, body).Is(400).Has("field", "name")
			default:
				stranger.Call(request, body).Is(404).Lacks("Momo")
			}
		}
		if after := skillstest.Must(s.Home(puppal.HomeID).Revision(t.Context()))(t); after != before {
			t.Errorf("the household was changed %d times", after-before)
		}
	})
}

func TestBadInputNamesItsField(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s := serve(t, w)
		one := " /api/v1/check-ins/" + s.OK(checkIn, object{"note": "fine"}).Get("check_in_id")
		for _, c := range []struct {
			request, body string
			status        int
			field         string
		}{
			{"POST /api/v1/pets", `{"name": "Rex"`, 400, "body"},
			{"POST /api/v1/pets", `["Rex"]`, 400, "body"},
			{"POST /api/v1/pets", "{\"name\": \"\xff\"}", 400, "body"},
			{"POST /api/v1/pets", `{"behavior": "` + strings.Repeat("a", 1<<20) + `"}`, 413, "body"},
			{"POST /api/v1/pets", `{"vet": ` + strings.Repeat("[", 100), 413, "body"},
			{"POST /api/v1/pets", `{"name": "Rex", "dog_id": "a/b"}`, 400, "dog_id"},
			{"PATCH " + momo, `{"dog_id": "rex"}`, 400, "dog_id"},
			{"PATCH " + momo, `{"name": null}`, 400, "name"},
			{"PATCH " + momo, `{"species": "ferret"}`, 400, "species"},
			{"PATCH " + momo, `{"profile": {"weight": "heavy"}}`, 400, "profile.weight"},
			{"PATCH " + momo, `{"timezone": "Mars"}`, 400, "timezone"},
			{"PATCH " + momo, `{"feeding": [{"time": "25:00"}]}`, 400, "feeding[0].time"},
			{"PATCH " + momo, `{"medications": [{"dosage": "5 mg"}]}`, 400, "medications[0].name"},
			{checkIn, `{}`, 400, "photo_url"},
			{checkIn, `{"photo": "***"}`, 400, "photo"},
			{checkIn, `{"photo": "aGVsbG8="}`, 400, "photo"},
			{checkIn, `{"photo_url": "photo.jpg"}`, 400, "photo_url"},
			{checkIn, `{"note": {"a": 1}}`, 400, "note"},
			{checkIn, `{"note": "a", "timestamp": "03/04/2027"}`, 400, "timestamp"},
			{checkIn, `{"note": "a", "source": "vet"}`, 400, "source"},
			{checkIn, `{"note": "a", "source": "caregiver"}`, 400, "care_session_id"},
			{checkIn, `{"note": "a", "urgent": "very"}`, 400, "urgent"},
			{checkIn, `{"note": "a", "wait": 121}`, 400, "wait"},
			{checkIn, `{"activities": ["walk", "swim"]}`, 400, "activities[1].kind"},
			{checkIn, `{"activities": [{"kind": "meal", "eaten": false}]}`, 400, "activities[0].eaten"},
			{checkIn, `{"activities": ["medication Apoquel refused"]}`, 400, "activities[0].outcome"},
			{checkIn, `{"activities": ["medication Apoquel not given"]}`, 400, "activities[0].outcome"},
			{checkIn, `{"labels": {"confidence": "NaN"}}`, 400, "labels.confidence"},
			{"PATCH" + one, `{}`, 400, "edited_message"},
			{"PUT" + one + "/labels", `{}`, 400, "posture"},
			{"PUT" + one + "/labels", `{"posture": "flying"}`, 400, "posture"},
			{"PUT" + one + "/dismissed/vomit", ``, 400, "code"},
			{"GET /api/v1/check-ins/%00", ``, 404, "check_in_id"},
			{"GET " + momo + "/check-ins?limit=201", ``, 400, "limit"},
			{"GET " + momo + "/check-ins?cursor=x", ``, 400, "cursor"},
			{"GET " + momo + "/days?from=2020-01-01", ``, 400, "from"},
			{"GET " + momo + "/reviews/2027-02-30", ``, 400, "date"},
			{"GET " + momo + "/reviews/2027-03-09", ``, 400, "date"},
			{"GET /api/v1/alerts?dog_id=rex", ``, 404, "dog_id"},
			{"GET /api/v1/memory/dog:momo:secrets", ``, 404, "key"},
			{"POST " + sessions, `{}`, 400, "dog_id"},
			{"POST " + sessions, `{"dog_id": "momo", "expires_at": "2027-01-01"}`, 400, "expires_at"},
			{"POST " + sessions, `{"dog_id": "momo", "language": "fr"}`, 400, "language"},
		} {
			s.Call(c.request, c.body).Is(c.status).Has("field", c.field, "error", "~"+c.field+": ")
		}
		s.OK("GET "+momo+"/check-ins", nil).Has("check_ins.#", "1")

		s.Call("GET /api/v1/pets/rex", nil).Has("error", `dog_id: There is no pet "rex".`, "how_to_fix", "Check the ID, or add the pet first.")
		s.Call("GET /api/v1/pets/rex", nil, "Accept-Language", "zh-CN,en").Has("how_to_fix", "请核对 ID，或先添加宠物。")
		s.Call("GET /api/v2", nil).Is(404).Has("how_to_fix", "~openapi.json")
	})
}

func TestAnInternalErrorIsNotDescribed(t *testing.T) {
	t.Parallel()
	s := serve(t, skillstest.New(t))
	s.Store.Close()
	s.Call("GET /api/v1/pets", nil).Is(500).Has("error", "Something went wrong inside PupPal.").Lacks("sql")
}

func form(t *testing.T, photo io.Reader, fields ...string) (io.Reader, string) {
	t.Helper()
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	for i := 0; i < len(fields); i += 2 {
		fmt.Fprint(skillstest.Must(writer.CreateFormField(fields[i]))(t), fields[i+1])
	}
	skillstest.Must(io.Copy(skillstest.Must(writer.CreateFormFile("photo", "momo.jpg"))(t), photo))(t)
	writer.Close()
	return &body, writer.FormDataContentType()
}

func TestUploads(t *testing.T) {
	t.Parallel()
	w := skillstest.New(t)
	w.Model = modeltest.New(t).Model()
	s := serve(t, w)
	s.WorkAtOnce()
	send := func(photo []byte, fields ...string) apitest.Answer {
		body, kind := form(t, bytes.NewReader(photo), fields...)
		return s.Call(checkIn+"?wait=120", body, "Content-Type", kind)
	}
	first := send(picture(1), "note", "In the park", "activities", `["walk", {"kind": "play"}]`).Is(200).Has("status", "analysed", "activities.#", "2")
	s.OK(checkIn, object{"photo": picture(1)}).Has("duplicate", "true", "check_in_id", first.Get("check_in_id"))
	send([]byte("not a picture"), "note", "He had a seizure").Is(200).Has("photo_error.field", "photo", "has_photo", "false", "needs_owner_attention", "true")
	send(make([]byte, 30<<20+1)).Is(413).Has("field", "photo")

	body, kind := form(t, bytes.NewReader(picture(2)))
	s.Call(checkIn, io.LimitReader(body, 2000), "Content-Type", kind).Is(400).Has("field", "body")
	s.Call(checkIn, io.LimitReader(bytes.NewReader(make([]byte, intake.MaxUpload+1)), intake.MaxUpload+1)).Is(413).Has("error", "~42 MB")
}

func TestRepeatsCountOnce(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s := serve(t, w)
		at := func(minutes time.Duration) { s.SetClock(skillstest.Start.Add(minutes * time.Minute)) }
		s.OK(checkIn, object{"note": "slept well"}, "Idempotency-Key", "a").Has("duplicate", "false")
		s.Call(checkIn, object{"note": "vomited"}, "Idempotency-Key", "a").Is(409).Has("field", "Idempotency-Key")

		at(14)
		s.OK(checkIn, object{"activities": "walk"}).Has("duplicate", "false")
		at(28)
		s.OK(checkIn, object{"activities": "walk"}).Has("duplicate", "true")
		at(30)
		s.OK(checkIn, object{"activities": "walk"}).Has("duplicate", "false")

		s.OK(checkIn, object{"activities": "medication"})
		at(60)
		s.Call(checkIn, object{"activities": "medication"}).Is(409).Has("field", "confirmed")
		s.OK(checkIn, object{"activities": "medication", "confirmed": true}).Has("duplicate", "false")
		s.OK(checkIn, object{"note": " slept well\r\n", "idempotency_key": "a"}).Has("duplicate", "true")
	})
}

func TestPagesCoverEachRecordOnce(t *testing.T) {
	t.Parallel()
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		s := serve(t, w)
		const n = 5
		for i := range n { // at one instant, so that only their IDs order them
			care := s.OK("POST "+sessions, object{"dog_id": "momo", "notes": i}).Get("care_session_id")
			s.OK(checkIn, object{"note": fmt.Sprint("vomited, take ", i), "care_session_id": care})
		}
		for path, id := range map[string]string{
			momo + "/check-ins": "check_ins.%d.check_in_id", sessions: "care_sessions.%d.care_session_id", "/api/v1/alerts": "alerts.%d.id",
		} {
			var ids []string
			for cursor := ""; cursor != "absent"; {
				page := s.OK("GET "+path+"?limit=2&cursor="+cursor, nil)
				ids, cursor = append(ids, page.Get(fmt.Sprintf(id, 0)), page.Get(fmt.Sprintf(id, 1))), page.Get("next_cursor")
			}
			if distinct := slices.Compact(slices.Sorted(slices.Values(ids[:n]))); len(distinct) != n || ids[n] != "absent" {
				t.Errorf("%s gave %q", path, ids)
			}
		}
	})
}
