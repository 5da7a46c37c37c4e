package console

import (
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/savertest"
	"satchel/internal/tool"
	"satchel/internal/units"
)

func say(t *testing.T, w *savertest.World, line string, phrases ...string) string {
	t.Helper()
	var out strings.Builder
	c := Console{Saver: w.Saver(), Out: &out, Prefix: "/datasaver"}
	if err := c.Run(t.Context(), line); err != nil {
		out.WriteString("refused: " + err.Error() + "; " + tool.AsRefusal(err).Fix)
	}
	for _, phrase := range phrases {
		if !strings.Contains(out.String(), phrase) {
			t.Errorf("%s: want %q in:\n%s", line, phrase, &out)
		}
	}
	return out.String()
}

func TestStatusAndChart(t *testing.T) {
	w := savertest.New(t, "monthly_budget_mb", "5GB")
	w.Time = w.Time.AddDate(0, 0, -2)
	w.Spend(ledger.Tool, "", 800*units.MB)
	w.Time = w.Time.AddDate(0, 0, 2)
	w.Spend(ledger.Tool, "npm ci", 100*units.MB)
	w.Spend(ledger.Model, "", 300*units.MB)
	say(t, w, "pause 1,5 hours", "until Tue 10 Mar 13:30")
	w.Spend(ledger.Tool, "ollama pull big", 200*units.MB)
	say(t, w, " Status ", "paused for 90 more minutes")
	say(t, w, "resume")
	say(t, w, "", `Data Saver: mode ask, asking above 50.0 MB, lean
today       ████████████████░░░░  400 MB of 500 MB (80%), 100 MB left
this month  ████░░░░░░░░░░░░░░░░  1.17 GB of 5.00 GB (23%), 3.83 GB left
Today 400 MB: tools 100 MB, model requests 300 MB, size lookups 0 bytes. This month 1.17 GB.
Another 200 MB today was not charged.
`, "200 MB  spender ollama pull big (counted, not charged)", "Note: model requests alone have used 300 MB")
	chart := say(t, w, "chart", "Mon  9 Feb     0 bytes\n", "Sun  8 Mar      800 MB  "+strings.Repeat("█", 40)+" !\n",
		"Tue 10 Mar      400 MB  "+strings.Repeat("█", 20)+strings.Repeat("░", 10)+"\n", "1.17 GB in 30 days")
	if lines := strings.Count(chart, "\n"); lines != 31 {
		t.Errorf("the chart has %d lines", lines)
	}
}

func TestBundles(t *testing.T) {
	w := savertest.New(t, "daily_budget_mb", "off")
	w.Spend(ledger.Tool, "", 70*units.MB)
	say(t, w, "left 1GB", "refused: there is no bundle")
	for _, words := range []string{"1536 7", "1.5GB 7d", "1,5 gb for 7 days", "1.5 GB 1 week"} {
		say(t, w, "bundle "+words, "0 bytes of 1.50 GB (0%), 1.50 GB left until Tue 17 Mar 12:00")
	}
	for _, words := range []string{"", "5GB", "5 GB", "0 30", "5GB 0", "5GB 9999", "5GB 36h", "lots 30", "30 days 5GB"} {
		say(t, w, "bundle "+words, "refused:", "bundle 5GB 30")
	}
	say(t, w, "left off", "refused:")
	say(t, w, "left 983.04", "(36%)")
	say(t, w, "left 1", "(99%)")
	say(t, w, "left 600", "600 MB left")
	w.Spend(ledger.Tool, "", 100*units.MB)
	say(t, w, "", "500 MB left")
	w.Time = w.Time.AddDate(0, 0, 7)
	say(t, w, "", "0 bytes left; it ended Tue 17 Mar")
	say(t, w, "left 600", "refused: the bundle has ended")
	say(t, w, "bundle OFF", "There is no budget")
}

func TestMistakesAreRefused(t *testing.T) {
	w := savertest.New(t)
	for _, line := range []string{"pause 0", "pause -5", "pause 32d", "pause soon", "pause 1e99", "resume now", "frob", "check", "allow abc"} {
		say(t, w, line, "refused:")
	}
	say(t, w, "pause off", "`/datasaver resume`")
	say(t, w, "help", "/datasaver bundle SIZE DAYS|off")
}

func FuzzLengths(f *testing.F) {
	for _, seed := range []string{"1,5 gb for 7 days", "5 30", "9 99999999999999999999d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size, days, err := parseBundle(text); err == nil && (size <= 0 || days < 1 || days > maxBundleDays) {
			t.Errorf("%q is %v for %d days", text, size, days)
		}
	})
}

func TestExportKeepsTextAsText(t *testing.T) {
	w := savertest.New(t)
	const detail = `=cmd|"a, b"`
	w.Spend(ledger.Tool, detail, 5)
	var table, list strings.Builder
	if Export(&table, w.Saver(), false) != nil || Export(&list, w.Saver(), true) != nil {
		t.Fatal("cannot export")
	}
	records, err := csv.NewReader(strings.NewReader(table.String())).ReadAll()
	if want := "2026-03-10T12:00:00Z 2026-03-10 test  tool spender '" + detail + " 5 0 counted true 1"; err != nil || strings.Join(records[1], " ") != want {
		t.Errorf("got %q, %v", records, err)
	}
	var rows []map[string]any
	if err := json.Unmarshal([]byte(list.String()), &rows); err != nil || rows[0]["detail"] != detail || len(rows[0]) != len(records[0]) {
		t.Errorf("got %s, %v", &list, err)
	}
}

func TestNoFormulaFollowsASemicolon(t *testing.T) {
	for text, want := range map[string]string{`ls;=1+1; @a;"-2`: `ls;'=1+1;' @a;'"-2`, "cd a; ls -l": "cd a; ls -l"} {
		if got := cell(text); got != want {
			t.Errorf("%s is written as %s, want %s", text, got, want)
		}
	}
}

// BenchmarkStatusOfAMillionCalls includes opening the ledger. A tenth of the calls are today's.
func BenchmarkStatusOfAMillionCalls(b *testing.B) {
	w := savertest.New(b, "monthly_budget_mb", "5GB", "billing_day", "11")
	w.Spend(ledger.Tool, "", 1)
	db, err := sql.Open("sqlite", filepath.Join(w.Dir, ledger.FileName))
	if err != nil {
		b.Fatal(err)
	}
	_, err = db.Exec(`WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999999)
		INSERT INTO calls SELECT NULL, i, date(?, min((i - 900000) / 10000, 0) || ' days'), 'hermes', 's', 'tool', 'source ' || (i % 50),
		'pip install something', i * 7919 % 100000, 100, 'process', 1 FROM n`, w.Time.Format(time.DateOnly))
	if err != nil || db.Close() != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		c := Console{Saver: w.Saver(), Out: io.Discard}
		if err := c.Run(b.Context(), "status"); err != nil {
			b.Fatal(err)
		}
		c.Saver.Ledger.Close()
	}
}
