package apt

import (
	"slices"
	"strings"
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/forecasttest"
)

func downloads(t *testing.T, dir, text string) []forecast.Download {
	t.Helper()
	return forecasttest.Downloads(t, Ecosystem, command.Terminal{Dir: dir}, text)
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		"apt install curl":                                               "curl",
		"sudo apt-get -y -q install curl jq":                             "curl jq",
		"DEBIAN_FRONTEND=noninteractive apt-get install -yqq git 2>&1":   "git",
		"apt-get -o Dpkg::Options::=--force-confold install nginx":       "nginx",
		"apt-get install -t backports linux-image-amd64":                 "linux-image-amd64",
		"apt-get update && apt-get install -y gcc":                       "package lists, gcc",
		"apt install --update vim":                                       "package lists, vim",
		"apt reinstall bash":                                             "reinstall bash",
		"apt upgrade -y":                                                 "upgrade",
		"apt-get dist-upgrade":                                           "dist-upgrade",
		"apt full-upgrade":                                               "full-upgrade",
		"apt-get build-dep -a arm64 python3":                             "build-dep python3",
		"apt-get download hello":                                         "download hello",
		"apt-get source hello":                                           "source hello",
		"apt-get -f install":                                             "install",
		"apt install ./chrome.deb":                                       "./chrome.deb",
		"apt-get install $(cat packages.txt)":                            "$(cat packages.txt)",
		"apt-get satisfy 'foo (>= 1)'":                                   "satisfy foo (>= 1)",
		"apt install https://me:secret@example.test/a.deb":               "(an address)",
		"aptitude -v -w 80 install mutt":                                 "mutt",
		"aptitude safe-upgrade":                                          "safe-upgrade",
		"apt-get install":                                                "",
		"apt-get -s install curl":                                        "",
		"apt-get install --dry-run curl":                                 "",
		"apt-get install --print-uris curl":                              "",
		"apt-get install --no-download curl":                             "",
		"apt install --help":                                             "",
		"apt-get -v":                                                     "",
		"apt list --installed":                                           "",
		"apt search install":                                             "",
		"apt-get remove -y curl; apt-get autoremove; apt-get clean":      "",
		"apt-cache policy curl":                                          "",
		"echo apt-get install curl":                                      "",
		"dpkg -i tool.deb":                                               "",
		"cat > setup.sh <<'END'\napt-get install -y texlive-full\nEND\n": "",
	} {
		var targets []string
		for _, d := range downloads(t, t.TempDir(), text) {
			targets = append(targets, d.Target)
		}
		if got := strings.Join(targets, ", "); got != want {
			t.Errorf("%s: found %q, want %q", text, got, want)
		}
	}
}

func FuzzParseURIs(f *testing.F) {
	f.Add("Need to get 1 B\n'http://127.0.0.1/a%20b.deb' a_1%3a2_all.deb 512 MD5Sum:00\n'file:/b.deb' b_1_all.deb 7 \n")
	f.Add("'http://127.0.0.1/a.deb' a.deb -1\n")
	f.Fuzz(func(t *testing.T, out string) {
		archives, _ := parseURIs(out)
		if slices.ContainsFunc(archives, func(a archive) bool { return a.bytes < 0 || a.label() == "" }) {
			t.Errorf("read %v", archives)
		}
	})
}
