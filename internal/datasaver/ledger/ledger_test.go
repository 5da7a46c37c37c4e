package ledger

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/meter"
	"satchel/internal/testenv"
	"satchel/internal/tool"
	"satchel/internal/units"
)

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Ledger {
	l := New(dir)
	t.Cleanup(l.Close)
	return l
}

func call(received int64) Row {
	return Row{Category: Tool, Source: "terminal", Traffic: meter.Traffic{Received: received}, Method: meter.ByCounters, Charged: true}
}

// record does what every host does with a row.
func record(l *Ledger, now time.Time, r Row) error {
	err := l.Update(Briefly, now, func(tx *Tx) { l.CatchUp(tx); tx.Add(r) })
	if err != nil {
		l.Keep(r, now)
	}
	return err
}

func rowsOf(t *testing.T, l *Ledger) (rows []Row) {
	t.Helper()
	must(t, l.Update(Patiently, noon, func(tx *Tx) { l.CatchUp(tx); rows = slices.Collect(tx.Rows()) }))
	return rows
}

func execute(t *testing.T, path, statements string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", address(path, ""))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(statements)
	must(t, err)
	return db
}

func TestTenProcessesLoseNoRow(t *testing.T) {
	const processes, each = 10, 50
	if dir := os.Getenv("LEDGER_TEST_FOLDER"); dir != "" {
		writer, _ := strconv.Atoi(os.Getenv("LEDGER_TEST_WRITER"))
		for i := range each {
			l := New(dir) // as a hook does
			_ = record(l, noon, call(int64(writer*each+i)))
			l.Close()
		}
		return
	}
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "not yet? #there")
	var writers []*exec.Cmd
	for i := range processes {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestTenProcessesLoseNoRow$")
		cmd.Env = append(os.Environ(), "LEDGER_TEST_FOLDER="+dir, fmt.Sprint("LEDGER_TEST_WRITER=", i))
		must(t, cmd.Start())
		writers = append(writers, cmd)
	}
	for _, cmd := range writers {
		must(t, cmd.Wait())
	}
	l := open(t, dir)
	rows, distinct := rowsOf(t, l), map[int64]bool{}
	for _, r := range rows {
		distinct[r.Received] = true
	}
	const n = processes * each
	must(t, l.View(noon, func(tx *Tx) {
		if got, want := tx.Sources(), (Total{Tool, "terminal", n * (n - 1) / 2, n}); len(rows) != n || len(distinct) != n || got[0] != want {
			t.Errorf("got %d rows, %d distinct, with totals %v", len(rows), len(distinct), got)
		}
	}))
	for _, name := range []string{"", FileName, FileName + "-wal"} {
		if info, err := os.Stat(filepath.Join(dir, name)); runtime.GOOS != "windows" && (err != nil || info.Mode().Perm()&0o077 != 0) {
			t.Errorf("%q is not private: %v, %v", name, info, err)
		}
	}
}

func TestVersion1Opens(t *testing.T) {
	l := open(t, filepath.Dir(testenv.Write(t, FileName, testenv.Read(t, "testdata/v1/ledger.db"))))
	must(t, record(l, noon, call(1)))
	must(t, l.View(noon, func(tx *Tx) {
		a := tx.Account(budget.Settings{BillingDay: 1}, "")
		if a.Bundle.Size != 5*units.GB || a.Held != 7 || !slices.Equal(a.Days, []budget.Spending{{Day: "2026-03-10", All: 1001, Free: 20}}) {
			t.Errorf("the account is %+v", a)
		}
		if rows, waiting := slices.Collect(tx.Rows()), tx.Waiting(); len(rows) != 4 || rows[1].Detail != "npm ci" || waiting[0].Summary != "ollama pull big" {
			t.Errorf("got %+v and %+v", rows, waiting)
		}
	}))
}

func TestALedgerThatCannotBeUsedIsLeftAloneAndLosesNoRow(t *testing.T) {
	for fix, spoil := range map[string]func(path string){
		"upgrade satchel": func(path string) { execute(t, path, "CREATE TABLE later (x); PRAGMA user_version = 2").Close() },
		"move it away":    func(path string) { must(t, os.WriteFile(path, bytes.Repeat([]byte("damaged"), 1000), 0o600)) },
		"another program": func(path string) { execute(t, path, "CREATE TABLE theirs (x)").Close() },
		"malformed":       func(path string) { must(t, os.WriteFile(path, testenv.Read(t, "testdata/v1/ledger.db")[:9000], 0o600)) },
	} {
		l := open(t, t.TempDir())
		spoil(l.path)
		before, secret := testenv.Read(t, l.path), call(5)
		secret.Detail = "TOKEN=hunter2 make"
		if err := record(l, noon, secret); err == nil || !strings.Contains(err.Error()+tool.AsRefusal(err).Fix, fix) {
			t.Fatalf("got %v, want %q", err, fix)
		}
		if !bytes.Equal(before, testenv.Read(t, l.path)) || bytes.Contains(testenv.Read(t, l.Behind()[0]), []byte("hunter2")) {
			t.Errorf("%s: the file was changed, or the secret kept", fix)
		}
		must(t, os.Rename(l.path, l.path+".old"))
		if rows := rowsOf(t, l); len(rows) != 1 || rows[0].Received != 5 || l.Behind() != nil {
			t.Errorf("%s: a new ledger has %v, and %v wait", fix, rows, l.Behind())
		}
	}
}

func TestALockedOrFullLedgerCatchesUp(t *testing.T) {
	t.Parallel()
	l := open(t, t.TempDir())
	must(t, record(l, noon, call(1)))
	rival := execute(t, l.path, "BEGIN IMMEDIATE")
	if err := record(l, noon, call(2)); err == nil || !strings.Contains(err.Error(), "locked") {
		t.Errorf("got %v", err)
	}
	must(t, l.View(noon, func(tx *Tx) { tx.Sources() }))
	_, err := rival.Exec("COMMIT")
	must(t, err)

	long := call(3)
	long.Source = strings.Repeat("x", 100_000)
	must(t, l.View(noon, func(tx *Tx) { tx.exec("PRAGMA max_page_count = 1") }))
	if err := record(l, noon, long); err == nil || !strings.Contains(tool.AsRefusal(err).Fix, "free space") {
		t.Errorf("got %v", err)
	}
	if rows := rowsOf(t, l); len(rows) != 3 {
		t.Errorf("got %d rows", len(rows))
	}

	execute(t, l.path, "PRAGMA user_version = 2")
	if err := record(l, noon, call(4)); err == nil {
		t.Error("wrote to a ledger that was upgraded while it was open")
	}
}

func TestOldCallsLeaveTheirTotals(t *testing.T) {
	l := open(t, t.TempDir())
	for _, age := range []int{KeptDays + 1, KeptDays + 1, KeptDays} {
		must(t, record(l, noon.AddDate(0, 0, -age), call(10)))
	}
	rows := rowsOf(t, l)
	if len(rows) != 2 || rows[0].Method != RolledUp || rows[0].Calls != 2 || rows[0].Received != 20 || rows[1].Method != meter.ByCounters {
		t.Errorf("got %+v", rows)
	}
	var kept int
	if must(t, l.View(noon, func(tx *Tx) { tx.scan("SELECT count(*) FROM calls", nil, &kept) })); kept != 1 {
		t.Errorf("%d calls are kept", kept)
	}
}

func TestTheOriginalIsImportedOnce(t *testing.T) {
	l, original := open(t, t.TempDir()), filepath.Join(t.TempDir(), "data.db")
	if err := l.Import(testenv.Write(t, "data.db", []byte("damaged")), noon); err == nil {
		t.Error("imported a damaged file")
	}
	execute(t, original, string(testenv.Read(t, "testdata/original.sql"))).Close()
	before := testenv.Read(t, original)
	must(t, l.Import(original, noon))
	must(t, l.Import(original, noon))
	var got []string
	for _, r := range rowsOf(t, l) {
		got = append(got, fmt.Sprintln(r.Day, r.Category, r.Total(), r.Method, r.Detail))
	}
	want := "2025-03-10 tool 5100 total \n2026-03-10 model 4300 imported \n2026-03-10 tool 70000 imported git clone https://example.com/a.git\n"
	if strings.Join(got, "") != want || !bytes.Equal(before, testenv.Read(t, original)) {
		t.Errorf("got %q", got)
	}
}

// Calls begin and end at random. Some know their own traffic, the rest claim
// what the counters saw, and one never ends.
func TestOverlappingCallsAreChargedEachByteOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for round := range 2000 {
		r := Running{Calls: map[string]*Call{"denied": {}}}
		var moved, charged int64
		own := map[string]int64{}
		end := func(name string) {
			reading := r.Calls[name].Unclaimed
			if name < "2" {
				reading = meter.Traffic{Received: own[name]}
			}
			charged += r.Claim(name, reading).Received
		}
		for range 30 {
			switch name := strconv.Itoa(random.IntN(4)); {
			case r.Calls[name] == nil:
				r.Calls[name], own[name] = &Call{}, 0
			case random.IntN(3) == 0:
				end(name)
			default:
				n := random.Int64N(1000)
				r.Advance(meter.Traffic{Received: n})
				moved, own[name] = moved+n, own[name]+n
			}
		}
		for _, name := range []string{"0", "2", "1", "3"} {
			if r.Calls[name] != nil {
				end(name)
			}
		}
		if charged != moved {
			t.Fatalf("round %d: %d bytes moved and %d were charged", round, moved, charged)
		}
	}
}
