package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"satchel/internal/puppal"
	"satchel/internal/puppal/demo"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/web"
	"satchel/internal/testenv"
)

// tour shows every page and sheet of the demo, and lets look at each.
func tour(t *testing.T, l lang.Language, look func(p *phone, name string)) {
	ctx := t.Context()
	s := newSite(t, web.Config{Demo: true, PublicURL: "https://puppal.example.org", Hermes: func(context.Context) (hermesctl.Status, error) {
		return hermesctl.Status{Hermes: hermesctl.Hermes{Path: "hermes", Version: hermesctl.Oldest}, Gateway: hermesctl.Gateway{State: "stopped"}, Problem: hermesctl.ErrNoProfile}, nil
	}})
	s.SetClock(skillstest.Start.Add(11*time.Hour + 20*time.Minute))
	home := s.Home(puppal.HomeID)
	check(t, home.Rename(ctx, "", l))
	check(t, demo.Fill(ctx, s.Service))
	pet := skillstest.Must(home.Pets(ctx))(t)[0]
	photos := skillstest.Must(home.CheckIns(ctx, store.CheckInQuery{PetID: pet.ID, WithPhoto: true}))(t)
	worst := slices.MaxFunc(photos, func(a, b puppal.CheckIn) int { return int(a.Result.Severity - b.Result.Severity) })

	p := newPhone(t, s.URL)
	visit := func(name, path string) {
		p.open(path)
		look(p, name)
	}
	sheet := func(id string) {
		p.until(fmt.Sprintf(`document.getElementById(%q).showModal() ?? true`, id))
		look(p, "sheet-"+id)
		p.until(`document.querySelector("dialog[open]").close() ?? true`)
	}
	submit := func(selector, then string) {
		p.until(fmt.Sprintf(`document.querySelector(%q).click() ?? true`, selector))
		p.until(fmt.Sprintf(`document.querySelector(%q)`, then))
	}
	p.open("/sign-in")
	if l == lang.Chinese {
		submit("[name=language]", "html[lang^=zh]")
	}
	look(p, "sign-in")
	submit("#demo", ".page-today")
	look(p, "today")
	for _, id := range []string{"doses", "more", "note"} {
		sheet(id)
	}
	visit("check-in", "/check-ins/"+photos[0].ID)
	sheet("labels")
	visit("finding", "/check-ins/"+worst.ID)
	visit("day", "/pets/"+pet.ID+"/days/"+string(worst.Date))
	for _, name := range []string{"timeline", "health", "skills", "report", "profile", "leave"} {
		visit(name, "/pets/"+pet.ID+"/"+name)
	}
	for _, name := range []string{"alerts", "settings", "import", "offline", "missing"} {
		visit(name, "/"+name)
	}
	for _, name := range []string{"notifications", "model", "family", "tokens", "password", "hermes"} {
		visit(name, "/settings/"+name)
	}
	visit("cares", "/care")
	visit("plan", "/new-care")
	submit("#start", "#pin")
	look(p, "care")

	code, pin := p.text("code"), p.text("pin")
	visit("pin", "/c/"+code)
	p.fill("pin", pin)
	submit("main button", ".page-sit")
	look(p, "sit")
	sheet("urgent")
	visit("handbook", "/sit/handbook")
	care := skillstest.Must(s.Store.CareByCode(ctx, code))(t).Record
	_, _, err := home.Submit(ctx, skills.Submission{
		PetID: pet.ID, CareID: care.ID, Note: l.Pick("She just ate half a bar of dark chocolate", "她刚刚吃了半块黑巧克力"),
		Activities: []puppal.Activity{{Kind: puppal.Feeding, Due: pet.Date(s.Now()).At(rules.Clock("18:00"), pet.Zone())}},
	})
	check(t, err)
	visit("worry", "/sit")
	s.down.Store(true)
	p.shoot(phototest.JPEG(1, 640, 480))
	look(p, "sheet-compose")
	submit("#compose button[autofocus]", "body.offline #queue li")
	look(p, "queue")
	skillstest.Must(home.EndCare(ctx, care.ID, puppal.Manual))(t)
	s.down.Store(false)
	p.until(`document.querySelector(".page-ended #queue .error")`)
	look(p, "ended")

	other := skillstest.Must(s.AddHousehold(ctx, puppal.Household{Language: l}))(t)
	visit("join", web.SetUpPath(skillstest.Must(s.Accounts.SetUpToken(ctx, other.HouseholdID))(t)))
	p.fill("name", "A", "login", "a", "password", "long enough")
	submit("main button", ".page-profile")
	look(p, "new-pet")
	p.fill("name", "Momo")
	submit("#save", ".page-model")
	visit("first-day", "/")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryPageIsAccessibleAndFitsThePhone(t *testing.T) {
	t.Parallel()
	axe := string(testenv.Read(t, testenv.Installed(t, "web/node_modules/axe-core/axe.min.js")))
	const audit = `axe.run(%s).then(({violations}) => violations.filter((v) => ["serious", "critical"].includes(v.impact))
		.map((v) => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`
	tour(t, lang.English, func(p *phone, name string) {
		if !ask[bool](p, `"axe" in window`) {
			ask[bool](p, axe+";true")
		}
		problems := ask[[]string](p, fmt.Sprintf(audit, `{resultTypes: ["violations"], preload: false}`))
		p.prefer("dark")
		problems = append(problems, ask[[]string](p, fmt.Sprintf(audit, `{resultTypes: ["violations"], preload: false, runOnly: ["color-contrast"]}`))...)
		p.prefer("light")
		for _, problem := range problems {
			t.Errorf("%s: %s", name, problem)
		}
		if width := ask[int](p, `document.documentElement.scrollWidth`); width > 390 {
			t.Errorf("%s is %d pixels wide", name, width)
		}
		p.until(`document.querySelector(".sample")`)
	})
}

// TestScreenshots saves every page in the folder that PUPPAL_SCREENSHOTS names: in both
// languages, light and dark, whole and as a phone's first screen, and on a desktop.
// It also rewrites the README's.
func TestScreenshots(t *testing.T) {
	folder := os.Getenv("PUPPAL_SCREENSHOTS")
	if folder == "" {
		t.Skip("set PUPPAL_SCREENSHOTS to a folder")
	}
	check(t, os.MkdirAll(folder, 0o750))
	for _, l := range []lang.Language{lang.English, lang.Chinese} {
		t.Run(string(l), func(t *testing.T) {
			t.Parallel()
			tour(t, l, func(p *phone, name string) {
				save := func(view string, width, height int64, scale float64) {
					p.do(chromedp.EmulateViewport(width, height, chromedp.EmulateScale(scale)))
					p.until(`(scrollTo(0, 0), [...document.images].every((image) => (image.loading = "eager", image.complete)))`)
					png := skillstest.Must(chromedp.Run(p.ctx, chromedp.CaptureScreenshot()))(t)
					check(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%s-%s.png", l, view, name)), png, 0o600))
				}
				p.until(`document.getElementById("toast").replaceChildren() ?? true`)
				save("desktop", 1280, 800, 1)
				save("light", 390, 844, 1.5)
				if l == lang.English && slices.Contains([]string{"today", "timeline", "health", "worry"}, name) {
					webp := skillstest.Must(chromedp.Call(p.ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: "webp", Quality: new(int64(85))}))(t)
					check(t, os.WriteFile(testenv.Repo("docs/puppal/"+name+".webp"), webp.Data, 0o644))
				}
				if name == "report" {
					check(t, os.WriteFile(filepath.Join(folder, string(l)+"-report.pdf"), skillstest.Must(chromedp.Run(p.ctx, chromedp.PrintToPDF()))(t), 0o600))
				}
				save("whole", 390, min(2400, ask[int64](p, `document.documentElement.scrollHeight`)), 1)
				p.prefer("dark")
				save("dark", 390, 844, 1.5)
				p.prefer("light")
			})
		})
	}
}
