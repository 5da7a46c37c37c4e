package demo_test

import (
	"maps"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/demo"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

func TestMain(m *testing.M) { phototest.Main(m) }

func TestTheRulesTellTheStory(t *testing.T) {
	t.Setenv("TZ", skillstest.Zone)
	for _, l := range []lang.Language{lang.English, lang.Chinese} {
		w, ctx := skillstest.New(t), t.Context()
		home := w.Home(puppal.HomeID)
		w.SetClock(skillstest.Start.Add(7 * time.Hour))
		if err := home.Rename(ctx, "", l); err != nil {
			t.Fatal(err)
		}
		if err := demo.Fill(ctx, w.Service); err != nil {
			t.Fatal(err)
		}
		got := map[puppal.AlertKind]int{}
		for _, alert := range skillstest.Must(home.Alerts(ctx, store.AlertQuery{Inbox: puppal.OwnerInbox}))(t) {
			if alert.Push {
				got[alert.Kind]++
			}
			t.Log(alert.At, alert.Push, alert.Title, "|", alert.Body)
		}
		if want := (map[puppal.AlertKind]int{puppal.ReviewAlert: 1, puppal.CheckInAlert: 1, puppal.SummaryAlert: 3}); !maps.Equal(got, want) {
			t.Errorf("%s: pushed %v, want %v", l, got, want)
		}
		for c, err := range home.EachCheckIn(ctx, store.CheckInQuery{}) {
			if err != nil || c.Status != puppal.Analysed || !c.Photo.Developed() || c.TakenAt.After(w.Now()) {
				t.Fatalf("%+v, %v", c, err)
			}
		}
		if !skillstest.Must(home.Household(ctx))(t).Sample {
			t.Error("the household is not marked as a sample")
		}
		skillstest.Must(w.Accounts.SignIn(ctx, demo.Login, demo.Password, "test"))(t)
		if demo.Fill(ctx, w.Service) == nil {
			t.Error("a household with pets was filled")
		}
	}
}
