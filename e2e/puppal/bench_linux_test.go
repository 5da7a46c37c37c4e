package puppal

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/e2e/puppal/puppaltest"
	"satchel/internal/puppal"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv"
)

// BenchmarkTargets prints the table of docs/puppal/performance.md. Run it with -benchtime 1x.
func BenchmarkTargets(b *testing.B) {
	var t table
	b.Run("idle", t.idle)
	b.Run("photo", t.largePhoto)
	b.Run("history", t.history)
	b.Run("load", t.load)
	b.Run("nightly", t.nightly)
	fmt.Printf("\n| Measure | Target | Measured |\n|---|---|---|\n%s\n%d cores, %s/%s, %s\n\n", t.rows.String(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

type table struct{ rows strings.Builder }

// add adds a row. A target of 0 is none.
func (t *table) add(measure string, value, target float64, unit string) {
	goal, figure := "", strconv.FormatFloat(value, 'f', max(0, 3-len(strconv.Itoa(int(value)))), 64)+unit
	if target > 0 {
		if goal = fmt.Sprint("under ", target, unit); value >= target {
			figure += ", **missed**"
		}
	}
	fmt.Fprintf(&t.rows, "| %s | %s | %s |\n", measure, goal, figure)
}

// percentile is in milliseconds.
func percentile(times []time.Duration, p int) float64 {
	return slices.Sorted(slices.Values(times))[(len(times)*p+99)/100-1].Seconds() * 1000
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

// counter returns the number after a name in one of a process's files, or 0 if it is gone.
func counter(pid int, file, name string) (n float64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), name)
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// threads returns the contents of a file of each of a process's threads.
func threads(pid int, file string) (contents []string) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", pid, file))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		contents = append(contents, string(text))
	}
	return contents
}

func cpuTime(pid int) (total time.Duration) {
	for _, text := range threads(pid, "schedstat") {
		var nanoseconds int64
		_, _ = fmt.Sscan(text, &nanoseconds)
		total += time.Duration(nanoseconds)
	}
	return total
}

// megabytes adds up one of the memory figures of a process and of its workers.
func megabytes(pid int, name string) float64 {
	total := counter(pid, "status", name) * 1024 / 1e6
	for child := range strings.FieldsSeq(strings.Join(threads(pid, "children"), " ")) {
		worker, _ := strconv.Atoi(child)
		total += megabytes(worker, name)
	}
	return total
}

// idle watches a node that has been used, over a whole cycle of its periodic work.
func (t *table) idle(b *testing.B) {
	s := newSite(b)
	records := s.withPet(b)
	node := puppaltest.Start(b, s.Options)
	get(node.URL + "/sign-in")
	newUpload(1, worry).mustSend(b, node.URL)
	awaitQuiet(b, records)
	cpu, written := cpuTime(node.PID), counter(node.PID, "io", "\nwrite_bytes:")
	time.Sleep(time.Minute)
	t.add("Idle: resident memory", megabytes(node.PID, "VmRSS:"), 60, " MB")
	t.add("Idle: of that, not shared with the program's file", megabytes(node.PID, "RssAnon:"), 0, " MB")
	t.add("Idle: share of one core", 100*(cpuTime(node.PID)-cpu).Minutes(), 0, "%")
	t.add("Idle: written to disk in a minute", (counter(node.PID, "io", "\nwrite_bytes:")-written)/1000, 0, " KB")
}

func (t *table) largePhoto(b *testing.B) {
	s := newSite(b)
	records, node := s.withPet(b), puppaltest.Start(b, s.Options)
	var acknowledged, analysed []time.Duration
	var u *upload
	for i := range 15 {
		u = newUpload(i, "")
		u.photo = phototest.JPEG(i, 4032, 3024)
		analysed = append(analysed, timed(func() {
			acknowledged = append(acknowledged, timed(func() { u.mustSend(b, node.URL) }))
			testenv.Eventually(b, "it is analysed", func() bool {
				time.Sleep(5 * time.Millisecond)
				return must(records.Home(puppal.HomeID).CheckIn(b.Context(), u.id))(b).Status == puppal.Analysed
			})
		}))
	}
	t.add(fmt.Sprintf("A 12 MP photo (%.1f MB) is acknowledged, slowest of 15", float64(len(u.photo))/1e6), percentile(acknowledged, 100), 300, " ms")
	t.add("It is analysed, without the model's own time, median", percentile(analysed, 50), 0, " ms")
}

// history lives the same weeks with two pets, day about, so that noise hits both alike.
func (t *table) history(b *testing.B) {
	for _, database := range databases {
		b.Run(database.name, func(b *testing.B) {
			lives := []*life{newLife(b, database.make(b), month), newLife(b, database.make(b), fiveYears)}
			times := []map[string][]time.Duration{{}, {}}
			for range 21 {
				for i, l := range lives {
					l.live(func(what string, do func()) { times[i][what] = append(times[i][what], timed(do)) })
				}
			}
			for _, what := range []string{"check-in", "review"} {
				young, old := percentile(times[0][what], 50), percentile(times[1][what], 50)
				t.add(fmt.Sprintf("%s: a %s after five years, against one month (%.1f ms)", database.name, what, young), old/young, 1.2, "×")
			}
		})
	}
}

// load sends on a timetable and times each check-in from when it was due, so a slow answer hides no other.
func (t *table) load(b *testing.B) {
	const perSecond, seconds, pets = 50, 20, 200
	s := newSite(b)
	records := puppaltest.Open(b, s.Storage)
	for i := range pets {
		addPet(b, records.Home(puppal.HomeID), fmt.Sprint("pet-", i), "Momo")
	}
	node := puppaltest.Start(b, s.Options)
	uploads, times := make([]*upload, perSecond*seconds), make([]time.Duration, perSecond*seconds)
	size := len(phototest.JPEG(0, 1600, 1280))
	var phones sync.WaitGroup
	began := time.Now()
	for i := range uploads {
		due := began.Add(time.Duration(i) * time.Second / perSecond)
		time.Sleep(time.Until(due))
		phones.Go(func() {
			u := newUpload(i, "")
			u.pet, u.photo = fmt.Sprint("pet-", i%pets), phototest.JPEG(i, 1600, 1280)
			if a := u.send(node.URL); u.id == "" {
				b.Errorf("refused: %+v", a)
			}
			uploads[i], times[i] = u, time.Since(due)
		})
	}
	phones.Wait()
	memory := megabytes(node.PID, "VmHWM:")
	awaitQuiet(b, records)
	rate := float64(len(uploads)) / time.Since(began).Seconds()
	wantKept(b, records, uploads...)
	t.add(fmt.Sprintf("%d check-ins a second of %d KB: 99%% are acknowledged in", perSecond, size/1000), percentile(times, 99), 250, " ms")
	t.add("Half are acknowledged in", percentile(times, 50), 0, " ms")
	t.add("Peak memory meanwhile, with the photo workers", max(memory, megabytes(node.PID, "VmHWM:")), 400, " MB")
	t.add("Photos developed and analysed meanwhile", rate, 0, " a second")
	b.ReportMetric(cpuTime(node.PID).Seconds()*1000/float64(len(uploads)), "node-cpu-ms/check-in")
}

func (t *table) nightly(b *testing.B) {
	small, large := review(b, 1000), review(b, 10000)
	t.add("The nightly review of 10,000 pets", large.Seconds(), 60, " s")
	t.add(fmt.Sprintf("Against that of 1,000 (%.1f s)", small.Seconds()), large.Seconds()/small.Seconds(), 12, "×")
}

// review times a node that starts with some pets due, each with a month of days and in a household of its own.
func review(b *testing.B, pets int) time.Duration {
	s, ctx := newSite(b), b.Context()
	lived := newLife(b, databases[0].make(b), month)
	days := must(lived.home.Recent(ctx, lived.pet, 1))(b)
	records := puppaltest.Open(b, s.Storage)
	profile := skillstest.Profile()
	profile.Timezone = evening
	p, _, err := records.Home(puppal.HomeID).SavePet(ctx, pet, profile)
	today := p.Date(time.Now())
	p.Since, p.NextReview = today.Add(-month), today.At(rules.ReviewAt, p.Zone())
	check(b, err, records.Store.Update(ctx, puppal.HomeID, func(tx *store.Tx) error {
		for day := range month {
			days[0].Date = today.Add(-day)
			check(b, tx.PutDay(ctx, pet, days[0]))
		}
		return tx.PutPet(ctx, p)
	}))
	must(records.Store.Writer.ExecContext(ctx, fmt.Sprintf(`
		WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO households SELECT 'copy-' || i, 0, json_set(data, '$.id', 'copy-' || i) FROM n, households;
		INSERT INTO pets SELECT h.id, p.id, created_at, due_at, p.data FROM households h CROSS JOIN pets p WHERE h.id <> 'home';
		INSERT INTO days SELECT h.id, pet_id, day, d.data FROM households h CROSS JOIN days d WHERE h.id <> 'home'`, pets)))(b)
	node := puppaltest.Start(b, s.Options)
	took := timed(func() { awaitQuiet(b, records) })
	b.ReportMetric(cpuTime(node.PID).Seconds(), fmt.Sprintf("node-cpu-s/%d-pets", pets))
	var reviews int
	if check(b, node.Stop(), records.Store.Writer.QueryRowContext(ctx, `SELECT count(*) FROM reviews WHERE data ->> 'check_ins' > 0`).Scan(&reviews)); reviews != pets {
		b.Fatalf("%d pets have %d reviews", pets, reviews)
	}
	return took
}
