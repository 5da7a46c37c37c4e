// Package api is PupPal's JSON API, for programs that hold a household's token.
//
// Package rest serves and describes the operations, loose reads their requests,
// and intake is what they share with the webhooks.
package api

import (
	"context"
	"net/http"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/api/rest"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/skills"
	"satchel/internal/version"
)

// A Config is what the API works on.
type Config struct {
	Service  *skills.Service
	Accounts account.Accounts
}

// A caller is a request that had a token.
type caller struct{ intake.Desk }

var errToken = puppal.Unauthorized.Refuse("Authorization",
	"The token is missing or wrong, or was revoked. Make an API token in the settings, and send it as Authorization: Bearer TOKEN.",
	"令牌缺失、错误或已被撤销。请在设置里创建 API 令牌，并以 Authorization: Bearer 令牌 的形式发送。")

// New returns the handler for /api/.
func New(config Config) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = w.Write(document()) // the caller has left
	})
	mux.Handle("/", rest.Handler(operations(), config.admit, config.Service.Log))
	return mux
}

func (c Config) admit(r *http.Request) (caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, errToken
	}
	who, err := c.Accounts.Identify(r.Context(), strings.TrimSpace(token), puppal.APIToken)
	if puppal.KindOf(err) == puppal.Unauthorized {
		err = errToken
	}
	s := c.Service
	return caller{intake.Desk{Home: s.Home(who.Household), Now: s.Now, Fetcher: intake.Fetcher{Guarded: s.Guarded}, Language: rest.Language(r)}}, err
}

func operations() []rest.Operation[caller] {
	const (
		pet     = " /api/v1/pets/{dog_id}"
		checkIn = " /api/v1/check-ins/{check_in_id}"
		care    = " /api/v1/care-sessions/{care_session_id}"
		promise = " To claim is to promise to deliver: whichever of the service and a caller comes first tells the owner, once."
	)
	return []rest.Operation[caller]{
		rest.Op("GET /api/v1/household", "getHousehold", "Say whose token this is.", caller.household),
		rest.Op("GET /api/v1/memory/{key}", "readMemory", "Read a memory key, such as dog:{dog_id}:state.", caller.memory),

		rest.Op("GET /api/v1/pets", "listPets", "List the pets.", caller.pets),
		rest.Op("POST /api/v1/pets", "savePet", "Add a pet. With the dog_id of one that exists, it changes the fields that are given.", caller.addPet),
		rest.Op("GET"+pet, "getPet", "Get a pet's profile.", caller.pet),
		rest.Op("PATCH"+pet, "changePet", "Change a profile. What is left out stays, null clears, and a list replaces the list.", caller.changePet),
		rest.Op("DELETE"+pet, "deletePet", "Delete a pet, with all its records and photos.", caller.deletePet),
		rest.Op("GET"+pet+"/state", "getState", "Get how a pet is doing now.", caller.state),
		rest.Op("GET"+pet+"/checklist", "getChecklist", "Get a date's meals and doses, and who has seen to them.", caller.checklist),
		rest.Op("GET"+pet+"/days", "listDays", "List the statistics of each date, oldest first.", caller.days),
		rest.Op("GET"+pet+"/trends", "getTrends", "Get which way health, happiness and energy are going.", caller.trends),
		rest.Op("GET"+pet+"/reviews", "listReviews", "List the nightly reviews, oldest first.", caller.reviews),
		rest.Op("GET"+pet+"/reviews/{date}", "getReview", "Get a date's review. Before its evening, it is the day so far.", caller.review),
		rest.Op("GET"+pet+"/voices", "listVoices", "List the morning voices, oldest first.", caller.voices),
		rest.Op("GET"+pet+"/voices/{date}", "getVoice", "Get a morning's voice.", caller.voice),
		rest.Op("POST"+pet+"/voice-claim", "claimVoice", "Claim this morning's voice."+promise, caller.claimVoice),
		rest.Op("POST"+pet+"/review-claim", "claimReview", "Claim the latest review that is due."+promise, caller.claimReview),
		rest.Op("GET"+pet+"/handbook", "getHandbook", "Get a pet's handbook. It is a preview if the pet has no open session and none is named.", caller.handbook),

		rest.Op("POST"+pet+"/check-ins", "checkIn", "Check a pet in. It is acknowledged once it is stored, unless wait says otherwise.", caller.addCheckIn).Uploading(intake.MaxUpload),
		rest.Op("GET"+pet+"/check-ins", "listCheckIns", "List a pet's check-ins, newest first.", caller.checkIns),
		rest.Op("GET"+checkIn, "getCheckIn", "Get a check-in, with the inputs of its score.", caller.checkIn),
		rest.Op("PATCH"+checkIn, "editMessage", "Edit a check-in's message. The original is kept beside it.", caller.editMessage),
		rest.Op("DELETE"+checkIn, "deleteCheckIn", "Delete a check-in, with its photo and alerts.", caller.deleteCheckIn),
		rest.Op("GET"+checkIn+"/photo", "getPhoto", "Get a check-in's photo, upright and without its location.", caller.photo),
		rest.Op("PUT"+checkIn+"/labels", "label", "Give a person's labels. They replace all of the model's.", caller.label),
		rest.Op("PUT"+checkIn+"/dismissed/{code}", "dismiss", "Take a finding out of the score and the statistics.", caller.dismiss),
		rest.Op("DELETE"+checkIn+"/dismissed/{code}", "restore", "Put a dismissed finding back.", caller.restore),
		rest.Op("DELETE"+checkIn+"/activities/{kind}", "retract", "Take back a check-in's activities of one kind.", caller.retract),
		rest.Op("POST"+checkIn+"/analysis", "reanalyse", "Ask the model again about a photo that was not analysed.", caller.reanalyse),

		rest.Op("GET /api/v1/alerts", "listAlerts", "List the owner's alerts, newest first.", caller.alerts),
		rest.Op("POST /api/v1/alerts/read", "markAlertsRead", "Mark the owner's alerts as read.", caller.markRead),

		rest.Op("GET /api/v1/care-sessions", "listCareSessions", "List care sessions, latest first.", caller.cares),
		rest.Op("POST /api/v1/care-sessions", "startCare", "Start care by a sitter. The answer has the handbook, the care code and the PIN.", caller.StartCare),
		rest.Op("GET"+care, "getCareSession", "Get a care session.", caller.care),
		rest.Op("PATCH"+care, "changeCare", "Extend or change a session. What is left out stays.", caller.changeCare),
		rest.Op("POST"+care+"/pin", "resetPIN", "Give a session a new PIN, and sign its sitters out.", caller.resetPIN),
		rest.Op("POST"+care+"/end", "endCare", "End care. The care code stops working at once.", caller.endCare),
	}
}

type household struct {
	ID       string        `json:"household_id"`
	Name     string        `json:"name"`
	Language lang.Language `json:"language"`
	HasModel bool          `json:"has_model" doc:"Without one, photos are kept but not analysed."`
	Version  string        `json:"version" doc:"PupPal's."`
}

func (c caller) household(ctx context.Context, _ struct{}) (household, error) {
	h, err := c.Home.Household(ctx)
	if err != nil {
		return household{}, err
	}
	hasModel, err := c.Home.HasModel(ctx)
	return household{h.ID, h.Name, h.Language, hasModel, version.Number}, err
}
