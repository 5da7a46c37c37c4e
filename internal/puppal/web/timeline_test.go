package web

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
)

// album returns the owner of a pet with n photos: ten a day, each two at the same instant.
func album(tb testing.TB, n int) *browser {
	w, owner := household(tb)
	submit(tb, w, skills.Submission{PetID: "momo", Photo: phototest.JPEG(1, 64, 48), Labels: new(rules.Witnessed())})
	w.Work()
	c, profile := checkIns(tb, w, "momo")[0], skillstest.Profile()
	check(tb, w.Store.Update(tb.Context(), puppal.HomeID, func(tx *store.Tx) error {
		for i := 1; i < n; i++ {
			c.ID, c.TakenAt = fmt.Sprint("copy", i), w.Now().Add(-time.Duration(i/2)*24*time.Hour/5)
			c.Date, c.Photo.Upload = profile.Date(c.TakenAt), c.ID
			check(tb, tx.PutCheckIn(tb.Context(), c))
			if i%10 == 0 {
				check(tb, tx.PutDay(tb.Context(), "momo", rules.Day{Date: c.Date, Health: new(0.8)}))
				check(tb, tx.PutVoice(tb.Context(), puppal.Voice{PetID: "momo", Date: c.Date, Text: strings.Repeat("woof ", 80)}))
			}
		}
		return nil
	}))
	return owner
}

// older returns the path of the timeline's next page or, at its end, "".
func older(page reply) string {
	if !strings.Contains(page.body, `rel="next"`) {
		return ""
	}
	return "/pets/momo/timeline" + page.find(`rel="next" href="([^"]+)`)
}

var thumbs = regexp.MustCompile(`/check-ins/\w+/thumb`)

func TestTheTimelineShowsEachPhotoOnce(t *testing.T) {
	t.Parallel()
	const n = 3 * pageSize
	owner := album(t, n)
	var seen []string
	pages := 0
	for path := "/pets/momo/timeline"; path != ""; pages++ {
		page := owner.get(path).is(http.StatusOK)
		seen, path = append(seen, thumbs.FindAllString(page.body, -1)...), older(page)
	}
	if slices.Sort(seen); len(seen) != n || len(slices.Compact(seen)) != n || pages != 3 {
		t.Errorf("%d pages showed %d photos, want %d different ones", pages, len(seen), n)
	}
	owner.get("/pets/momo/timeline?until=2027-03-01").shows("Monday 1 March").hides("Tuesday 2 March")
	owner.get("/pets/momo/timeline?after=nonsense").is(http.StatusBadRequest)
	owner.get("/pets/momo/days/2027-02-30").is(http.StatusNotFound)
}

// BenchmarkTimeline pages through 20,000 photos, over and over, a page an operation.
func BenchmarkTimeline(b *testing.B) {
	owner, path := album(b, 20_000), ""
	var slowest time.Duration
	for b.Loop() {
		if path == "" {
			path = "/pets/momo/timeline"
		}
		start := time.Now()
		page := owner.get(path).is(http.StatusOK)
		slowest, path = max(slowest, time.Since(start)), older(page)
	}
	b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
}

func TestAFirstLoadIsLight(t *testing.T) {
	t.Parallel()
	owner := album(t, 2*pageSize)
	files := len(owner.get("/manifest.webmanifest").body) + len(owner.get("/offline").body)
	for _, name := range assetNames() {
		files += len(owner.get(assetPath(name)).is(http.StatusOK).body)
	}
	for _, path := range []string{"/pets/momo", "/pets/momo/timeline", "/pets/momo/health", "/pets/momo/profile"} {
		size := files + len(owner.get(path).is(http.StatusOK).body)
		if t.Logf("%s with every static file: %d bytes", path, size); size >= 150_000 {
			t.Errorf("%s is over 150 KB", path)
		}
	}
}

func TestChartsLearnAndLeaveGaps(t *testing.T) {
	t.Parallel()
	w, owner := household(t)
	labels := rules.Witnessed()
	labels.Posture, labels.Expression = rules.Playing, rules.Happy
	for day := range 10 {
		w.Tick(skillstest.Start.AddDate(0, 0, day))
		if day != 4 {
			submit(t, w, skills.Submission{PetID: "momo", Photo: phototest.JPEG(day, 64, 48), Labels: &labels})
		}
		if day == 2 {
			owner.get("/pets/momo/health").shows("After a week of photos")
			owner.get("/pets/momo/skills").shows("can tell rising from declining", "Keep going for 7 days")
		}
	}
	page := owner.get("/pets/momo/health").hides("After a week of photos").shows("measured on 9 of 30 days", "No weight was logged")
	if line := page.find(`class="line" d="([^"]+)`); strings.Count(line, "M") != 2 {
		t.Errorf("the line %s does not break at the gap", line)
	}
	owner.get("/pets/momo/skills").shows("A drop from the usual mood")
	owner.get("/pets/momo/days/2027-03-12").shows("There was no check-in")
	owner.get("/pets/momo/days/2027-03-16").shows("Nightly review", "An ordinary day")
}
