package url

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/lookup/lookuptest"
)

var published = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// files serves /N.bin as N thousand bytes. Folders before the name make it misbehave.
func files(w http.ResponseWriter, r *http.Request) {
	dir, name := path.Split(r.URL.Path)
	thousands, err := strconv.Atoi(strings.TrimSuffix(name, path.Ext(name)))
	body := make([]byte, thousands*1000)
	switch {
	case err != nil:
		http.NotFound(w, r)
	case dir == "/moved/":
		w.Header().Set("Location", "/"+name)
		w.WriteHeader(http.StatusFound)
	case dir == "/nohead/" && r.Method == http.MethodHead:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case dir == "/busy/":
		w.WriteHeader(http.StatusTooManyRequests)
	case dir == "/noranges/":
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		fallthrough
	case dir == "/stream/":
		_, _ = w.Write(body)
	default:
		http.ServeContent(w, r, name, published, bytes.NewReader(body))
	}
}

// A world is a file server and a folder to run commands in.
type world struct {
	*lookuptest.Counter
	url, dir string
	session  *lookup.Session
}

// newWorld fills the folder. In files and commands, SITE is the server's URL and HOST its host.
func newWorld(t *testing.T, handler http.HandlerFunc, contents map[string]string) *world {
	t.Helper()
	counter := &lookuptest.Counter{Handler: handler}
	server := httptest.NewServer(counter)
	t.Cleanup(server.Close)
	w := &world{Counter: counter, url: server.URL, dir: t.TempDir()}
	w.session = lookuptest.Session(t, map[string]string{"HOME": w.dir}, server.URL)
	for name, text := range contents {
		file := filepath.Join(w.dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(w.spell(text)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func (w *world) spell(text string) string {
	return strings.NewReplacer("SITE", w.url, "HOST", strings.TrimPrefix(w.url, "http://")).Replace(text)
}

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

// forecast sizes a command that makes one download.
func (w *world) forecast(t *testing.T, text string) (forecast.Download, forecast.Size) {
	t.Helper()
	found := downloads(t, w.spell(text), w.dir)
	if len(found) != 1 {
		t.Fatalf("%s: %d downloads", text, len(found))
	}
	size, err := found[0].Size(t.Context(), w.session)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return found[0], size
}

func total(size forecast.Size) (bytes int64) {
	for _, file := range size.Files {
		bytes += file.Bytes
	}
	return bytes
}

func thousands(n int) string { return strings.Repeat("\x00", n*1000) }

func TestRecognize(t *testing.T) {
	const a, b = "https://h.test/a", "https://h.test/b"
	for text, want := range map[string]string{
		"curl -fsSLo out.bin A":                       a,
		"curl -O A -O B 2>&1":                         a + " " + b,
		"curl --retry 3 -H 'X: y' -e B --url A":       a,
		"curl -w '%{http_code}' -o /dev/null A":       a,
		"curl h.test/a":                               "h.test/a",
		"curl -d x=1 B --next A":                      a,
		"curl -X POST -o answer.zip A":                a,
		"curl -d x=1 A > answer.zip":                  a,
		"curl -u me:pw https://me:pw@h.test/a?key=k":  a + "?key=***",
		`curl "A?t=$TOKEN"`:                           a + "?t=$TOKEN",
		"curl -K urls.txt":                            "the addresses in urls.txt",
		"curl A A A A B":                              a + " " + a + " " + a + " and 2 more",
		"sudo curl.exe -L A | tar xz":                 a,
		"wget -qO- A":                                 a,
		"wget -nc -nv -P dir --tries 3 A":             a,
		"wget --no-check-cert --output-doc B A":       a,
		"wget -i list.txt":                            "the addresses in list.txt",
		"wget -i - <<< A":                             a,
		"wget --spider -r A":                          a,
		"aria2c -x 16 -s16 --referer B --split 4 A":   a,
		"aria2c --dry-run=false A":                    a,
		"aria2c linux.torrent":                        "linux.torrent",
		"curl --version":                              "",
		"curl --help all":                             "",
		"curl":                                        "",
		"curl -sI A":                                  "",
		"curl -X HEAD A":                              "",
		"curl -X DELETE A":                            "",
		"curl --json '{}' A | jq .":                   "",
		"curl -T big.iso A":                           "",
		"curl -F f=@big.iso -o /dev/null A":           "",
		"curl file:///tmp/a":                          "",
		"curl --unix-socket app.sock http://app/info": "",
		"wget --spider A":                             "",
		"wget -e spider=on A":                         "",
		"wget --post-data x=1 -O - A":                 "",
		"wget -V":                                     "",
		"aria2c --dry-run A":                          "",
		"aria2c --enable-rpc":                         "",
		"echo curl A":                                 "",
		"which curl wget":                             "",
	} {
		var targets []string
		spelled := strings.NewReplacer("HEAD", "HEAD", "A", a, "B", b).Replace(text)
		for _, download := range downloads(t, spelled, t.TempDir()) {
			targets = append(targets, strings.ReplaceAll(download.Target, `"`, ""))
		}
		if got := strings.Join(targets, "|"); got != want || want == "" && targets != nil {
			t.Errorf("%s: got %q, want %q", text, targets, want)
		}
	}
}

func TestCertainty(t *testing.T) {
	contents := map[string]string{
		"9.bin": thousands(4), "part/9.bin": thousands(9), "part/9.bin.aria2": "",
		"mixed.txt": "SITE/5.bin\nPASSWORD=hunter2\n", "loop.cfg": "url SITE/1.bin\nconfig loop.cfg\nconfig loop.cfg\n",
	}
	for _, test := range []struct {
		command   string
		bytes     int64
		certainty forecast.Certainty
		note      string
	}{
		{"curl -fsSL SITE/5.sh | sh", 5000, forecast.AtLeast, "script"},
		{"wget -r SITE/5.html", 5000, forecast.AtLeast, "links"},
		{"wget -e Page_Requisites=on SITE/5.html", 5000, forecast.AtLeast, "links"},
		{"curl --compressed SITE/5.bin", 5000, forecast.AtMost, "compress"},
		{"curl -z 9.bin SITE/5.bin", 5000, forecast.AtMost, "changed"},
		{"curl -u me SITE/5.bin", 5000, forecast.Estimate, "credentials"},
		{"curl -b jar SITE/5.html", 5000, forecast.AtLeast, "login page"},
		{"curl SITE/moved/5.bin", 0, forecast.Estimate, "does not follow"},
		{"wget --max-redirect 0 SITE/moved/5.bin", 0, forecast.Estimate, "does not follow"},
		{"curl --max-filesize 4k SITE/5.bin", 0, forecast.Exact, "own limit"},
		{"wget -c SITE/noranges/9.bin", 9000, forecast.AtMost, "part of a file"},
		{"wget -c --content-disposition SITE/9.bin", 9000, forecast.AtMost, "already"},
		{"aria2c -c SITE/9.bin", 5000, forecast.Estimate, "whole piece"},
		{"aria2c -c -d part SITE/9.bin", 9000, forecast.AtMost, "earlier attempt"},
		{"curl SITE/stream/50.bin", 0, forecast.Unknown, "how large"},
		{"curl SITE/busy/5.bin", 0, forecast.Unknown, "rate limit"},
		{"curl SITE/5.bin SITE/absent", 5000, forecast.AtLeast, "not found"},
		{"curl SITE/5.bin http://localhost:1/", 5000, forecast.Exact, ""},
		{"curl 'SITE/1.bin?n=[1-999999999999]'", 500_000, forecast.AtLeast, "first 500"},
		{"curl -K loop.cfg", 16_000, forecast.AtLeast, "16 files"},
		{"wget -i mixed.txt", 5000, forecast.AtLeast, "not whole addresses"},
		{"wget -i absent.txt", 0, forecast.Unknown, "absent.txt was not read"},
		{"cat list | wget -i -", 0, forecast.Unknown, "standard input"},
		{"curl http://files.test/5.bin", 0, forecast.Unknown, "does not resolve"},
		{"curl http://10.0.0.1/5.bin", 0, forecast.Unknown, "trusted_hosts"},
	} {
		_, size := newWorld(t, files, contents).forecast(t, test.command)
		if notes := strings.Join(size.Notes, "; "); total(size) != test.bytes || size.Certainty != test.certainty || !strings.Contains(notes, test.note) {
			t.Errorf("%s: %d bytes, %s (%s)", test.command, total(size), size.Certainty, notes)
		}
	}
}

func TestAddressesThatAreLeftAlone(t *testing.T) {
	w := newWorld(t, files, map[string]string{"secrets": "hunter2\nhunter2.key\nKEY=a.b/hunter2\npassword:hunter2/x\n"})
	for _, text := range []string{
		"curl http://me:hunter2@HOST/5.bin", "curl 'SITE/5.bin?token=hunter2'", "curl SITE/$TOKEN/5.bin",
		"curl SITE/$(cat name)", "curl -d hunter2 -o out SITE/5.bin", "curl -G -d hunter2 SITE/5.bin",
		"curl --url-query hunter2 SITE/5.bin", "curl -X PUT -O SITE/5.bin", "curl -x proxy.test SITE/5.bin",
		"https_proxy=proxy.test curl SITE/5.bin", "curl 'SITE/5.bin?a[b]=c'", "curl ftp://HOST/5.bin",
		"wget --post-data hunter2 SITE/5.bin", "wget -e post_data=hunter2 SITE/5.bin", "wget --method=DELETE SITE/5.bin",
		"wget -i secrets", "wget -B SITE/ -i secrets", "wget -i SITE/5.txt", "wget -i $TOKEN", "wget -i - <<< SITE/$TOKEN", "aria2c SITE/5.torrent",
	} {
		download, size := w.forecast(t, text)
		if size.Certainty != forecast.Unknown || len(size.Notes) == 0 || len(w.Requests()) > 0 {
			t.Errorf("%s: %+v after %q", text, size, w.Requests())
		}
		if shown := fmt.Sprint(download.Target, size); strings.Contains(shown, "hunter2") {
			t.Errorf("%s is shown as %s", text, shown)
		}
		w.Reset()
	}
}

func TestNothingButTheAddressIsForwarded(t *testing.T) {
	w := newWorld(t, func(w http.ResponseWriter, r *http.Request) {
		if sent := fmt.Sprint(r.Header); strings.Contains(sent, "hunter2") || len(r.Header) != 2 {
			t.Errorf("the server got %s", sent)
		}
		files(w, r)
	}, nil)
	w.forecast(t, "curl -H 'Authorization: hunter2' -u me:hunter2 -b a=hunter2 -A hunter2 -e hunter2 SITE/5.bin")
	if got := w.Requests(); !slices.Equal(got, []string{"HEAD /5.bin"}) {
		t.Errorf("the server got %q", got)
	}
}

func TestLoopbackIsNoDownload(t *testing.T) {
	w := newWorld(t, files, nil)
	for _, text := range []string{
		"curl localhost:1/health", "curl 'http://[::1]:1/'", "wget http://127.1:1/", "curl http://localhost:$(cat port)/x",
		"curl 'http://me:pw@0.0.0.0:1/?token=x'", "curl -d x -o out localhost:1", "curl 'localhost:1/?a[b]=c'",
	} {
		if _, size := w.forecast(t, text); !size.None {
			t.Errorf("%s: %+v", text, size)
		}
	}
}

func TestWhatIsOnDisk(t *testing.T) {
	w := newWorld(t, files, map[string]string{"9.bin": thousands(4)})
	if _, size := w.forecast(t, "curl -O SITE/9.bin"); total(size) != 9000 || !strings.Contains(size.Cheaper, "-C -") {
		t.Errorf("fetching again: %+v", size)
	}
	w.session = w.session.Away()
	if _, size := w.forecast(t, "wget -c SITE/9.bin"); total(size) != 9000 || size.Cheaper != "" {
		t.Errorf("on another machine: %+v", size)
	}
}

func FuzzGlob(f *testing.F) {
	for _, seed := range []string{"a{b,c}[1-3]", `\{[a-z:5]{x\,y}`, "[::1][]", "[08-9223372036854775807:9223372036854775807]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		g, ok := parseGlob(pattern, 10)
		matches := g.expand(10)
		if ok && (len(matches) == 0 || len(matches) > 10) {
			t.Errorf("%q has %d matches", pattern, len(matches))
		}
		if ok && !strings.ContainsAny(pattern, "{[\\") && matches[0].url != pattern {
			t.Errorf("%q became %q", pattern, matches[0].url)
		}
	})
}

func FuzzRanges(f *testing.F) {
	f.Add("0-99,500-,-20", uint32(1000))
	f.Fuzz(func(t *testing.T, ranges string, length uint32) {
		if got, _ := rangeBytes(ranges, int64(length)); got < 0 || got > int64(length) || parseAmount(ranges) < 0 {
			t.Errorf("%q covers %d of %d bytes", ranges, got, length)
		}
	})
}

// FuzzInput feeds every client's list and configuration readers.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{"url = \"h.test/[1-9]\"\n-O\nconfig -", "input = -\nbase=http://h.test/", "http://a/b\thttp://c/d\n out=x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for option, read := range map[string]func(*plan){"-K-": readCurl, "--url=@-": readCurl, "--config=-": readWget, "-i-": readWget, "--input-file=-": readAria2} {
			p := &plan{inv: command.Invocation{Args: []command.Word{{Text: option}}, Input: &command.Word{Text: text}}}
			if read(p); len(p.transfers) > maxTransfers {
				t.Errorf("%s: %d transfers", option, len(p.transfers))
			}
		}
	})
}
