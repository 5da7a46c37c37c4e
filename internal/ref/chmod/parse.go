package chmod

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

const maxLength = 4096

const usageFix = `write a mode (755), a change (u+x), a mode and a change ("644 u+x"), two modes ("644 755") or "umask 022"`

// A question is a parsed value. It has a mode, two modes, a change with or
// without a mode to start from, or only a umask.
type question struct {
	modes  []mode
	change change
	umask  *umask
	// The rest is set for a pasted chmod command.
	recursive bool
	// target is directory if every file name shows itself to be one.
	target fileType
	// strayOperand is a file name that looks as if it was meant as a mode.
	strayOperand string
}

func parse(value string) (question, error) {
	var q question
	if n := utf8.RuneCountInString(value); n > maxLength {
		return q, tool.Problemf("the value has %s; the limit is %s", show.Count(n, "character"), show.Number(maxLength)).
			Fixf("leave out the file names")
	}
	if words := strings.Fields(value); isListing(words) {
		if strings.Contains(strings.TrimSpace(value), "\n") {
			return q, tool.Problemf("the value has several lines of ls -l").Fixf("give one line at a time")
		}
		return q, q.addMode(parseLetters(words[0]))
	}
	value = withoutLabels(value)
	isShell := slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return endsCommand(r) || unicode.IsSpace(r) }), isChmod)
	for command := range strings.FieldsFuncSeq(value, endsCommand) {
		words := strings.Fields(strings.TrimPrefix(strings.TrimSpace(command), "$ "))
		// Whatever else a command line runs, such as sudo or find, is not our concern.
		if isShell && len(words) > 0 && !isUmask(words[0]) && !isMode(words[0]) {
			for len(words) > 0 && !isChmod(words[0]) {
				words = words[1:]
			}
		}
		if err := q.readWords(words); err != nil {
			return q, err
		}
	}
	return q, q.check()
}

func endsCommand(r rune) bool { return strings.ContainsRune(";&|\n", r) }

func isChmod(word string) bool { return strings.EqualFold(path.Base(word), "chmod") }

func isUmask(word string) bool {
	return len(word) >= len("umask") && strings.EqualFold(word[:len("umask")], "umask")
}

func isMode(word string) bool {
	_, notNumber := parseNumber(word)
	_, notLetters := parseLetters(word)
	_, _, isStat := cutStat(word)
	return notNumber == nil || notLetters == nil || isStat
}

// isListing recognises a line of ls -l: the mode, the link count and more.
func isListing(words []string) bool {
	return len(words) >= 4 && looksLikeLetters(words[0]) && strings.Trim(words[1], "0123456789") == ""
}

func (q *question) readWords(words []string) error {
	var clauses []string
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		var err error
		switch number, letters, isStat := cutStat(word); {
		case isStat:
			err = q.addMode(parseStat(number, letters))
		case word == "->" || word == "=>" || word == "to":
		case isChmod(word):
			err, words = q.readCommand(words), nil
		case isUmask(word):
			words, err = q.readUmask(strings.TrimLeft(word[len("umask"):], "=:"), words)
		case isDigit(word[0]):
			err = q.addMode(parseNumber(word))
		case looksLikeLetters(word):
			err = q.addMode(parseLetters(word))
		case len(words) > 0:
			clauses = append(clauses, strings.TrimSuffix(word, ","))
		default:
			clauses = append(clauses, word)
		}
		if err != nil {
			return err
		}
	}
	if clauses == nil {
		return nil
	}
	return q.setChange(parseChange(strings.Join(clauses, ",")))
}

// looksLikeLetters tells ls -l text, even if mistyped, from a change. The two
// overlap: -rw-r--r-- is also a valid change, though nobody means it as one.
func looksLikeLetters(word string) bool {
	word = strings.TrimRight(word, "+.@")
	switch {
	case word == "" || strings.ContainsAny(word, "+=,") || strings.ContainsRune("ugoa", rune(word[0])):
		return false
	case word[0] == '-':
		return len(word) >= len("-rw-r--") && strings.Count(word, "-") > 1 || len(word) >= len("rwxrwxrwx")
	default:
		return len(word) == 9 || len(word) == 10 || strings.Trim(word, "-rwxsStTdl") == ""
	}
}

// readUmask reads the operand that was attached to the word umask or follows it,
// and returns the words after that.
func (q *question) readUmask(operand string, words []string) ([]string, error) {
	for len(words) > 0 && slices.Contains([]string{"", "=", ":", "--", "-S", "-p"}, operand) {
		operand, words = words[0], words[1:]
	}
	if operand == "" {
		return nil, tool.Problemf("umask has no value after it").Fixf(`put both in quotes, as in "umask 022"`)
	}
	if q.umask != nil {
		return nil, tool.Problemf("the value has two umasks").Fixf("give one at a time")
	}
	u, err := parseUmask(operand)
	q.umask = &u
	return words, err
}

// readCommand reads the arguments of chmod as GNU chmod does: options go
// anywhere, and a mode such as -w may stand among them.
func (q *question) readCommand(args []string) error {
	var optionModes, operands []string
	for i, arg := range args {
		if arg == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		switch arg = strings.Trim(arg, "'\"`"); {
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case strings.HasPrefix(arg, "--reference"):
			return tool.Problemf("--reference copies another file's mode, and no file is ever read").
				Fixf("give that file's mode instead, from ls -l")
		case arg[1] == '-' || strings.Trim(arg[1:], "RcfvhHLP") == "":
			q.recursive = q.recursive || arg == "--recursive" || arg[1] != '-' && strings.Contains(arg, "R")
		default:
			optionModes = append(optionModes, arg)
		}
	}
	text := strings.Join(optionModes, ",")
	if text == "" && len(operands) > 0 {
		text, operands = operands[0], operands[1:]
	}
	if text == "" {
		return tool.Problemf("the chmod command has no mode").Fixf(`put the whole command in quotes, as in "chmod -R 755 dir"`)
	}
	if len(operands) > 0 {
		if _, err := parseOperand(operands[0]); err == nil {
			q.strayOperand = operands[0]
		}
		if !q.recursive && !slices.ContainsFunc(operands, mayNameFile) {
			q.target = directory
		}
	}
	return q.setChange(parseOperand(text))
}

func mayNameFile(name string) bool {
	_, last := path.Split(name)
	return last != "" && last != "." && last != ".." && name != "~"
}

// parseOperand reads the mode operand of chmod.
func parseOperand(text string) (change, error) {
	if text == "" || !isDigit(text[0]) {
		return parseChange(text)
	}
	m, err := parseOctal(text, text)
	if err == nil && m.fileType != untyped {
		err = tool.Problemf("chmod does not take %s: it includes a file type", show.Culprit(text)).Fixf("write %s", m.bits.octal())
	}
	return numericChange(m), err
}

func (q *question) addMode(m mode, err error) error {
	q.modes = append(q.modes, m)
	return err
}

func (q *question) setChange(c change, err error) error {
	if err == nil && q.change != nil {
		return tool.Problemf("the value has two changes, %s and %s", show.Culprit(q.change.String()), show.Culprit(c.String())).
			Fixf("give one at a time")
	}
	q.change = c
	return err
}

// check refuses parts that do not go together.
func (q *question) check() error {
	// A bare number after a directory's mode is what someone gave to chmod, and
	// that does not always end as the number reads.
	if len(q.modes) == 2 && q.change == nil {
		from, to := q.modes[0], q.modes[1]
		c := numericChange(to)
		if from.fileType == directory && to.fileType == untyped && to.number != "" && c.apply(from.bits, true, 0) != to.bits {
			q.modes, q.change = q.modes[:1], c
		}
	}
	switch {
	case len(q.modes) == 0 && q.change == nil && q.umask == nil:
		return tool.Problemf("there is no mode to explain").Fixf(usageFix)
	case len(q.modes) > 2:
		return tool.Problemf("the value has %d modes; at most two can be compared", len(q.modes)).Fixf(usageFix)
	case len(q.modes) == 2 && q.change != nil:
		return tool.Problemf("a change starts from one mode, and the value has two").Fixf(usageFix)
	case len(q.modes) > 0 && q.change == nil && q.umask != nil:
		return tool.Problemf("a umask does not alter an existing mode").
			Fixf(`give the umask alone, or with a change, as in "644 +w umask 022"`)
	case len(q.modes) == 1 && q.change != nil && q.modes[0].fileType == submodule:
		return tool.Problemf("160000 is git's entry for a submodule, which has no permissions to change").
			Fixf("start from the mode of a file or a directory")
	}
	return nil
}
