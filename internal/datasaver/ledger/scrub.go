package ledger

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"satchel/internal/datasaver/lookup"
)

const (
	// maxDetail is how many characters of a command are kept.
	maxDetail = 300
	// maxScrubbed bounds the work on a command that holds a whole file.
	maxScrubbed = 4096
	mask        = "***"
)

// Excerpt returns the start of a command as it may be stored or shown: on one
// line, and without tokens and passwords.
func Excerpt(command string) string {
	text := []rune(Scrub(command[:min(len(command), maxScrubbed)]))
	if len(text) > maxDetail {
		text = append(text[:maxDetail-1], '…')
	}
	return string(text)
}

// Scrub is [Excerpt] without the limit. It would rather mask too much than too little.
func Scrub(command string) string {
	if command == "" {
		return ""
	}
	s := secrets()
	command = s.url.ReplaceAllStringFunc(strings.ReplaceAll(command, "\\\n", " "), lookup.Redact)
	for _, pattern := range s.labelled {
		command = pattern.ReplaceAllString(command, "${before}"+mask+"${after}")
	}
	return OneLine(s.run.ReplaceAllStringFunc(command, maskIfRandom))
}

// OneLine turns each run of spaces and of characters that steer a terminal into one space.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// maskIfRandom masks a long run of letters and digits that has both.
func maskIfRandom(run string) string {
	if strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter) {
		return mask
	}
	return run
}

type patterns struct {
	url, run *regexp.Regexp
	// labelled find a secret by what stands before or after it.
	labelled []*regexp.Regexp
}

var secrets = sync.OnceValue(func() (p patterns) {
	const (
		bare = `\\.|[^\s"';&|\\]`
		// A later quote with a gap after it closes the string that the secret stands in.
		value  = `(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|` + bare + `)(?:"[^\s";&|)](?:[^"\\]|\\.)*"?|'[^\s';&|)][^']*'?|` + bare + `)*`
		name   = `[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|authorization|apikey|[_-](?:key|pass|pwd|pat|auth)|secret[\w-]+)(?:_\w+)?`
		inLine = `[^;&|\n]*?`
	)
	p.url, p.run = regexp.MustCompile(`\w://[^\s"'<>]+`), regexp.MustCompile(`[A-Za-z0-9]{24,}`)
	for _, pattern := range []string{
		`(?P<before>(?:-stdin|--with-token|sudo -S)` + inLine + `<<< *)` + value,
		`(?i)(?P<before>(?:authorization|cookie|x-[\w-]*(?:key|token|auth)|private-token|api-key) ?: *)[^"'\n]+`,
		`(?i)(?P<before>\bbearer +)[\w.~+/=-]{8,}`,
		`(?i)(?P<before>\b(?:` + name + `|key|pass|pw|pwd|auth|sshpass)\\?["']? ?[=:] ?)` + value,
		`(?i)(?P<before>(?:\s-|\bset +)` + name + ` +)` + value,
		`(?P<before>\b(?:curl|http|https|xh|lftp|smbclient)\b` + inLine + `\s(?:-[a-zA-Z]*[uUb] *|-a +|--(?:proxy-user|user|cookie|oauth2-bearer)[ =]))` + value,
		`(?P<before>\b(?:login|sshpass|mysql\w*|mariadb|mongo\w*|twine|yt-dlp|youtube-dl|choco|7z|unzip|zip)\b` + inLine + `\s-[pP] *)` + value,
		`(?P<before>\bredis-cli\b` + inLine + `\s-a +)` + value,
		`(?P<before>\b(?:echo|printf) )[^|\n]+(?P<after> ?\|` + inLine + `(?:-stdin|--with-token|sudo -S|login|passwd))`,
		`(?P<before>(?:^|[\s"'=])[\w.-]+:)[^\s@/"']+(?P<after>@[\w.-]+\.[a-z]+\b)`,
		`\b(?:gh[pousr]_|github_pat_|glpat-|hf_|sk-|sk_live_|xox[a-z]-|npm_|pypi-Ag|dckr_pat_|AIza|eyJ)[\w.-]{16,}|\bA[KS]IA[A-Z0-9]{16}`,
		`(?P<before>/t/)\w\w-[\w-]{20,}`, // a conda channel's token
		`(?s)(?P<before>PRIVATE KEY-----).*`,
	} {
		p.labelled = append(p.labelled, regexp.MustCompile(pattern))
	}
	return p
})
