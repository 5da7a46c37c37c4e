package url

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/testenv"
)

func TestAccuracy(t *testing.T) {
	lists := map[string]string{
		"list.txt":  "\r\nSITE/100.bin\r\n  SITE/moved/200.bin\r\nHOST/300.bin\r\n",
		"curl.cfg":  "# two files\nlocation\nurl = \"SITE/moved/100.bin\"\n-O\n--url SITE/200.bin\noutput: \"a b\"\n",
		"aria2.txt": "SITE/100.bin\tSITE/mirror/100.bin\n  out=first\n# next\nSITE/200.bin\n",
	}
	half := map[string]string{
		"200.bin": thousands(100), "out": thousands(50), "dir/200.bin": thousands(100), "n1": thousands(1), "300.bin": thousands(300),
	}
	for _, test := range []struct {
		state    string
		contents map[string]string
		commands []string
	}{
		{"cold", lists, []string{
			"curl -O SITE/200.bin", "curl -LO SITE/moved/200.bin", "curl SITE/100.bin SITE/moved/200.bin", "curl HOST/nohead/200.bin",
			"curl 'SITE/{1,2}[00-20:10].bin' -o '#1_#2'", "curl 'SITE/[a-c]/[8-10].bin'", "curl -g 'SITE/[a]/10.bin'",
			"curl -r 1000-50999 SITE/200.bin", "curl -r -3000 SITE/200.bin", "curl -H 'Range: bytes=150000-' SITE/200.bin",
			"curl -r 0-9 SITE/noranges/200.bin", "curl -C 5000 SITE/200.bin", "curl -K curl.cfg",
			"curl -r 0-999 SITE/100.bin --next SITE/200.bin", "curl -I SITE/100.bin --next SITE/200.bin",
			"wget SITE/moved/200.bin HOST/100.bin", "wget -i list.txt",
			"wget --start-pos 100k SITE/200.bin", "wget -qO- SITE/nohead/200.bin",
			"aria2c SITE/200.bin SITE/mirror/200.bin", "aria2c -Z SITE/100.bin SITE/moved/200.bin",
			"aria2c -i aria2.txt", "aria2c -Z -P 'SITE/[1-3]00.bin'",
		}},
		{"half", half, []string{
			"curl -C - -O SITE/200.bin", "curl -C - -o out SITE/200.bin -O SITE/100.bin", "curl -C - --output-dir dir -O SITE/200.bin",
			"curl -C - 'SITE/[1-2]0.bin' -o 'n#1'", "curl -O SITE/200.bin",
			"wget -c SITE/200.bin SITE/300.bin", "wget --conti -P dir SITE/200.bin", "wget -c -O out SITE/200.bin",
			"wget -c SITE/noranges/200.bin", "wget -qnc SITE/100.bin SITE/200.bin", "wget -N SITE/100.bin SITE/300.bin",
			"wget -e continue=on SITE/200.bin", "wget SITE/200.bin",
		}},
		{"curlrc", map[string]string{".curlrc": "-L\n"}, []string{"curl SITE/moved/200.bin", "curl -q SITE/moved/200.bin SITE/100.bin"}},
	} {
		for _, text := range test.commands {
			t.Run(text, func(t *testing.T) {
				client := strings.Fields(text)[0]
				testenv.Program(t, client)
				w := newWorld(t, files, test.contents)
				_, size := w.forecast(t, text)
				w.Reset()
				w.run(t, text)
				t.Logf("accuracy: %s %s files=%d forecast=%d real=%d", client, test.state, len(size.Files), total(size), w.Total())
				w.wantFetched(t, size)
			})
		}
	}
}

// run runs a command that can reach nothing but loopback.
func (w *world) run(t *testing.T, text string) {
	t.Helper()
	const closed = "http://127.0.0.1:1"
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", w.spell(text)+" >/dev/null")
	cmd.Dir = w.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "http_proxy=" + closed, "https_proxy=" + closed, "no_proxy=127.0.0.1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func (w *world) wantFetched(t *testing.T, size forecast.Size) {
	t.Helper()
	var foreseen, fetched []string
	for _, file := range size.Files {
		foreseen = append(foreseen, file.Name)
	}
	for name, bytes := range w.Bytes() {
		if bytes > 100 { // more than an error message
			fetched = append(fetched, path.Base(name))
		}
	}
	slices.Sort(foreseen)
	slices.Sort(fetched)
	if miss := total(size) - w.Total(); max(miss, -miss) > w.Total()/50 || !slices.Equal(foreseen, fetched) {
		t.Errorf("forecast %d bytes of %q, but the client fetched %v", total(size), foreseen, w.Bytes())
	}
}

// The clients' own help says which options take a value.
func TestOptionsAgreeWithTheClients(t *testing.T) {
	for _, test := range []struct {
		help    []string
		line    string
		options command.Options
		// The help misleads about these.
		except string
	}{
		{[]string{"curl", "--help", "all"}, `(?m)^ +(?:(-.), )?(--[\w.-]+)( [<\[])?`, curlOptions, "--help"},
		{[]string{"wget", "--help"}, `(?m)^ {2,7}(?:(-\w+), +)?(--[\w-]+)(=)?`, wgetOptions, "--backups --restrict-file-names --max-redirect --hsts-file"},
	} {
		lines := regexp.MustCompile(test.line).FindAllStringSubmatch(string(testenv.Run(t, test.help[0], test.help[1:]...)), -1)
		if len(lines) < 100 {
			t.Errorf("%s lists only %d options", test.help[0], len(lines))
		}
		for _, line := range lines {
			for _, name := range line[1:3] {
				parsed := test.options.Split([]command.Word{{Text: name}, {Text: "word"}})
				if valued := line[3] != ""; name != "" && valued != (len(parsed.Operands) == 0) && !slices.Contains(strings.Fields(test.except), line[2]) {
					t.Errorf("%s %s takes a value: %v", test.help[0], name, valued)
				}
			}
		}
	}
}
