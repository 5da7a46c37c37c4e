package chmod

import (
	"regexp"
	"strings"
	"sync"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

// labels matches what stat and git print around a mode. Its groups hold the
// modes that have a file name after them.
var labels = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^\s*(?:File|Size|Device|Context|Access|Modify|Change|Birth): [^(].*`,
		`\b(?:Access|Mode): `,
		`\bUid: .*`,
		`^diff --git .*`,
		`\b(?:old|new|new file|deleted file) mode\b`,
		`^\s*(?:mode change (\d+ => \d+)|(?:create|delete) mode (\d+)).*`,
	}, "|"))
})

// withoutLabels reduces the output of stat or git to its modes.
func withoutLabels(value string) string {
	if !strings.Contains(value, ": ") && !strings.Contains(value, "mode") {
		return value
	}
	return labels().ReplaceAllString(value, "$1$2")
}

// cutStat splits a mode as stat prints it: (0644/-rw-r--r--).
func cutStat(word string) (number, letters string, ok bool) {
	number, letters, _ = strings.Cut(strings.Trim(word, "()"), "/")
	return number, letters, number != "" && isDigit(number[0]) && looksLikeLetters(letters)
}

func parseStat(number, letters string) (mode, error) {
	inOctal, err := parseNumber(number)
	if err != nil {
		return mode{}, err
	}
	m, err := parseLetters(letters)
	if err == nil && m.bits != inOctal.bits {
		err = tool.Problemf("%s and %s are different modes", show.Culprit(number), show.Culprit(letters)).Fixf("give only the one that you mean")
	}
	return m, err
}
