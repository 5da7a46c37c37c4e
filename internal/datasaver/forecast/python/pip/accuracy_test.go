package pip

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

type pkg = indextest.Package

// A trial is a project with a virtual environment in .venv, and an index that the user's environment names.
type trial struct {
	tb                testing.TB
	index             *indextest.Index
	dir, sitePackages string
	environ           []string
	config            lookup.Config
}

func newTrial(tb testing.TB, options indextest.Options, others ...*indextest.Index) *trial {
	tb.Helper()
	pips, _ := filepath.Glob(filepath.Join(testenv.Installed(tb, "pip"), "lib/*/site-packages/pip*"))
	t := &trial{tb: tb, index: indextest.New(tb, options), dir: tb.TempDir()}
	venv := filepath.Join(t.dir, ".venv")
	must(tb, os.Rename(indextest.VirtualEnv(tb), venv))
	folders, _ := filepath.Glob(filepath.Join(venv, "lib/*/site-packages"))
	t.sitePackages = cmp.Or(folders...)
	for _, path := range pips {
		must(tb, os.Symlink(path, filepath.Join(t.sitePackages, filepath.Base(path))))
	}
	t.environ = append(indextest.Env(tb.TempDir()), "PIP_INDEX_URL="+t.index.URL, "PIP_COMPILE=false")
	env := map[string]string{}
	for _, variable := range t.environ {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	var trusted []string
	for _, other := range others {
		trusted = append(trusted, other.Host)
	}
	t.config = lookuptest.Config(tb, env, trusted...)
	return t
}

const pip = ".venv/bin/python -m pip -q "

func (t *trial) forecast(text string) forecast.Size {
	t.tb.Helper()
	size, err := sizeOf(t.tb, lookuptest.Open(t.tb, t.config), t.dir, text)
	must(t.tb, err)
	return size
}

func (t *trial) run(text string) {
	t.tb.Helper()
	cmd := exec.CommandContext(t.tb.Context(), testenv.Program(t.tb, "sh"), "-c", text)
	cmd.Dir, cmd.Env = t.dir, t.environ
	if out, err := cmd.CombinedOutput(); err != nil {
		t.tb.Fatalf("%s: %v\n%s", text, err, out)
	}
}

// compare forecasts a command and then runs it.
func (t *trial) compare(state, text string, want forecast.Certainty, others ...*indextest.Index) {
	t.tb.Helper()
	size := t.forecast(text)
	if size.Certainty != want {
		t.tb.Errorf("%s: the size is %s, want %s: %q", state, size.Certainty, want, size.Notes)
	}
	indexes := append([]*indextest.Index{t.index}, others...)
	for _, index := range indexes {
		index.Downloads()
	}
	t.run(text)
	downloads := map[string]int64{}
	for _, index := range indexes {
		for name, bytes := range index.Downloads() {
			downloads[name] += bytes
		}
	}
	indextest.Compare(t.tb, "pip", state, size, downloads)
}

// forgetHalf takes every other distribution out of the environment's records.
func (t *trial) forgetHalf() {
	records, _ := filepath.Glob(filepath.Join(t.sitePackages, "*.dist-info"))
	for i, record := range records {
		if i%2 == 1 && !strings.HasPrefix(filepath.Base(record), "pip-") {
			must(t.tb, os.RemoveAll(record))
		}
	}
}

func TestAccuracyOnHermes(t *testing.T) {
	t.Parallel()
	trial := newTrial(t, indextest.Options{})
	trial.index.AddHermes()
	trial.compare("hermes-cold", pip+"install hermes-agent", forecast.Exact)
	trial.forgetHalf()
	trial.compare("hermes-half", pip+"install hermes-agent", forecast.Exact)
}

func requires(texts ...string) []string { return texts }

// hardCases are independent of one another, so that one run of pip judges them all.
func hardCases() (roots string, packages []pkg) {
	return "ranged 'torch==2.6.0' tags builds python-bound yanked 'pulled==2' stable 'daring>=1.0rc1' only-pre " +
			"early late unseated unseater cornered 'corner<2' Odd.Name epoch cycle-a 'absent; python_version<\"3\"' deep-a deep-b",
		[]pkg{
			{Name: "ranged", Version: "1", Modules: 600, Requires: requires("range ~=1.4.2, !=1.4.9", `absent; sys_platform == "plan9"`)},
			{Name: "range", Version: "1.4.8"},
			{Name: "range", Version: "1.4.9"},
			{Name: "range", Version: "1.5"},
			{Name: "torch", Version: "2.6.0"},
			{Name: "torch", Version: "2.6.0+cpu"},
			{Name: "torch", Version: "2.7.0"},
			{Name: "tags", Version: "1"},
			{Name: "tags", Version: "2", Tag: "cp311-cp311-win_amd64"},
			{Name: "tags", Version: "1", Tag: "cp38-abi3-manylinux_2_17_x86_64.manylinux_2_17_aarch64.macosx_10_9_universal2"},
			{Name: "tags", Version: "1", Tag: "cp39-abi3-manylinux_2_99_x86_64"},
			{Name: "tags", Version: "1", Source: true},
			{Name: "builds", Version: "1", Tag: "py3-none-any"},
			{Name: "builds", Version: "1", Tag: "py30-none-any"},
			{Name: "python-bound", Version: "1", RequiresPython: ">=3.6"},
			{Name: "python-bound", Version: "2", RequiresPython: ">=3.99"},
			{Name: "yanked", Version: "1"},
			{Name: "yanked", Version: "2", Yanked: true},
			{Name: "pulled", Version: "1"},
			{Name: "pulled", Version: "2", Yanked: true},
			{Name: "stable", Version: "1"},
			{Name: "stable", Version: "2b1"},
			{Name: "stable", Version: "1.post1"},
			{Name: "daring", Version: "1"},
			{Name: "daring", Version: "2b1"},
			{Name: "only-pre", Version: "0.1a1"},
			// An extra of a project that is already chosen.
			{Name: "early", Version: "1", Requires: requires(`bonus; extra == "more-stuff"`, `absent; extra == "other"`)},
			{Name: "late", Version: "1", Requires: requires("later")},
			{Name: "later", Version: "1", Requires: requires("early[More_Stuff]")},
			{Name: "bonus", Version: "1"},
			// The newest of the second wins, although an older one would accept the first's newest.
			{Name: "unseated", Version: "1"},
			{Name: "unseated", Version: "2", Requires: requires("orphan")},
			{Name: "orphan", Version: "1"},
			{Name: "unseater", Version: "1"},
			{Name: "unseater", Version: "2", Requires: requires("unseated<2")},
			{Name: "cornered", Version: "1", Requires: requires("corner")},
			{Name: "cornered", Version: "2", Requires: requires("corner>=2")},
			{Name: "cornered", Version: "3", Requires: requires("corner>=2")},
			{Name: "corner", Version: "1"},
			{Name: "corner", Version: "2"},
			{Name: "odd_name", Version: "1"},
			{Name: "epoch", Version: "2024.1"},
			{Name: "epoch", Version: "1!0.1"},
			{Name: "cycle-a", Version: "1", Requires: requires("cycle-b")},
			{Name: "cycle-b", Version: "1", Requires: requires("cycle-a")},
			// A conflict two levels down.
			{Name: "deep-a", Version: "1", Requires: requires("middle==1")},
			{Name: "deep-a", Version: "2", Requires: requires("middle==2")},
			{Name: "middle", Version: "1", Requires: requires("floor==1")},
			{Name: "middle", Version: "2", Requires: requires("floor==2")},
			{Name: "deep-b", Version: "1", Requires: requires("floor==1")},
			{Name: "floor", Version: "1"},
			{Name: "floor", Version: "2"},
		}
}

func TestAccuracyOnHardCases(t *testing.T) {
	for name, options := range map[string]indextest.Options{"json": {}, "html": {HTMLOnly: true, NoMetadata: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trial := newTrial(t, options)
			roots, packages := hardCases()
			trial.index.Add(packages...)
			trial.compare(name+"-cold", pip+"install "+roots, forecast.Exact)
			trial.forgetHalf()
			trial.compare(name+"-half", pip+"install "+roots, forecast.Exact)
		})
	}
}

func TestAccuracyOfUpgradesAndTheCache(t *testing.T) {
	t.Parallel()
	trial := newTrial(t, indextest.Options{})
	install := pip + "install --trusted-host 127.0.0.1 "
	trial.index.Add(pkg{Name: "app", Version: "1", Requires: requires("lib", "same")}, pkg{Name: "lib", Version: "1"}, pkg{Name: "same", Version: "1+local"})
	trial.run(install + "app")
	trial.index.Add(pkg{Name: "app", Version: "2", Requires: requires("lib", "same")}, pkg{Name: "lib", Version: "2"})
	trial.compare("upgrade", install+"-U app", forecast.Exact)
	trial.compare("eager", pip+"install -U --upgrade-strategy eager app", forecast.Exact)
	trial.compare("cached", install+"--force-reinstall app", forecast.Exact)
}

func TestAccuracyOfFilesAndSources(t *testing.T) {
	t.Parallel()
	extra := indextest.New(t, indextest.Options{HTMLOnly: true})
	extra.Add(pkg{Name: "merged", Version: "2"}, pkg{Name: "direct", Version: "1", Requires: requires("held")})
	trial := newTrial(t, indextest.Options{}, extra)
	trial.index.Add(
		pkg{Name: "merged", Version: "1"}, pkg{Name: "held", Version: "1"}, pkg{Name: "held", Version: "2"},
		pkg{Name: "unasked", Version: "1"}, pkg{Name: "grouped", Version: "1"}, pkg{Name: "near", Version: "1"},
		pkg{Name: "source", Version: "1"}, pkg{Name: "source", Version: "2", Source: true},
		pkg{Name: "held", Version: "2", Tag: "cp313-cp313-win_amd64"}, pkg{Name: "near", Version: "1", Requires: requires("merged"), Tag: "py313-none-any"},
	)
	name, wheel, err := pkg{Name: "ondisk", Version: "1", Requires: requires("near")}.Wheel()
	must(t, err)
	write(t, trial.dir, map[string]string{
		"requirements.txt":   "--extra-index-url " + extra.URL + "\n-r more/base.txt # nested\n-f wheels\nondisk\nsource\n",
		"more/base.txt":      "-c limits.txt\nmerged \\\n  >=1\ndirect @ " + extra.FileURL("direct-1-py3-none-any.whl") + "\n",
		"more/limits.txt":    "held<2\nunasked==1\n",
		"pyproject.toml":     "[dependency-groups]\ndev = [{include-group = 'Test'}]\ntest = ['grouped']\n",
		"wheels/" + name:     string(wheel),
		"wheels/not-a-wheel": "",
	})
	trial.compare("files", pip+"install -r requirements.txt --group dev", forecast.AtLeast, extra)

	_, wheel, err = pkg{Name: "grouped", Version: "1"}.Wheel()
	must(t, err)
	write(t, trial.dir, map[string]string{"out/grouped-1-py3-none-any.whl": string(wheel)})
	trial.compare("download", pip+"download -d out --only-binary :all: --platform win_amd64 --python-version 313 held grouped source near", forecast.Exact)
}

// BenchmarkForecast sizes hermes-agent's 61 packages, 100 ms from the index.
func BenchmarkForecast(b *testing.B) {
	for name, options := range map[string]indextest.Options{"json": {}, "html": {HTMLOnly: true, NoMetadata: true}} {
		options.Latency = 100 * time.Millisecond
		trial := newTrial(b, options)
		trial.index.AddHermes()
		const text = pip + "install --dry-run hermes-agent"
		b.Run(name+"/cold", func(b *testing.B) {
			start := time.Now()
			trial.run(text)
			dryRun := time.Since(start)
			trial.index.Traffic.Reset()
			for b.Loop() {
				trial.config.CacheDir = b.TempDir()
				trial.forecast(text)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/dryRun.Seconds(), "of-dry-run")
			b.ReportMetric(float64(trial.index.Traffic.Total())/float64(b.N), "body-B/op")
		})
		b.Run(name+"/warm", func(b *testing.B) {
			trial.forecast(text)
			for b.Loop() {
				trial.forecast(text)
			}
		})
	}
}
