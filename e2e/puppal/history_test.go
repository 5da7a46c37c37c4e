package puppal

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model/modeltest"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/testenv/servers"
)

const (
	month     = 30
	fiveYears = 1826
)

// A life is one pet's, in this process and on a clock of its own.
type life struct {
	*skillstest.World
	tb       testing.TB
	database string
	home     skills.Home
	pet      puppal.Pet
	today    rules.Date
}

var databases = []struct {
	name string
	make func(testing.TB) string
}{
	{"SQLite", func(tb testing.TB) string { return filepath.Join(tb.TempDir(), "puppal.db") }},
	{"PostgreSQL", servers.Postgres},
}

// newLife lives a week through the real skills, and copies its last day back until the pet has some days of history.
func newLife(tb testing.TB, database string, days int) *life {
	tb.Helper()
	l := &life{World: skillstest.On(tb, database, tb.TempDir()), tb: tb, database: database}
	l.home, l.pet = l.Home(puppal.HomeID), l.AddPet(puppal.HomeID, pet)
	l.today = l.pet.Date(l.Now())
	first, ctx := l.today, tb.Context()
	for range rules.BaselineDays {
		l.live(func(_ string, do func()) { do() })
	}
	last := l.today.Add(-1)
	checkIns := must(l.home.CheckIns(ctx, store.CheckInQuery{PetID: pet, Date: last}))(tb)
	day, review := must(l.home.Days(ctx, pet, last, last))(tb)[0], must(l.home.Review(ctx, pet, last))(tb)
	voice, alert := must(l.home.Voice(ctx, pet, last))(tb), must(l.home.Alerts(ctx, store.AlertQuery{Limit: 1}))(tb)[0]
	check(tb, l.Store.Update(ctx, puppal.HomeID, func(tx *store.Tx) error {
		l.pet = must(tx.Pet(ctx, pet))(tb)
		l.pet.Since = l.today.Add(-days)
		for date := l.pet.Since; date < first; date = date.Add(1) {
			for _, c := range checkIns {
				c.ID, c.Key, c.Date, c.TakenAt = secret.ID(), secret.ID(), date, c.TakenAt.AddDate(0, 0, date.Since(last))
				check(tb, tx.PutCheckIn(ctx, c))
				alert.CheckInID, alert.At = c.ID, c.TakenAt
			}
			day.Date, review.Date, voice.Date, alert.ID, alert.Key = date, date, date, secret.ID(), secret.ID()
			check(tb, tx.PutDay(ctx, pet, day), tx.PutReview(ctx, review), tx.PutVoice(ctx, voice), tx.PutAlert(ctx, alert))
		}
		return tx.PutPet(ctx, l.pet)
	}))
	if store.IsPostgres(database) { // as autovacuum would have over the years
		must(l.Store.Writer.ExecContext(ctx, "ANALYZE"))(tb)
	}
	return l
}

// live passes a day of five check-ins, one of them worrying. Each, and the review, is done through step.
func (l *life) live(step func(what string, do func())) {
	zone := l.pet.Zone()
	l.Tick(l.today.At(rules.VoiceAt, zone))
	for i, note := range []string{"ate breakfast, gave Apoquel", "walked 30 min", "", "limping a bit", "ate dinner"} {
		l.SetClock(l.Now().Add(2 * time.Hour))
		step("check-in", func() {
			_, _, err := l.home.Submit(l.tb.Context(), skills.Submission{PetID: pet, Key: fmt.Sprint(l.today, i), Note: note, Labels: new(modeltest.Healthy())})
			check(l.tb, err)
		})
	}
	step("review", func() { l.Tick(l.today.At(rules.ReviewAt, zone)) })
	l.today = l.today.Add(1)
}

// The plans are of the queries that a real day makes, as a spy on the connection saw them.
func TestNoQueryReadsAPetsWholeHistory(t *testing.T) {
	t.Parallel()
	for _, database := range databases {
		t.Run(database.name, func(t *testing.T) {
			l := newLife(t, database.make(t), fiveYears)
			direct, seen := l.Store.Writer, map[string][]any{}
			l.Store.Writer = sql.OpenDB(spy{direct.Driver(), l.database, seen})
			l.live(func(_ string, do func()) { do() })
			check(t, l.Store.Writer.Close())
			if l.Store.Writer = direct; len(seen) < 10 {
				t.Fatalf("the spy saw only %d queries", len(seen))
			}
			wasteful := wastefulOnSQLite
			if store.IsPostgres(l.database) {
				wasteful = wastefulOnPostgres
			}
			for query, args := range seen {
				if plan := wasteful(t, direct, query, args); plan != "" {
					t.Errorf("%s\nreads too much: %s", query, plan)
				}
			}
			for _, query := range []string{`SELECT data FROM check_ins WHERE household_id = $1 AND pet_id = $2 AND day = '2027-03-08'`, `SELECT data FROM alerts WHERE data IN ($1, $2)`} {
				if wasteful(t, direct, query, []any{puppal.HomeID, pet}) == "" {
					t.Errorf("the judge passes %s", query)
				}
			}
		})
	}
}

// unbounded matches a step that reads a growing table whole, or all of a household's or a pet's part of it.
var unbounded = regexp.MustCompile(`^SCAN (check_ins|days|reviews|voices|alerts|deliveries)|^SEARCH (check_ins|days|reviews|voices|alerts|deliveries) .*\(household_id=\?( AND (pet_id|inbox)=\?)?\)$`)

func wastefulOnSQLite(t *testing.T, db *sql.DB, query string, args []any) string {
	rows := must(db.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+query, args...))(t)
	defer rows.Close()
	for rows.Next() {
		var step string
		if check(t, rows.Scan(new(int), new(int), new(int), &step)); unbounded.MatchString(step) {
			return step
		}
	}
	check(t, rows.Err())
	return ""
}

func wastefulOnPostgres(t *testing.T, db *sql.DB, query string, args []any) string {
	var plan []byte
	check(t, db.QueryRowContext(t.Context(), "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) "+query, args...).Scan(&plan))
	var plans []struct {
		Plan struct {
			Cached int `json:"Shared Hit Blocks"`
			Read   int `json:"Shared Read Blocks"`
		}
	}
	check(t, json.Unmarshal(plan, &plans))
	if pages := plans[0].Plan.Cached + plans[0].Plan.Read; pages > 60 {
		return fmt.Sprintf("%d pages: %s", pages, plan)
	}
	return ""
}

// A spy notes each query that goes through its connections, with its latest arguments.
type spy struct {
	driver  driver.Driver
	address string
	seen    map[string][]any
}

func (s spy) Driver() driver.Driver { return s.driver }

func (s spy) Connect(context.Context) (driver.Conn, error) {
	conn, err := s.driver.Open(s.address)
	return spiedConn{conn, s.seen}, err
}

type spiedConn struct {
	driver.Conn
	seen map[string][]any
}

func (c spiedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	c.seen[query] = nil
	for _, arg := range args {
		c.seen[query] = append(c.seen[query], arg.Value)
	}
	return c.Conn.(driver.QueryerContext).QueryContext(ctx, query, args)
}

func (c spiedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return c.Conn.(driver.ExecerContext).ExecContext(ctx, query, args)
}
