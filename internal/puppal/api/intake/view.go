package intake

import (
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// A Source says who a check-in is from, and so which skill judges it.
type Source string

// The sources.
const (
	Owner     Source = "owner"
	Caregiver Source = "caregiver"
)

// Sources lists them.
var Sources = []Source{Owner, Caregiver}

// A CheckIn is one as it is sent.
type CheckIn struct {
	ID         string        `json:"check_in_id"`
	PetID      string        `json:"dog_id"`
	Status     puppal.Status `json:"status"`
	TakenAt    time.Time     `json:"timestamp"`
	ReceivedAt time.Time     `json:"received_at"`
	Date       rules.Date    `json:"date" doc:"In the pet's time zone."`
	Source     Source        `json:"source"`
	Skill      string        `json:"skill" doc:"photo-analyze or care-monitor."`
	By         string        `json:"by,omitempty"`
	CareID     string        `json:"care_session_id,omitempty"`

	HasPhoto   bool              `json:"has_photo"`
	PhotoURL   string            `json:"photo_url,omitempty" doc:"A path of this API, once the photo is ready."`
	ThumbURL   string            `json:"thumbnail_url,omitempty"`
	Note       string            `json:"note,omitempty"`
	Activities []puppal.Activity `json:"activities,omitempty"`
	Urgent     bool              `json:"urgent,omitempty"`

	Posture     *rules.Posture     `json:"v2_posture" doc:"Null, like the other two labels, until a model or a person has given one."`
	Expression  *rules.Expression  `json:"v4_expression"`
	Environment *rules.Environment `json:"v5_environment"`
	Labels      *rules.Observation `json:"labels,omitempty"`
	LabelledBy  string             `json:"labelled_by,omitempty" doc:"model or person."`
	Model       string             `json:"model,omitempty"`
	ModelError  string             `json:"model_error,omitempty"`

	Findings       []rules.Finding `json:"c7_anomalies" doc:"Worst first."`
	SetAside       []rules.Finding `json:"set_aside,omitempty" doc:"Muted or dismissed."`
	Score          *float64        `json:"anomaly_score" doc:"From 0 to 1. Null if there is no usable photo and no finding."`
	Severity       rules.Severity  `json:"severity"`
	NeedsAttention bool            `json:"needs_owner_attention"`
	Alerted        bool            `json:"alerted_owner"`
	FirstAnomaly   bool            `json:"first_anomaly,omitempty" doc:"The first finding of a sitter's session."`
	RuleVersion    int             `json:"rule_version"`

	Message       string             `json:"message"`
	IsEdited      bool               `json:"is_edited"`
	EditedMessage *string            `json:"edited_message"`
	Unlocked      []puppal.Milestone `json:"unlocked,omitempty"`
}

// CheckInOf returns a check-in's view.
func CheckInOf(c puppal.CheckIn) CheckIn {
	view := CheckIn{
		ID: c.ID, PetID: c.PetID, Status: c.Status, TakenAt: c.TakenAt, ReceivedAt: c.ReceivedAt, Date: c.Date,
		Source: Owner, Skill: "photo-analyze", By: c.By.Name, CareID: c.CareID,
		HasPhoto: c.Photo != nil, Note: c.Note, Activities: c.Activities, Urgent: c.Urgent, Model: c.Model, ModelError: c.ModelError,
		Findings: append([]rules.Finding{}, c.Result.Findings...), SetAside: c.Result.SetAside, Score: c.Result.Score, Severity: c.Result.Severity,
		NeedsAttention: c.Result.NeedsAttention(), Alerted: c.Alerted, FirstAnomaly: c.Result.FirstAnomaly, RuleVersion: c.Result.Version,
		Message: c.Message, IsEdited: c.EditedMessage != "", Unlocked: c.Unlocked,
	}
	if c.CareID != "" {
		view.Source, view.Skill = Caregiver, "care-monitor"
	}
	if c.Photo.Developed() {
		view.PhotoURL = "/api/v1/check-ins/" + c.ID + "/photo"
		view.ThumbURL = view.PhotoURL + "?thumbnail=true"
	}
	if o := c.Observation(); o != nil {
		view.Labels, view.LabelledBy = o, "model"
		view.Posture, view.Expression, view.Environment = &o.Posture, &o.Expression, &o.Environment
	}
	if c.Labels != nil {
		view.LabelledBy = "person"
	}
	if view.IsEdited {
		view.EditedMessage = &c.EditedMessage
	}
	return view
}

// A Care is a session as it is sent: with nothing about its PIN, and no code once it is over.
type Care struct {
	ID     string            `json:"care_session_id"`
	Status puppal.CareStatus `json:"status"`
	puppal.CarePlan
	Code      string           `json:"care_code,omitempty" doc:"It opens nothing without the PIN."`
	CreatedAt time.Time        `json:"created_at"`
	EndedAt   time.Time        `json:"ended_at,omitzero"`
	Reason    puppal.EndReason `json:"reason,omitempty"`
}

// CareOf returns a session's view.
func CareOf(c puppal.Care, now time.Time) Care {
	view := Care{ID: c.ID, Status: c.Status(now), CarePlan: c.CarePlan, Code: c.Code, CreatedAt: c.CreatedAt}
	if view.Status == puppal.CareEnded {
		view.Code, view.EndedAt, view.Reason = "", c.Until(), c.EndReason
		if c.EndedAt.IsZero() {
			view.Reason = puppal.Expired
		}
	}
	return view
}
