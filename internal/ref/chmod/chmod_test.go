package chmod

import (
	"strings"
	"testing"
	"time"

	"satchel/internal/ref/reftest"
)

func explain(t *testing.T, value string) string {
	t.Helper()
	text, err := Explain(value)
	if err != nil {
		t.Fatalf("%s: %v", value, err)
	}
	return text
}

var explanations = map[string][]string{
	"755":         {"Mode 755 (rwxr-xr-x)\n", "!Notes", "!st_mode"},
	"4755":        {"special   setuid", "run as the file's owner", "setuid on a directory is ignored"},
	"-rwsr-xr-x":  {"run as the file's owner", "!on a directory"},
	"drwxr-sr-x":  {"gives new entries the directory's group", "!on a program", "execute (enter)"},
	"102755":      {"run with the file's group"},
	"101644":      {"sticky bit on a file is ignored", "capital T", "without execute for others"},
	"-rwSr--r--":  {"capital S in ls -l means that setuid is set without execute for the owner"},
	"drwxrwxrwt":  {"as in /tmp", "!without the sticky bit"},
	"drwxrwxrwx":  {"everyone can change it", "without the sticky bit"},
	"-rwxrwxrwx":  {"everyone can change it", "!sticky"},
	"646":         {"others can change it", "write is given to others but not to the group"},
	"0":           {"no one but root"},
	"600":         {"private to the owner", "ssh"},
	"070":         {"read/write/execute is given to the group but not to the owner", "only the first class"},
	"100711":      {"lets the group and others run a binary but not a script", "git would not keep", "here 100755"},
	"100444":      {"read-only for its owner", "here 100644"},
	"drwx-w-r--":  {"the group cannot add or remove entries", "lets others list the names but open nothing"},
	"40711":       {"reach entries by name"},
	"lrwxrwxrwx":  {"mode of the link's target", "!everyone"},
	"160000":      {"submodule", "!root"},
	"120000":      {"git writes this for every symbolic link", "!root"},
	"040000":      {"git writes this for every directory", "!root"},
	"d---------":  {"no one but root", "!git writes"},
	"crw-rw----":  {"a character device", "020660"},
	"rw-r--r--+":  {"ACL"},
	"-rw-r--r--.": {"SELinux"},
	"-rw-r--r--@": {"extended attributes"},
	"33188":       {"Mode 644 (rw-r--r--), a regular file", "decimal"},
	"33261":       {"Mode 755 (rwxr-xr-x), a regular file", "decimal"},
	"17407":       {"Mode 1777 (rwxrwxrwt), a directory", "decimal"},
	"41471":       {"Mode 777 (rwxrwxrwx), a symbolic link", "decimal"},
	"41777":       {"Mode 1777 (rwxrwxrwt), a directory", "!decimal"},
	"420":         {"Mode 420", "it means 644"},

	"755 644":               {"removes   execute for owner, group and others", "old mode / new mode"},
	"640 4604":              {"adds      read for others; setuid", "removes   read for group", "!old mode"},
	"644 rw-r--r--":         {"changes   no permission"},
	"100644 120000":         {"from a regular file to a symbolic link", "!removes"},
	"drwxr-sr-x 700":        {"result    rwx--S---  (2700)", "keeps setgid", "!removes"},
	"drwxr-sr-x 00700":      {"removes   read and execute for group and others; setgid"},
	"drwxr-sr-x drwx------": {"Mode 2755 -> 700"},
	"2755 700":              {"Mode 2755 -> 700", "on a directory, GNU chmod clears"},

	"644 u+x,go-w":     {"  u+x       rwxr--r--  (744)   add execute for the owner\n", "(no change)", "Mode 744"},
	"644 a+X":          {"result    rw-r--r--", "a directory would end as 755", "X means"},
	"644 +w":           {"(666)", "umask of 0"},
	"444 +w umask 022": {"result    rw-r--r--", "as far as the umask allows", "!umask of 0"},
	"644 u+x umask 77": {"the umask plays no part"},
	"lrwxrwxrwx o-w":   {"follows a symbolic link"},
	"040000 u+r":       {"git stores no permissions"},
	"u+r-w,g=u,o=":     {"add read for the owner, then remove write from the owner", "give the group exactly the current rights of the owner", "remove every right from others"},
	"g+s,-t,o+s":       {"g+s       set setgid", "-t        clear sticky", "o+s       change nothing"},
	"=755":             {"set the mode to rwxr-xr-x", "GNU extension", "!umask"},
	"+111":             {"add execute for owner, group and others", "on 644    rwxr-xr-x", "!umask"},
	"-022":             {"remove write for group and others"},
	"+w umask 027":     {`@chmod:"644 +w umask 027"`},

	"u+s":              {"run as the file's owner", "capital S", "!world-writable"},
	"u-s":              {"run as the file's owner", "!capital"},
	"g+s":              {"run with the file's group", "gives new entries", "on a dir  rwxr-sr-x"},
	"+t":               {"as in /tmp", "on a dir  rwxr-xr-t"},
	"o+w":              {"world-writable: others", "without the sticky bit"},
	"o=u":              {"world-writable"},
	"o+wt":             {"world-writable", "!without the sticky bit"},
	"o+w,o-w":          {"!world-writable"},
	"+w":               {"!world-writable"},
	"+w umask 0":       {"world-writable: everyone"},
	"a-rwx":            {"no one but root"},
	"chmod -R a+rwx /": {"world-writable: everyone", "without the sticky bit", "on 644", "on a dir"},
	"chmod g+s dir/":   {"on a dir  rwxr-sr-x", "gives new entries", `"drwxr-xr-x g+s"`, "!on 644", "!on a program"},
	"chmod g+s dir/ f": {"on a dir", "on 644"},
	"chmod 2775 .":     {"Mode 2775 (rwxrwsr-x), a directory", "!on a program"},
	"0 chmod u+r d/":   {"a directory", "!git stores"},
	"644 chmod a+X d/": {"result    rwxr-xr-x"},

	"chmod -R 644 src":       {"chmod -R 644\n", "directories lose execute", "!every file becomes"},
	"chmod -R 755 src":       {"every file becomes executable", "!lose execute"},
	"chmod -R u=rwX,go= src": {"on a dir  rwx------", "!every file becomes", "!lose execute"},
	"chmod -r 755 src":       {"remove read", "takes '755' as a file name"},
	"chmod -w -x f":          {"chmod -w,-x\n"},

	"umask 077": {"private to the owner"},
	"umask 0":   {"blocks    nothing", "every user can change"},
	"umask 777": {"from the owner too"},
	"umask o=":  {"umask 027", "taken to be 022"},
}

func TestExplain(t *testing.T) {
	for value, pieces := range explanations {
		reftest.Says(t, explain(t, value), pieces...)
	}
}

func TestSpellings(t *testing.T) {
	for _, same := range [][]string{
		{"755", "0755", "0o755", "0O755", "00755", "rwxr-xr-x", " 755\r\n"},
		{"100644", "0100644", "-rw-r--r--", "-rw-r--r-- 1 root root 12 Jan  1 10:00 umask; chmod 777"},
		{"100644", "0644/-rw-r--r--", "(0644/-rw-r--r--)", "Access: (0644/-rw-r--r--)", "new file mode 100644", " create mode 100644 a b"},
		{"100644", "  File: a\n  Size: 0\tBlocks: 0\nDevice: 8,1\nAccess: (0644/-rw-r--r--)  Uid: (    0/    root)   Gid: (    0/    root)\nAccess: 2026-03-01 12:00:00\n Birth: -"},
		{"100644 u+x", "Access: (0644/-rw-r--r--) u+x", "0644/-rw-r--r-- chmod u+x f"},
		{"100644 100755", "old mode 100644 new mode 100755", "diff --git a/f b/f\r\nold mode 100644\r\nnew mode 100755", " mode change 100644 => 100755 f"},
		{"644 755", "644 -> 755", "644\t755", "644 to 755"},
		{"644 u+x,go-w", "644 u+x go-w", "644 u+x, go-w", "644 chmod u+x,go-w f"},
		{"umask 022", "umask=022", "umask:0022", "UMASK 22", "umask022", "umask = 0o22", "umask u=rwx,go=rx", "$ umask 022"},
		{"644 +w umask 022", "umask 022 644 +w", "umask 022; 644 +w"},
		{"+x umask 027", "umask 027 && chmod +x f"},
		{"u+x", "chmod u+x", "$ sudo /bin/chmod -v 'u+x' a b", "cd d; chmod u+x a.sh && ./a.sh 644", `find . -exec chmod u+x {} \;`},
		{"chmod -R 750 d", "chmod 750 --recursive d", "chmod -vR -- 750 d"},
	} {
		for _, value := range same[1:] {
			if got, want := explain(t, value), explain(t, same[0]); got != want {
				t.Errorf("%q gives\n%s\nwant, as for %q,\n%s", value, got, same[0], want)
			}
		}
	}
}

var refusals = map[string]string{
	"":                               "no mode",
	"788":                            "'788' is not octal: 8 is not an octal digit (0-7)",
	"493":                            "it means 755",
	"0o":                             "no digits",
	"7777777":                        "too large",
	"070644":                         "070000 is not a file type",
	"rwxr-xr-q":                      "'q' cannot be in place 9",
	"-wrxr-xr-x":                     "'w' cannot be in place 2",
	"qrw-r--r--":                     "'q' is not a file type",
	"-rw-r--r":                       "it has 8 letters",
	"u+z":                            "'u+z' is not a chmod change",
	"z+x":                            "'z' is not u, g, o or a",
	"u+x,,g+x":                       "empty clause",
	"u=755":                          "takes no u, g, o or a",
	"160000 u+x":                     "submodule",
	"644 755 600":                    "at most two",
	"644 755 u+x":                    "starts from one mode",
	"644 umask 022":                  "does not alter an existing mode",
	"0755/-rw-r--r--":                "are different modes",
	"umask":                          "in quotes",
	"umask 1022":                     "from 0 to 0777",
	"umask u+s":                      "only r, w and x",
	"umask 022 umask 077":            "two umasks",
	"chmod":                          "in quotes",
	"chmod 100644 f":                 "write 644",
	"chmod --reference=a b":          "no file is ever read",
	"chmod +x a; chmod -w b":         "two changes",
	"-rw-r--r-- 1 a b 1 f\nx":        "one line at a time",
	strings.Repeat("7", 4097):        "the limit is 4,096",
	strings.Repeat("+x,", 100) + "=": "the limit is 100",
}

func TestRefusals(t *testing.T) {
	for value, want := range refusals {
		_, err := Explain(value)
		reftest.Says(t, reftest.Refusal(t, err), want)
	}
}

func TestTwoChangesAreNotToBeJoined(t *testing.T) {
	_, err := Explain("chmod 644 a && chmod 777 b")
	reftest.Says(t, reftest.Refusal(t, err), "'644' and '777'", "one at a time", "!comma")
}

func FuzzExplain(f *testing.F) {
	for value := range explanations {
		f.Add(value)
	}
	for value := range refusals {
		f.Add(value)
	}
	f.Add(reftest.Hostile)
	timeless := func(of func(string) (string, error)) func(string, time.Time) (string, error) {
		return func(value string, _ time.Time) (string, error) { return of(value) }
	}
	f.Fuzz(func(t *testing.T, value string) { reftest.Sound(t, value, timeless(Explain), timeless(Preview)) })
}
