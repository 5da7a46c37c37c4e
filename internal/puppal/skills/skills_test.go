package skills_test

import (
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

func TestMain(m *testing.M) { phototest.Main(m) }

func TestWorryingNoteAlertsWithoutAModel(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		ctx, home := t.Context(), w.Home(puppal.HomeID)
		w.AddPet(puppal.HomeID, "momo")
		care, _, err := home.StartCare(ctx, "", puppal.CarePlan{PetIDs: []string{"momo"}})
		if err != nil {
			t.Fatal(err)
		}
		c, _, err := home.Submit(ctx, skills.Submission{PetID: "momo", CareID: care.ID, Note: "barfed on the rug", Photo: phototest.JPEG(1, 320, 240)})
		if err != nil || !c.Alerted || c.Status != puppal.Pending {
			t.Fatalf("got %+v, %v", c, err)
		}
		w.Tick(skillstest.Start.Add(15 * time.Hour))
		if c = skillstest.Must(home.CheckIn(ctx, c.ID))(t); c.Status != puppal.NotAnalysed {
			t.Errorf("status %s", c.Status)
		}
		for _, a := range skillstest.Must(home.Alerts(ctx, store.AlertQuery{}))(t) {
			t.Log(a.Kind, a.Title, "|", a.Body)
		}
	})
}
