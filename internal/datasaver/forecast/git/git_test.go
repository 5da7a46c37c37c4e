package git

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
	"satchel/internal/testenv"
)

func downloads(t *testing.T, text, dir string) (found []forecast.Download) {
	t.Helper()
	invocations, err := command.Parse(text, command.Terminal{Dir: dir, Getenv: func(name string) (string, bool) {
		return "hunter2", name == "TOKEN"
	}})
	if err != nil {
		t.Fatal(err)
	}
	for _, inv := range invocations {
		found = append(found, Ecosystem.Recognize(inv)...)
	}
	return found
}

func TestRecognize(t *testing.T) {
	const repo = "https://h.test/o/r"
	for text, want := range map[string]string{
		"git clone URL": repo,
		"git -C dir -c a.b=c --no-pager clone URL dest": repo,
		"git clone -b main --depth 1 -j4 -o up URL":     repo,
		"git clone URL --reference ../old":              repo,
		"git clone --dep 1 -- URL":                      repo,
		"git clone https://me:pw@h.test/o/r":            repo,
		"git clone git@h.test:o/r.git":                  "h.test:o/r.git",
		"git clone ssh://git@h.test:22/o/r":             "ssh://h.test:22/o/r",
		"git clone $(cat address)":                      "$(cat address)",
		"git lfs clone -I '*.bin' URL":                  repo,
		"git submodule add -b main URL lib":             repo,
		"git submodule add ../sibling":                  "submodule add ../sibling",
		"git submodule --quiet update --init":           "submodule update",
		"git fetch --depth 5 origin main":               "fetch origin",
		"git pull --rebase":                             "pull",
		"git remote -v update":                          "remote update",
		"git subtree add --prefix lib URL main":         "subtree add " + repo,
		"git lfs pull":                                  "lfs pull",
		"git-lfs fetch --all":                           "lfs fetch",
		"gh repo clone o/r dest -- --depth 1":           "o/r",
		"gh repo fork o/r --clone":                      "o/r",
		"gh release download -R o/r v1 -p '*.deb'":      "o/r v1 release",
		"gh run download 12":                            "run download",

		"git clone ../other": "", "git clone /srv/a:b": "", "git clone file:///srv/r": "", `git clone 'C:\src\r'`: "",
		"git clone r.bundle": "", "git clone ./$(cat name)": "", "git clone --help": "", "git clone": "", "git help clone": "",
		"git status": "", "git commit -m 'git clone URL'": "", "git -C clone log": "", "git push origin": "",
		"git fetch . a:b": "", "git pull ../other": "", "git remote add up URL": "", "git submodule status": "",
		"git subtree add -P lib abc123": "", "git lfs install": "", "git lfs fetch --dry-run": "", "git --version": "",
		"gh repo view o/r": "", "gh repo fork o/r": "", "gh release list": "", "gh repo clone --help": "",
	} {
		var targets []string
		for _, download := range downloads(t, strings.ReplaceAll(text, "URL", repo), t.TempDir()) {
			targets = append(targets, download.Target)
		}
		if got := strings.Join(targets, "|"); got != want || want == "" && targets != nil {
			t.Errorf("%s: got %q, want %q", text, targets, want)
		}
	}
}

func TestCloneOptionsAgreeWithGit(t *testing.T) {
	help := testenv.Run(t, "sh", "-c", testenv.Program(t, "git")+" clone -h 2>&1; true")
	lines := regexp.MustCompile(`(?m)^ +(?:(-.), )?--(?:\[no-\])?([\w-]+)( <)?`).FindAllStringSubmatch(string(help), -1)
	if len(lines) < 20 {
		t.Fatalf("git lists only %d options", len(lines))
	}
	for _, line := range lines {
		for _, name := range []string{cmp.Or(line[1], "--"+line[2]), "--" + line[2]} {
			parsed := cloneOptions.Split([]command.Word{{Text: name}, {Text: "word"}})
			if valued := line[3] != ""; valued != (len(parsed.Operands) == 0) {
				t.Errorf("%s takes a value: %v", name, valued)
			}
		}
	}
}

// hosts answers as GitHub's and Hugging Face's documentation say that they do.
func hosts(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/repos/o/r":
		fmt.Fprint(w, `{"full_name": "o/r", "size": 108, "private": false}`)
	case "/repos/o/renamed":
		http.Redirect(w, r, "/repos/o/r", http.StatusMovedPermanently)
	case "/repos/o/new":
		fmt.Fprint(w, `{"size": 0}`)
	case "/repos/o/odd":
		fmt.Fprint(w, `<html>`)
	case "/repos/o/limited":
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.WriteHeader(http.StatusForbidden)
	case "/repos/o/r/releases/latest":
		fmt.Fprint(w, `{"assets": [{"name": "app.deb", "size": 100}, {"name": "app.rpm", "size": 20}, {"name": "sums", "size": 3}]}`)
	case "/repos/o/r/releases/tags/cli/v1":
		fmt.Fprint(w, `{"assets": [{"name": "app.deb", "size": 7}]}`)
	case "/api/models/o/m/tree/main":
		fmt.Fprint(w, `[{"type": "file", "path": "config.json", "size": 500, "oid": "a"},
			{"type": "file", "path": "model.bin", "size": 90000000, "oid": "b", "lfs": {"oid": "c", "size": 90000000}}]`)
	default:
		http.NotFound(w, r)
	}
}

// describe sizes a command's one download, as "BYTES CERTAINTY NOTES" or the reason for no size.
func describe(t *testing.T, s *lookup.Session, text, dir string) string {
	t.Helper()
	found := downloads(t, text, dir)
	if len(found) != 1 {
		t.Fatalf("%s: %d downloads", text, len(found))
	}
	if found[0].Size == nil {
		return found[0].Note
	}
	size, err := found[0].Size(t.Context(), s)
	if err != nil {
		return err.Error()
	}
	if size.None {
		return "no download"
	}
	var total int64
	for _, file := range size.Files {
		total += file.Bytes
	}
	return fmt.Sprint(total, " ", size.Certainty, " ", size.Notes, " cheaper: ", cmp.Or(size.Cheaper, found[0].Cheaper))
}

func TestSize(t *testing.T) {
	counter := &lookuptest.Counter{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent := fmt.Sprint(r.URL, r.Header); strings.Contains(sent, "hunter2") {
			t.Errorf("the server got %s", sent)
		}
		hosts(w, r)
	})}
	server := httptest.NewServer(counter)
	defer server.Close()
	dir := t.TempDir()
	config := "[core]\n\turl = x:y\n[remote \"origin\"]\n\turl = git@github.com:me/fork.git\n[remote \"upstream\"]\n\turl = https://github.com/o/r\n"
	if err := cmp.Or(os.Mkdir(filepath.Join(dir, ".git"), 0o755),
		os.WriteFile(filepath.Join(dir, ".git", "config"), []byte(config), 0o644), os.WriteFile(filepath.Join(dir, "app.deb"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"GITHUB_API_URL": server.URL, "HF_ENDPOINT": server.URL, "GH_TOKEN": "hunter2"}
	for text, want := range map[string]string{
		"git clone https://github.com/o/r":                    "^110592 estimate .* cheaper: --depth 1",
		"git clone https://me:hunter2@GitHub.com/o/r.git/":    "^110592 estimate",
		"git clone git@github.com:o/r.git":                    "^110592 estimate",
		"git clone ssh://git@ssh.github.com:443/o/renamed":    "^110592 estimate",
		"git clone --depth=1 https://github.com/o/r":          "^110592 at_most .* cheaper: $",
		"git clone --filter blob:none https://github.com/o/r": "^110592 at_most",
		"git clone --recursive https://github.com/o/r":        "^110592 at_least .*submodules",
		"git clone https://github.com/o/new":                  "gives no size",
		"git clone https://github.com/o/odd":                  "could not be read",
		"git clone https://github.com/o/limited":              "rate limit",
		"git clone https://github.com/o/private":              "not found.*private",
		"git clone https://github.com/o/../hunter2":           "OWNER/NAME",
		"git clone https://github.com/o/$TOKEN":               "comes from a variable",
		"git clone https://github.com/o/$(cat name)":          "once the command runs",
		"git clone https://h.test/o/r":                        "only GitHub",
		"git clone http://localhost:1/o/r":                    "no download",
		"git clone me@localhost:r":                            "no download",
		"git pull http://localhost:1/o/r":                     "no download",
		"git pull https://github.com/o/r":                     "cannot say",
		"git clone HUB/o/m":                                   "^90000500 estimate .* cheaper: hf download",
		"GIT_LFS_SKIP_SMUDGE=1 git clone HUB/o/m":             "^500 estimate",

		"git -c url.https://h.test/.insteadOf=https://github.com/ clone https://github.com/o/r": "rewrites",

		"gh repo clone o/r":                                   "^110592 estimate .* cheaper: -- --depth 1",
		"gh repo clone github.com/o/r -- --depth 1":           "^110592 at_most",
		"gh repo clone r":                                     "logged in",
		"GH_HOST=h.test gh repo clone o/r":                    "only GitHub",
		"gh release download -R o/r -p '*.deb' -p 'su?s'":     "^103 exact",
		"gh release download -R o/r cli/v1":                   "^7 exact",
		"cd sub && gh release download":                       "^123 exact .* cheaper: --pattern",
		"gh release download -p '*' --skip-existing":          "^23 exact",
		"GH_REPO=o/r gh release download -p \"*$(uname -m)\"": "^123 at_most",
		"gh release download -p '*.exe'":                      "no such file",
		"gh release download $TOKEN":                          "comes from a variable",
		"gh release download v1 --archive zip":                "on demand",
		"cd .. && gh release download v1":                     "not named",
	} {
		got := describe(t, lookuptest.Session(t, env), strings.ReplaceAll(text, "HUB", server.URL), dir)
		if !regexp.MustCompile(want).MatchString(got) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if slices.ContainsFunc(counter.Requests(), func(request string) bool { return strings.Contains(request, "$") }) {
		t.Errorf("an unknown word was sent: %q", counter.Requests())
	}
}

func TestOnlyTheUsersEnvironmentNamesAnAPI(t *testing.T) {
	for _, test := range []struct {
		env        map[string]string
		host, want string
	}{
		{nil, "github.com", "https://api.github.com"},
		{nil, "code.test", ""},
		{map[string]string{"GH_HOST": "Code.test"}, "code.test", "https://code.test/api/v3"},
		{map[string]string{"GH_HOST": "code.test"}, "github.com", "https://api.github.com"},
		{map[string]string{"GH_HOST": "firm.ghe.com"}, "firm.ghe.com", "https://api.firm.ghe.com"},
		{map[string]string{"GITHUB_SERVER_URL": "https://code.test", "GITHUB_API_URL": "https://code.test/v3/"}, "code.test", "https://code.test/v3"},
		{map[string]string{"GITHUB_SERVER_URL": "https://code.test", "GITHUB_API_URL": "https://code.test/v3"}, "github.com", "https://api.github.com"},
	} {
		if api, ok := gitHubAPI(lookuptest.Session(t, test.env), test.host); api.base != test.want || ok != (test.want != "") {
			t.Errorf("%s with %v: %q", test.host, test.env, api.base)
		}
	}
}

func FuzzRemote(f *testing.F) {
	for _, seed := range []string{"git@h.test:o/r.git", "ssh://me@[::1]:22/r", "[::1]:r", "./a:b", "[remote \"a\"]\nurl = h:r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, ok := parseRemote(text); ok && strings.ContainsAny(address.host, "@/") {
			t.Errorf("%q has the host %q", text, address.host)
		}
		if url := preferredURL(text); !strings.Contains(text, url) {
			t.Errorf("%q has the remote %q", text, url)
		}
	})
}
