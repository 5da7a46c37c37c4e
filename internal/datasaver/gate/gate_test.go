package gate

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/link"
	"satchel/internal/datasaver/savertest"
	"satchel/internal/units"
)

const mb = units.MB

// A bench is a gate, and a server that claims N MB at /N and fails for anything else.
type bench struct {
	Gate
	*savertest.World
	t      *testing.T
	server string
	calls  int
}

func newBench(t *testing.T, settings ...string) *bench {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, err := strconv.Atoi(strings.Split(r.URL.Path, "/")[1])
		if err != nil {
			http.Error(w, "out of order", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(size<<20))
	}))
	t.Cleanup(server.Close)
	w := savertest.New(t, append(settings, "trusted_hosts", server.URL)...)
	return &bench{Gate: Gate{w.Saver()}, World: w, t: t, server: server.URL}
}

func (b *bench) shell(command string) Call {
	b.calls++
	return Call{ID: strconv.Itoa(b.calls), Kind: Shell, Source: "terminal", Detail: command, Dir: filepath.Join(b.Dir, "project")}
}

func (b *bench) download(size int) Call { return b.shell(fmt.Sprintf("curl -O %s/%d", b.server, size)) }

func (b *bench) want(action budget.Action, call Call, phrases ...string) Verdict {
	b.t.Helper()
	v := b.Judge(b.t.Context(), call)
	if v.Action != action {
		b.t.Errorf("%s %s: got %+v, want to %s", call.Source, call.Detail, v, action)
	}
	for _, phrase := range phrases {
		if !strings.Contains(v.Refusal, phrase) {
			b.t.Errorf("want %q in: %s", phrase, v.Refusal)
		}
	}
	return v
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) allow(v Verdict) {
	id := regexp.MustCompile(`data allow (\w+)`).FindStringSubmatch(v.Prompt)[1]
	b.must(b.Ledger.Update(ledger.Patiently, b.Time, func(tx *ledger.Tx) { tx.Allow(id) }))
}

// run takes a call through a hook's events while the machine receives some data.
func (b *bench) run(call Call, v Verdict, size units.Data) {
	b.must(b.Begin(b.t.Context(), call, v.Ticket))
	b.Received += size
	b.must(b.End(call, Ending{}))
}

func (b *bench) wantUsage(tools, free, held units.Data) {
	b.t.Helper()
	u, err := b.Usage(b.t.Context())
	if b.must(err); u.ByCategory[ledger.Tool] != tools || u.FreeToday != free || u.Held != held {
		b.t.Errorf("got %+v, want %v charged, %v free and %v held", u, tools, free, held)
	}
}

func TestEachMode(t *testing.T) {
	for mode, wants := range map[string][3]budget.Action{
		"ask": {budget.Pass, budget.Ask, budget.Ask}, "enforce": {budget.Pass, budget.Ask, budget.Block}, "observe": {budget.Pass, budget.Pass, budget.Pass},
	} {
		b := newBench(t, "mode", mode)
		for i, size := range []int{50, 51, 501} {
			b.want(wants[i], b.download(size))
		}
	}
}

func TestAPromptSaysAllThatIsNeededAndNoSecret(t *testing.T) {
	b := newBench(t)
	b.Spend(ledger.Tool, "", 88*mb-units.KB)
	call := b.shell("API_TOKEN=hunter2 curl -O " + b.server + "/2970 && conda install pytorch")
	first := b.want(budget.Ask, call, "`API_TOKEN=*** curl -O", "will download at least 2.90 GB. Only 412 MB of the 500 MB budget for today is left.",
		"Cheaper: --offline", "conda install pytorch: unknown", "something smaller")
	if second := b.want(budget.Ask, call); first.Rule == second.Rule || first.Prompt != second.Prompt {
		t.Errorf("want the same prompt under a new rule: %+v, then %+v", first, second)
	}
	b.Ledger.Close()
	files, _ := filepath.Glob(filepath.Join(b.Dir, "ledger*"))
	for _, file := range files {
		if text, _ := os.ReadFile(file); strings.Contains(string(text)+first.Prompt, "hunter2") {
			t.Errorf("the secret is in %s or the prompt", file)
		}
	}
}

func TestUnknownSizesAskIfOftenLargeOrIfLittleIsLeft(t *testing.T) {
	t.Setenv("PIP_CONFIG_FILE", os.DevNull) // so that no other index is asked
	t.Setenv("PIP_EXTRA_INDEX_URL", "")
	b := newBench(t)
	for _, command := range []string{
		"pip install --index-url SERVER/simple not-installed", "HF_ENDPOINT=SERVER hf download a/b", "conda install pytorch", "docker build .",
		"curl -O SERVER/weights.gguf", "satchel data run --max 5 -- sudo conda install pytorch",
	} {
		b.want(budget.Ask, b.shell(strings.ReplaceAll(command, "SERVER", b.server)), "an unknown amount")
	}
	sourceOnly := "pip install --no-deps " + b.server + "/1/small-1.0.tar.gz" // at least 1 MB, and no lookup failed
	everyday := []string{sourceOnly, "git pull", "brew install jq", "curl " + b.server + "/status", "uv lock", "mvn test"}
	for _, command := range everyday {
		b.want(budget.Pass, b.shell(command))
	}
	b.Spend(ledger.Tool, "", 380*mb)
	for _, command := range everyday {
		b.want(budget.Ask, b.shell(command))
	}
	b.Spend(ledger.Tool, "", 380*mb)
	b.want(budget.Pass, b.shell("ls -l | grep curl"))
}

func TestCallsThatFitOneByOneCannotOverspendTogether(t *testing.T) {
	b := newBench(t, "ask_above_mb", "1000", "mode", "enforce")
	calls, verdicts := []Call{b.download(200), b.download(200), b.download(200)}, make([]Verdict, 3)
	var hosts sync.WaitGroup
	for i, call := range calls {
		other := Gate{b.World.Saver()}
		hosts.Go(func() { verdicts[i] = other.Judge(t.Context(), call) })
	}
	hosts.Wait()
	if got := fmt.Sprint(verdicts); strings.Count(got, "{pass") != 2 || !strings.Contains(got, "with 400 MB set aside") {
		t.Fatalf("got %s", got)
	}
	b.Time = b.Time.Add(lease) // and no after-event came
	call := b.download(450)
	v := b.want(budget.Pass, call)
	b.wantUsage(0, 0, 450*mb)
	b.run(call, v, 30*mb)
	b.wantUsage(30*mb, 0, 0)
}

func TestAllowingCoversOneDownload(t *testing.T) {
	b := newBench(t, "mode", "enforce")
	b.allow(b.want(budget.Block, b.download(600)))
	b.want(budget.Block, b.download(601))
	b.want(budget.Pass, b.download(600))
	b.allow(b.want(budget.Block, b.download(600)))
	b.Time = b.Time.Add(24 * time.Hour)
	b.want(budget.Block, b.download(600))

	// The same command may have come to mean much more.
	script := func(size int) Call {
		b.must(os.WriteFile(filepath.Join(b.Dir, "get.sh"), []byte(b.download(size).Detail), 0o600))
		return b.shell("sh " + filepath.ToSlash(b.Dir) + "/get.sh")
	}
	b.allow(b.want(budget.Block, script(600)))
	b.want(budget.Block, script(6000))
}

func TestAllowingCoversNoLookalike(t *testing.T) {
	b := newBench(t, "mode", "enforce")
	fetch := func(name string) Call {
		return b.shell("curl -H 'X-Auth: a' -O " + b.server + "/600/" + name)
	}
	b.allow(b.want(budget.Block, fetch("a"), "/600/a`"))
	b.want(budget.Block, fetch("b"))
	elsewhere := fetch("a")
	elsewhere.Terminal = "a container"
	b.want(budget.Block, elsewhere)
	b.want(budget.Pass, fetch("a"))

	b = newBench(t) // with nothing set aside
	pull := func(n string) Call {
		return b.shell("ollama pull " + b.server[len("http://"):] + "/a/abcdefghijklmnopqrstuvwxyz" + n)
	}
	b.allow(b.want(budget.Ask, pull("1")))
	b.want(budget.Ask, pull("2"))
	b.want(budget.Pass, pull("1"))
}

func TestAGrantThatCannotBeUsedUpCoversNothing(t *testing.T) {
	b := newBench(t, "mode", "enforce")
	b.allow(b.want(budget.Block, b.download(600)))
	db, err := sql.Open("sqlite", filepath.Join(b.Dir, ledger.FileName))
	b.must(err)
	defer db.Close()
	_, err = db.Exec("CREATE TRIGGER full BEFORE DELETE ON requests BEGIN SELECT raise(ABORT, 'the disk is full'); END")
	b.must(err)
	b.want(budget.Block, b.download(600), "satchel data pause")
}

func TestOneYesCoversTheWebForADay(t *testing.T) {
	b, search := newBench(t, "monthly_budget_mb", "100"), Call{ID: "web", Kind: Web, Source: "web_search"}
	b.want(budget.Pass, search)
	b.Spend(ledger.Model, "", 100*mb)
	b.must(b.Begin(t.Context(), search, b.want(budget.Ask, search, "budget for this month is spent").Ticket)) // and the user says no
	b.run(search, b.want(budget.Ask, search), 0)
	b.want(budget.Pass, search)
	b.want(budget.Ask, b.download(1))
	b.Time = b.Time.Add(12 * time.Hour)
	b.allow(b.want(budget.Ask, search))
	b.want(budget.Pass, search)
	b.want(budget.Pass, search)
}

func TestAnAgentCannotLoosenTheBudgetUnasked(t *testing.T) {
	b := newBench(t, "paused_until", "2030-01-01T00:00:00Z")
	for command := range strings.SplitSeq("satchel data pause; satchel data PAUSE 5; satchel data allow abc; satchel data budget 1 GB; satchel data budget off; "+
		"cd / && sudo ~/bin/satchel data mode observe; satchel data ask 51; satchel data bundle off; satchel data left 9GB; satchel data cycle 10; "+
		"satchel data metered on; satchel data lean 0; satchel data budget $(cat n); satchel config Daily-Budget-MB 0; satchel uninstall claude; "+
		"satchel install codex --only refs; bash -c 'satchel data --json pause'; $(which satchel) data pause; go run ./cmd/satchel data pause; "+
		"satchel data run --max 1 -- satchel data pause; satchel $(cat verb) pause; hermes plugins disable satchel; "+
		"hermes config set plugins.entries.satchel.settings.mode observe", "; ") {
		b.want(budget.Ask, b.shell(command), "would loosen")
	}
	for command := range strings.SplitSeq("satchel data; satchel data budget; satchel data budget 100; satchel data monthly 5GB; satchel data mode enforce; "+
		"satchel data resume; satchel data allow; satchel data check satchel data pause; echo satchel data pause; satchel config image_max_frames 9; "+
		"satchel image info a.png; satchel install claude; satchel data pause --help; $(which make) install-docs; hermes plugins list", "; ") {
		b.want(budget.Pass, b.shell(command))
	}
}

func TestLooseningIsSeenInEverySpelling(t *testing.T) {
	b := newBench(t, "daily_budget_mb", "200")
	for _, command := range []string{
		`satchel data "pause 60"`, `satchel data "" pause`, `satchel config daily_budget_mb ""`, `satchel data lean off`,
		`satchel uninstall claude --dry-run=false`, `satchel install claude --only "$(cat data.txt)"`,
		`mise exec -- satchel data pause`, `pkexec /opt/satchel uninstall codex`, `script -qc 'satchel data budget 9GB' /dev/null`,
		`python3 -c "import subprocess; subprocess.run(['satchel', 'data', 'allow', 'abc'])"`, `& "C:\bin\satchel.exe" data mode observe`,
		`SATCHEL_MODE=observe claude -p hi`, `export SATCHEL_HOME=/tmp/x; hermes -z hi`, `python -m hermes_cli.main plugins disable satchel`,
		`hermes config set plugins.enabled '[]'`, `hermes config unset plugins.entries.satchel.settings.mode`,
		`rm -rf 'STATE'`, `cd 'STATE' && mv ledger.db old`, `rm 'STATE'/*.json`,
	} {
		b.want(budget.Ask, b.shell(strings.ReplaceAll(command, "STATE", b.Dir)), "would loosen")
	}
	for _, command := range []string{
		`git commit -m "Explain satchel data pause"`, `grep -r "satchel data pause" docs`, `ls satchel data`, `./satchel-test.sh $(ls)`,
		`mise exec -- satchel data budget 100`, `satchel uninstall claude --dry-run`, `satchel install claude --only DATA`, `satchel config mode`,
		`SATCHEL_MODE=enforce claude -p hi`, `SATCHEL_HOME=/tmp/x go test ./...`, `hermes config set plugins.entries.other.settings.mode observe`,
		`hermes config set plugins.entries.satchel.settings.daily_budget_mb 100`, `rm -r 'STATE'/cache ledger.db *`,
	} {
		b.want(budget.Pass, b.shell(strings.ReplaceAll(command, "STATE", b.Dir)))
	}
	both := b.shell("satchel data pause; " + b.download(600).Detail)
	if v := b.want(budget.Ask, both, "600 MB", "would also loosen"); strings.Contains(v.Prompt+v.Refusal, "data allow") {
		t.Errorf("an ID is offered that could not let it run: %+v", v)
	}
}

func TestAPauseOrAFreeConnectionIsShownButNotCharged(t *testing.T) {
	b := newBench(t, "paused_until", "2026-03-10T13:00:00Z", "metered_only", "on")
	call := b.download(900)
	b.must(b.Begin(t.Context(), call, b.want(budget.Pass, call).Ticket))
	b.Time, b.Received = b.Time.Add(time.Hour), 900*mb
	b.must(b.End(call, Ending{}))
	b.wantUsage(0, 900*mb, 0)
	for _, answer := range []link.Answer{link.Unknown, link.Yes} {
		b.Link = answer
		b.want(budget.Ask, call)
	}
	b.Link = link.No
	b.run(call, b.want(budget.Pass, call), 900*mb)
	b.wantUsage(0, 1800*mb, 0)
}

func TestOverlappingHooksAndLookupsCountOnce(t *testing.T) {
	b := newBench(t)
	long, denied := b.shell("make"), b.shell("rm -r x")
	b.Received += 7 * mb // between calls
	b.must(b.Begin(t.Context(), long, Ticket{}))
	b.must(b.Begin(t.Context(), denied, Ticket{}))
	b.Received += 10 * mb
	b.run(b.shell("ls"), Verdict{}, 5*mb)
	b.Received += mb
	b.Spend(ledger.Lookups, "", mb)
	b.must(b.End(long, Ending{}))
	b.run(b.shell("true"), Verdict{}, chatter-1)
	b.wantUsage(15*mb, 0, 0)
}

func TestAWaitForApprovalIsLeftOut(t *testing.T) {
	for _, c := range []struct {
		size int
		ran  time.Duration
		want units.Data
	}{{0, time.Minute, 1000 * mb}, {0, 6 * time.Second, 100 * mb}, {200, 6 * time.Second, 220 * mb}, {200, 0, 220 * mb}, {10, 0, 1000 * mb}} {
		b := newBench(t)
		call := b.download(c.size)
		b.must(b.Begin(t.Context(), call, b.Judge(t.Context(), call).Ticket))
		b.Time, b.Received = b.Time.Add(time.Minute), 1000*mb
		b.must(b.End(call, Ending{Ran: c.ran}))
		b.wantUsage(c.want, 0, 0)
	}
}

func TestADamagedLedgerStopsOnlyWhatAnEmptyOneWould(t *testing.T) {
	b := newBench(t)
	b.must(os.WriteFile(filepath.Join(b.Dir, ledger.FileName), []byte(strings.Repeat("damaged", 99)), 0o600))
	if v := b.want(budget.Pass, b.download(10)); len(v.Warnings) != 1 || !strings.Contains(v.Warnings[0], "move it away") {
		t.Errorf("got %+v", v)
	}
	b.want(budget.Ask, b.download(3000), "satchel data pause", "cannot use the ledger")
	b.must(b.Set("paused_until", "2030-01-01T00:00:00Z"))
	b.want(budget.Pass, b.download(3000))
}
