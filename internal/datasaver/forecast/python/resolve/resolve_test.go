package resolve

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/indextest"
	"satchel/internal/datasaver/forecast/python/pep"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

type pkg = indextest.Package

// packages reads lines such as "app 1: lib>=2 | other".
func packages(lines ...string) []pkg {
	var all []pkg
	for _, line := range lines {
		head, needs, _ := strings.Cut(line, ":")
		name, version, _ := strings.Cut(head, " ")
		all = append(all, pkg{Name: name, Version: version, Bytes: 1, Requires: strings.FieldsFunc(needs, func(c rune) bool { return c == '|' })})
	}
	return all
}

func requirements(t *testing.T, texts ...string) []pep.Requirement {
	t.Helper()
	var all []pep.Requirement
	for _, text := range texts {
		r, err := pep.ParseArgument(text, "")
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func request(t *testing.T, index string, texts ...string) Request {
	t.Helper()
	interpreter := commonLinux()
	interpreter.Version = pythonVersion("3.12.1")
	return Request{Target: Target{Interpreter: interpreter}, Indexes: Indexes{URLs: []string{index}}, Requirements: requirements(t, texts...)}
}

func version(text string) pep.Version {
	v, _ := pep.ParseVersion(text)
	return v
}

// check compares a size with a few words: "exact a 1, b 2", or "error" and part of the reason.
func check(t *testing.T, s *lookup.Session, r Request, want string) forecast.Size {
	t.Helper()
	size, err := r.Size(t.Context(), s)
	checkSize(t, size, err, want)
	return size
}

func checkSize(t *testing.T, size forecast.Size, err error, want string) {
	t.Helper()
	if reason, fails := strings.CutPrefix(want, "error "); fails && err != nil && strings.Contains(err.Error(), reason) {
		return
	}
	var names []string
	for _, file := range size.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	if got := fmt.Sprintf("%s %s", size.Certainty, strings.Join(names, ", ")); got != want {
		t.Errorf("got %s (%q, %v), want %s", got, size.Notes, err, want)
	}
}

func TestChoices(t *testing.T) {
	index := indextest.New(t, indextest.Options{})
	index.Add(packages("app 1: lib<3", "lib 1", "lib 2", "lib 3", "both 1", "both 2: lib==1 | lib==2",
		"plug 1: absent; extra == 'x'", "host 1", "host 2: plug[x]")...)
	index.Add(pkg{Name: "src", Version: "1"}, pkg{Name: "src", Version: "2", Source: true},
		pkg{Name: "src", Version: "2", Tag: "cp312-cp312-win32", Requires: []string{"lib"}})
	_, wheel, _ := pkg{Name: "lib", Version: "2"}.Wheel()
	s := lookuptest.Session(t, nil, index.Host)
	for _, c := range []struct {
		name, roots, want string
		change            func(*Request)
	}{
		{"lowest", "app", "exact app 1, lib 1", func(r *Request) { r.Lowest = true }},
		{"preferred", "app", "exact app 1, lib 1", func(r *Request) { r.Preferred = map[string]pep.Version{"lib": version("1")} }},
		{"preferred but ruled out", "app", "exact app 1, lib 2", func(r *Request) { r.Preferred = map[string]pep.Version{"lib": version("3")} }},
		{"override", "app", "exact app 1, lib 3", func(r *Request) { r.Overrides = requirements(t, "lib>=3") }},
		{"override that removes", "app", "exact app 1", func(r *Request) { r.Overrides = requirements(t, "lib; os_name == 'never'") }},
		{"source", "app", "exact app 1", func(r *Request) {
			r.Sources = map[string]pep.Requirement{"lib": {Path: testenv.Write(t, "lib-2-py3-none-any.whl", wheel)}}
		}},
		{"hash", "lib", "error lib: no version was found", func(r *Request) { r.Requirements[0].Hashes = []string{"sha256:00"} }},
		{"cached", "app", "exact lib 2", func(r *Request) {
			r.Cached = func(d Distribution) bool { return d.Name == "app" && d.Index == index.URL }
		}},
		{"source archive borrows a wheel's dependencies", "src", "at_least lib 3, src 2", nil},
		{"prefer binary", "src", "exact src 1", func(r *Request) { r.PreferBinary = true }},
		{"version at odds with itself", "both", "exact both 1", nil},
		{"blame goes to whoever asked for the extra", "plug host", "exact host 1, plug 1", nil},
		{"conflict", "app lib==3", "at_least app 1, lib 3", nil},
		{"missing project", "app absent", "at_least app 1, lib 2", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := request(t, index.URL, strings.Fields(c.roots)...)
			if c.change != nil {
				c.change(&r)
			}
			check(t, s, r, c.want)
		})
	}
}

// The search must find a solution exactly when trying every combination does.
func TestSearchAgreesWithBruteForce(t *testing.T) {
	const projects, versions = 5, 3
	random := rand.New(rand.NewPCG(1, 2))
	index := indextest.New(t, indextest.Options{})
	config := lookuptest.Config(t, nil, index.Host)
	config.CacheDir = ""
	s := lookuptest.Open(t, config)
	solvable := 0
	for round := range 150 {
		name := func(project int) string { return fmt.Sprintf("r%d-p%d", round, project) }
		needs := map[string][]pep.Requirement{}
		for i := range projects * versions {
			p := pkg{Name: name(i / versions), Version: fmt.Sprint(i%versions + 1), Bytes: 1}
			for range random.IntN(4) {
				p.Requires = append(p.Requires, fmt.Sprint(name(random.IntN(projects)), []string{"==", "<", ">", "!="}[random.IntN(4)], 1+random.IntN(versions)))
			}
			index.Add(p)
			needs[p.Name+" "+p.Version] = requirements(t, p.Requires...)
		}
		r := request(t, index.URL, name(0), name(1))
		valid := func(chosen []string) bool {
			all := slices.Clone(r.Requirements)
			for _, c := range chosen {
				all = append(all, needs[c]...)
			}
			return !slices.ContainsFunc(all, func(need pep.Requirement) bool {
				return !slices.ContainsFunc(chosen, func(c string) bool {
					project, number, _ := strings.Cut(c, " ")
					return project == need.Name && need.Specifiers.Contains(version(number))
				})
			})
		}
		want := anyCombination(name, projects, versions, nil, valid)
		size, _ := r.Size(t.Context(), s)
		var chosen []string
		for _, file := range size.Files {
			chosen = append(chosen, file.Name)
		}
		if solved := size.Certainty == forecast.Exact; solved != want || solved && !valid(chosen) {
			t.Errorf("round %d: chose %q (%q), but solvable is %t: %v", round, chosen, size.Notes, want, needs)
		} else if solved {
			solvable++
		}
	}
	if solvable < 30 || solvable > 120 {
		t.Errorf("%d of 150 problems are solvable, which tests too little of one kind", solvable)
	}
}

func anyCombination(name func(int) string, projects, versions int, chosen []string, valid func([]string) bool) bool {
	if projects == 0 {
		return valid(chosen)
	}
	for v := 1; v <= versions; v++ {
		if anyCombination(name, projects-1, versions, append(chosen, fmt.Sprint(name(projects-1), " ", v)), valid) {
			return true
		}
	}
	return anyCombination(name, projects-1, versions, chosen, valid)
}

func TestSearchGivesUp(t *testing.T) {
	// Nine pigeons, each of whose versions takes one of eight holes for itself.
	index := indextest.New(t, indextest.Options{})
	var roots []string
	for pigeon := range 9 {
		roots = append(roots, fmt.Sprint("pigeon", pigeon))
		for hole := range 8 {
			index.Add(packages(fmt.Sprintf("pigeon%d %d: hole%d==%d", pigeon, hole, hole, pigeon), fmt.Sprintf("hole%d %d", hole, pigeon))...)
		}
	}
	size, err := request(t, index.URL, roots...).Size(t.Context(), lookuptest.Session(t, nil, index.Host))
	if err != nil || size.Certainty != forecast.AtLeast || len(size.Files) < 9 || !strings.Contains(fmt.Sprint(size.Notes), "5000 tries") {
		t.Errorf("got %+v, %v", size, err)
	}
}

func TestTooManyRequirements(t *testing.T) {
	r := request(t, "https://i.test/", slices.Repeat([]string{"a"}, maxRequirements+1)...)
	check(t, lookuptest.Session(t, nil), r, "error over the limit of 10000")
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestSeveralIndexes(t *testing.T) {
	private, public := indextest.New(t, indextest.Options{}), indextest.New(t, indextest.Options{HTMLOnly: true})
	private.Add(packages("ours 1: lib")...)
	public.Add(packages("ours 9", "lib 1")...)
	refusing := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	s := lookuptest.Session(t, nil, private.Host, public.Host, refusing)
	with := func(indexes Indexes) Request {
		r := request(t, "", "ours")
		r.Indexes = indexes
		return r
	}
	check(t, s, with(Indexes{URLs: []string{private.URL, public.URL}, FirstMatch: true}), "exact lib 1, ours 1")
	check(t, s, with(Indexes{URLs: []string{public.URL}, Pinned: map[string]string{"ours": private.URL}}), "exact lib 1, ours 1")
	check(t, s, with(Indexes{URLs: []string{refusing, public.URL}, FirstMatch: true}), "error HTTP 403")
	if asked := fmt.Sprint(public.Traffic.Requests()); strings.Contains(asked, "ours") {
		t.Errorf("the private name reached the second index: %s", asked)
	}
	check(t, s, with(Indexes{URLs: []string{private.URL, public.URL}}), "exact ours 9")
	check(t, s, with(Indexes{URLs: []string{refusing, public.URL}}), "at_least ours 9")
	check(t, s, with(Indexes{URLs: []string{refusing + "/whl/cpu", public.URL}}), "exact ours 9")
	check(t, s, with(Indexes{FindLinks: []string{public.URL + "ours/"}}), "exact ours 9")
}

func TestOddReplies(t *testing.T) {
	const file = `{"files": [{"filename": "a-1-py3-none-any.whl", "url": "/a.whl", "size": %d, "core-metadata": true}]}`
	for page, want := range map[string]string{
		`{"message": "log in"}`:  "error not a list of files",
		`[`:                      "error not a list of files",
		fmt.Sprintf(file, 1<<62): "error its size is not known",
		fmt.Sprintf(file, 5):     "at_least a 1",
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, page)
		})
		check(t, lookuptest.Session(t, nil, address), request(t, address, "a"), want)
	}
}

func TestReadsLittleOfAWheel(t *testing.T) {
	for options, want := range map[indextest.Options]string{
		{HTMLOnly: true, NoMetadata: true}: "exact big 1, small 1",
		{NoMetadata: true, NoRanges: true}: "at_least big 1",
	} {
		index := indextest.New(t, options)
		index.Add(pkg{Name: "big", Version: "1", Bytes: 6_000_000, Modules: 2000, Requires: []string{"small"}}, pkg{Name: "small", Version: "1"})
		s := lookuptest.Session(t, nil, index.Host)
		check(t, s, request(t, index.URL, "small"), "exact small 1")
		if check(t, s, request(t, index.URL, "big"), want); s.Cost() > 250_000 {
			t.Errorf("%+v: the lookups cost %d bytes", options, s.Cost())
		}
	}
}

func TestPinsSkipTheDefaultIndexsPages(t *testing.T) {
	index := indextest.New(t, indextest.Options{})
	index.Add(packages("app 1: core==2 | padded==1", "core 1", "core 2", "padded 1.0")...)
	r := request(t, index.URL, "app")
	r.Indexes.defaultIndex = index.URL
	check(t, lookuptest.Session(t, nil, index.Host), r, "exact app 1, core 2, padded 1.0")
	if asked := index.Traffic.Requests(); slices.Contains(asked, "GET /simple/core/") {
		t.Errorf("asked for %q", asked)
	}
}

func TestCUDAHasACheaperWay(t *testing.T) {
	index := indextest.New(t, indextest.Options{})
	index.Add(packages("torch 2: nvidia-cublas", "torch 1+cpu", "nvidia-cublas 1")...)
	s := lookuptest.Session(t, nil, index.Host)
	cuda := check(t, s, request(t, index.URL, "torch"), "exact nvidia-cublas 1, torch 2")
	cpu := check(t, s, request(t, index.URL, "torch==1"), "exact torch 1+cpu")
	if !strings.Contains(cuda.Cheaper, "CPU-only") || cpu.Cheaper != "" {
		t.Errorf("cheaper: %q with CUDA, %q without", cuda.Cheaper, cpu.Cheaper)
	}
}

func TestSizeLocked(t *testing.T) {
	locked := func(name string, filenames ...string) pep.LockedPackage {
		p := pep.LockedPackage{Name: name, Version: version("1")}
		for i, filename := range filenames {
			p.Files = append(p.Files, pep.File{Filename: filename, URL: "https://h.test/" + filename, Size: int64(i + 1)})
		}
		return p
	}
	r, s := request(t, ""), lookuptest.Session(t, nil)
	r.Target.Installed = map[string]Installed{"here": {Version: version("1.0")}, "a": {Version: version("2")}}
	lock := []pep.LockedPackage{
		locked("a", "a-1.tar.gz", "a-1-py3-none-any.whl", "a-1-py3-none-win32.whl"), locked("here", "here-1-py3-none-any.whl"), locked("folder"),
	}
	size, err := r.SizeLocked(t.Context(), s, lock)
	if checkSize(t, size, err, "exact a 1"); size.Files[0].Bytes != 2 {
		t.Errorf("chose %+v", size.Files)
	}
	size, err = r.SizeLocked(t.Context(), s, append(lock, locked("foreign", "foreign-1-py3-none-win32.whl")))
	checkSize(t, size, err, "at_least a 1")
}

// Reading an environment as files must agree with asking its interpreter, and with pip about its tags.
func TestTargets(t *testing.T) {
	dir := testenv.Installed(t, "pip")
	s := lookuptest.Session(t, map[string]string{"PATH": filepath.Join(dir, "bin")})
	read, err := VirtualEnv(t.Context(), s, dir)
	asked, askErr := OnPath(t.Context(), s, "python3")
	if err != nil || askErr != nil || fmt.Sprint(read) != fmt.Sprint(asked) || read.Installed["pip"].Version.IsZero() {
		t.Fatalf("read %+v, %v\nasked %+v, %v", read, err, asked, askErr)
	}
	const script = "from pip._vendor.packaging import tags; print(*tags.sys_tags())"
	tags := read.Tags()
	for want, tag := range strings.Fields(string(testenv.Run(t, filepath.Join(dir, "bin", "python"), "-I", "-c", script))) {
		if rank, ok := tags.Rank(pep.Wheel{Tags: []string{tag}}); !ok || rank != want {
			t.Fatalf("%s has rank %d (%t), want %d", tag, rank, ok, want)
		}
	}
}

func TestInterpreterIsAskedOnce(t *testing.T) {
	testenv.Program(t, "sh")
	program := testenv.Write(t, "python3", []byte("#!/bin/sh\necho '{\"version\": \"3.14.0rc1\"}'; echo >> \"$0.log\""))
	if err := os.Chmod(program, 0o755); err != nil {
		t.Fatal(err)
	}
	config := lookuptest.Config(t, map[string]string{"PATH": filepath.Dir(program)})
	for range 2 {
		if target, err := OnPath(t.Context(), lookuptest.Open(t, config), "python3"); err != nil || target.Version.String() != "3.14.0" {
			t.Fatalf("got %+v, %v", target, err)
		}
	}
	if runs := len(testenv.Read(t, program+".log")); runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
}

// BenchmarkLongPage reads a page as long as those of projects with many builds.
func BenchmarkLongPage(b *testing.B) {
	var files []string
	for i := range 5000 {
		name := fmt.Sprintf("a-1.%d-cp3%d-abi3-manylinux_2_17_%s.whl", i/50, 8+i%10, []string{"x86_64", "aarch64", "i686", "s390x", "ppc64le"}[i/10%5])
		files = append(files, fmt.Sprintf(`{"filename":%q,"url":"https://h.test/%064d/%[1]s","hashes":{"sha256":"%064[2]d"},`+
			`"core-metadata":{"sha256":"%064[2]d"},"requires-python":">=3.8","size":1,"upload-time":%q,"yanked":false}`, name, i, indextest.Uploaded))
	}
	page := []byte(`{"files":[` + strings.Join(files, ",") + "]}")
	f := newFinder(b.Context(), nil, Request{Target: Guess(lookuptest.Session(b, nil).Away(), "")})
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		if links, err := parseJSONPage(page); err != nil || len(f.rank("a", links)) == 0 {
			b.Fatal("no candidates", err)
		}
	}
}

const oddPage = `<BASE href='/b/'><!-- <a href="old.zip"> --><A data-requires-python="&gt;=3.8" title=">" data-yanked
	HREF = a-1%2Bx.zip?v=1#sha256=ab data-dist-info-metadata=true>a</A><a name=top><a href="cut`

func TestParseHTMLPage(t *testing.T) {
	links, base := parseHTMLPage(oddPage)
	want := link{File: pep.File{Filename: "a-1+x.zip", URL: "a-1%2Bx.zip?v=1", SHA256: "ab"}, requiresPython: ">=3.8", yanked: true, hasMetadata: true}
	if len(links) != 2 || links[0] != want || base != "/b/" {
		t.Errorf("got %+v, %q", links, base)
	}
}

func FuzzParseHTMLPage(f *testing.F) {
	f.Add(oddPage)
	f.Fuzz(func(t *testing.T, page string) {
		if links, _ := parseHTMLPage(page); len(links) > strings.Count(page, "<") {
			t.Errorf("%d links", len(links))
		}
	})
}
