package ledger

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var withSecrets = []string{
	`git clone https://me:hunter2@example.com/a.git`, `curl 'https://example.com/a?access_token=hunter2&b=1'`,
	`curl -H "Authorization: Basic hunter2" x`, `curl -H 'X-Api-Key: hunter2' x`, `curl -H "Cookie: a=b; c=hunter2" x`,
	`curl -u me:hunter2 x`, `curl -sSume:hunter2 x`, `curl --user "me:a hunter2" x`, `curl -b id=hunter2 x`, "curl \\\n -u me:hunter2 x",
	`curl -d '{"password": "a hunter2"}' x`, `curl -d "{\"api_key\":\"hunter2\"}" x`, `curl -d user=me&pass=hunter2 x`,
	`wget --password=hunter2 x`, `wget --http-password hunter2 x`, `hf download --token hunter2 a/b`, `x --api-key 'a hunter2'`,
	`HF_TOKEN=hunter2 hf download a/b`, `export AWS_SECRET_ACCESS_KEY="hunter2"`, `PGPASSWORD=a\ hunter2 psql`, `DB_PASS=hunter2 make`,
	`docker login -u me -p hunter2`, `mysql -uroot -phunter2`, `sshpass -p hunter2 scp a b`, `redis-cli -a hunter2`,
	`echo hunter2 | docker login --password-stdin`, `echo 'hunter2' | sudo -S apt update`, `gh auth login --with-token <<< hunter2`,
	`npm config set //example.com/:_authToken=hunter2`, `aws configure set aws_secret_access_key hunter2`, `curl me:hunter2@example.com/a`,
	`psql postgres://me:hunter2@db/x`, `x ghp_hunter2aaaaaaaaaaaaaaaaaa`, `x sk-proj-hunter2-aaaa-bbbb-cccc`, `x hunter2aaaaaaaaaaaaaaaaaaaaaaaa`,
	"cat > k <<E\n-----BEGIN PRIVATE KEY-----\nhunter2\nE", `x --password "hunter2`,
	`curl -H "X-Auth: a" -H "apikey: hunter2" x`, `curl -H 'X-Auth: a' -H 'Token: hunter2' x`, `PASS=a"b hunter2" x`, `KEY=hunter2 x`,
	`PASSWORD_DB=hunter2 API_KEY_2=hunter2 TOKEN_GH=hunter2 x`, `lftp -u me,hunter2 x`, `smbclient -U me%hunter2 x`,
	`conda install -c https://example.com/t/ab-hunter2a-aaaa-bbbb-cccc-dddd/c x`,
}

func TestSecretsAreRemoved(t *testing.T) {
	for _, command := range withSecrets {
		if got := Excerpt(command); strings.Contains(got, "hunter2") {
			t.Errorf("%s is kept as %s", command, got)
		}
	}
}

func TestOrdinaryCommandsStayAsTheyAre(t *testing.T) {
	for _, command := range []string{
		"pip install -U tokenizers==0.20 keyring", "mkdir -p a && docker run -p 80:80 -u root python:3.12", "git push -u origin main",
		"curl -fsSL -o a.zip https://example.com/a.zip?v=2", "git clone git@example.com:a/b.git", "npm i @scope/name@1.2.3",
		"TOKENIZERS_PARALLELISM=false x --max-tokens 5", `curl -H "X-Auth: ***" -O https://example.com/a`, `wget --header='Token: ***' a; ls 'b'`,
	} {
		if got := Excerpt(command); got != command {
			t.Errorf("%s is kept as %s", command, got)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	for _, seed := range append(withSecrets, strings.Repeat("é ", 3000), "a\x1b[2J\u202e\xff") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if got := Excerpt(command); utf8.RuneCountInString(got) > maxDetail || !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) {
			t.Errorf("%q is kept as %q", command, got)
		}
	})
}
