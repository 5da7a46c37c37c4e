package app

import (
	"strings"
	"testing"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/web"
)

func TestStory(t *testing.T) {
	t.Parallel()
	s, model := newSite(t, web.Config{}), modeltest.New(t).Model()
	owner := newPhone(t, s.URL)

	owner.open(web.SetUpPath(skillstest.Must(s.Accounts.SetUpToken(t.Context(), puppal.HomeID))(t)))
	owner.fill("name", "Owner", "login", "owner", "password", "short")
	owner.tap("Create my account")
	owner.sees("Choose a password of 8")
	if got := owner.value("login") + " " + owner.value("password"); got != "owner short" {
		t.Errorf("the refused form holds %q", got)
	}
	owner.fill("password", "correct horse")
	owner.tap("Create my account")

	owner.sees("Tell us about your pet")
	owner.tap("Add a meal")
	owner.tap("Add a meal")
	owner.fill("name", "Momo <b>", "weight", "12,5 kg", "feeding[0].time", "3", "feeding[1].time", "8", "feeding[2].time", "6 pm",
		"medications[0].name", "Apoquel", "medications[0].times", "8:00", "vet.phone", "555-0100", "emergency_contact.phone", "555-0199")
	owner.tap("Remove this meal")
	owner.tap("Continue")
	owner.fill("url", model.URL, "name", model.Name, "key", model.Key)
	owner.tap("Test it")
	owner.sees("It works")
	owner.tap("Continue")
	owner.tap("Finish")
	owner.sees("Say hello with a photo")
	pet := skillstest.Must(s.Home(puppal.HomeID).Pets(t.Context()))(t)[0]
	if pet.WeightKg != 12.5 || pet.Timezone != skillstest.Zone || len(pet.Feeding) != 2 || pet.Feeding[1].Time != "18:00" {
		t.Errorf("saved %+v", pet.Profile)
	}

	owner.shoot(phototest.JPEG(1, 640, 480))
	owner.tap("Send")
	owner.sees("Taking a look")
	s.Work()
	owner.sees("Concern score")
	owner.sees("New skill: Health score")
	owner.until(`document.querySelector("img.photo").naturalWidth === 640`)

	owner.tap("Care")
	owner.tap("Plan care")
	owner.sees("No other phone can open")
	owner.fill("caregiver_name", "Neighbour")
	owner.tap("Preview the handbook")
	owner.sees("What the sitter will read")
	owner.tap("Make the link and PIN")
	link, pin := owner.text("link"), owner.text("pin")

	sitter := newPhone(t, s.URL)
	sitter.open(strings.TrimPrefix(link, s.URL))
	sitter.fill("pin", "0")
	sitter.tap("Open")
	sitter.sees("do not match")
	sitter.fill("pin", pin)
	sitter.tap("Open")
	sitter.sees("Momo <b>")
	sitter.lacks("555-0199")

	// The owner's dose reaches the sitter's open page before the sitter can give another.
	owner.tap("Today")
	owner.tap("Log dose 08:00")
	owner.sees("Given at")
	sitter.sees("Given at")
	sitter.tap("Dose")
	sitter.sees("Owner already gave Apoquel")
	sitter.tap("Log dose Apoquel")
	sitter.sees("A second dose was given")
	sitter.tap("Cancel")
	sitter.tap("Close")
	sitter.tap("Walk")
	sitter.tap("Undo")
	sitter.sees("Taken back")

	sitter.tap("Note")
	sitter.fill("note", "She collapsed in the hall <img src=x onerror=alert(1)>")
	sitter.tap("Send")
	sitter.sees("Call the vet now")
	sitter.until(`document.querySelector('.worry a[href="tel:5550100"]')`)
	owner.tap("Urgent · Momo <b>")
	owner.sees("She collapsed in the hall <img src=x onerror=alert(1)>")
	if n := len(s.checkIns(t, pet.ID)); n != 4 {
		t.Errorf("%d check-ins, want the photo, one dose, the walk that was taken back and the note", n)
	}

	sitter.tap("Today")
	sitter.until(kept + `.includes("/sit/handbook")`)
	owner.tap("Care")
	owner.tap("Momo <b> · Neighbour")
	owner.tap("End care now")
	owner.until(`document.querySelector("#ask[open]")`)
	owner.tap("End care now")
	sitter.sees("This care has ended")
	sitter.lacks("Momo", "555-0100")
	sitter.until(kept + `.length === 0`)

	owner.until(kept + `.length > 0`)
	owner.tap("Settings")
	owner.tap("Sign out")
	owner.sees("Forgot the password?")
	owner.until(kept + `.length === 0`)
}
