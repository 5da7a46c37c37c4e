package capped

import (
	"strings"
	"testing"
)

func TestGaps(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"curl -LO https://files.test/a?proxy=1 && tar xf a": "",
		"python3 -m pip install numpy; pip3.12 install six": "",
		"git clone https://git.test/a.git":                  "",
		"GOPROXY=https://go.test go mod download":           "",
		"git clone git@git.test:a.git":                      "git connects over SSH",
		"pip install git+ssh://git.test/a":                  "pip connects over SSH",
		"git -C app pull":                                   "git is not capped for a remote",
		"scp box:a . && scp box:b .":                        "scp connects over SSH",
		"ssh box 'docker pull a'":                           "ssh connects over SSH",
		"docker run a pip install b":                        "docker has a daemon",
		"timeout 9 ollama pull a":                           "ollama has a daemon",
		"./gradlew build":                                   "gradlew ignores proxy variables",
		"cd /;sudo apt-get install a":                       "sudo usually drops",
		"env -i curl https://files.test":                    "env -i drops",
		"curl --noproxy '*' https://files.test":             "curl is given proxy settings",
		"curl -x proxy.test https://files.test":             "curl is given proxy settings",
		"wget -e use_proxy=off https://files.test":          "wget is given proxy settings",
		"git -c http.proxy= clone https://git.test/a":       "git is given proxy settings",
		"https_proxy= wget https://files.test":              "wget is given proxy settings",
		"unset https_proxy; wget https://files.test":        "wget is given proxy settings",
		"npm install --no-audit left-pad":                   "npm is given proxy settings",
		"wget ftp://files.test/a":                           "FTP cannot run",
		"aria2c --seed-time=0 a.torrent":                    "BitTorrent",
		"python3 get.py; make; make":                        "The cap covers make, python3 only",
		"curl https://files.test/install | sh":              "The cap covers a script only",
		"if this is not shell; then":                        "The cap covers a script only",
	} {
		gaps := Command{Args: []string{"sh", "-c", text}, Env: []string{"npm_config_proxy=http://proxy.test"}, Dir: t.TempDir()}.Gaps()
		if len(gaps) != min(1, len(want)) || want != "" && !strings.HasPrefix(gaps[0], want) {
			t.Errorf("%s: got %q, want %q", text, gaps, want)
		}
	}
	if gaps := (Command{Args: []string{"curl", "https://files.test/a'; docker pull b"}, Env: []string{}}).Gaps(); gaps != nil {
		t.Errorf("an argument was read as shell text: %q", gaps)
	}
}
