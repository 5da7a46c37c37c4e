package chmod

import (
	"fmt"
	"strconv"
	"strings"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

// bits are the twelve permission bits of POSIX <sys/stat.h>.
type bits uint16

const (
	setuid bits = 0o4000
	setgid bits = 0o2000
	sticky bits = 0o1000

	read    bits = 0o444
	write   bits = 0o222
	execute bits = 0o111

	owner  bits = 0o700
	group  bits = 0o070
	others bits = 0o007

	rights  = owner | group | others
	allBits = setuid | setgid | sticky | rights
)

// A class is one of the three sets of users that a mode gives rights to.
type class struct {
	name    string
	letter  byte
	rights  bits
	special bits
	// marks replace the x of ls -l when special is set: with execute, then without.
	marks string
}

var classes = [...]class{
	{"owner", 'u', owner, setuid, "sS"},
	{"group", 'g', group, setgid, "sS"},
	{"others", 'o', others, sticky, "tT"},
}

// spread returns the rights that any class has in b, for all three classes.
func (b bits) spread() bits {
	var all bits
	for _, right := range [...]bits{read, write, execute} {
		if b&right != 0 {
			all |= right
		}
	}
	return all
}

func (b bits) octal() string { return fmt.Sprintf("%03o", uint16(b)) }

// letters returns the nine letters that ls -l prints.
func (b bits) letters() string {
	text := []byte("rwxrwxrwx")
	for i := range text {
		if b&(0o400>>i) == 0 {
			text[i] = '-'
		}
	}
	for i, c := range classes {
		switch {
		case b&c.special == 0:
		case b&c.rights&execute != 0:
			text[3*i+2] = c.marks[0]
		default:
			text[3*i+2] = c.marks[1]
		}
	}
	return string(text)
}

// both returns b in its two forms, as wide as the text of a row.
func (b bits) both() string { return fmt.Sprintf("%s  (%s)", b.letters(), b.octal()) }

// isUsual reports whether people choose modes like b: the owner can read, and
// no class has a right that the one before it lacks.
func (b bits) isUsual() bool {
	return b&owner&read != 0 && (b&group).spread()&^(b&owner).spread() == 0 &&
		(b&others).spread()&^(b&group).spread() == 0
}

// A fileType is the S_IFMT part of an st_mode. Zero means that none was given.
type fileType uint16

const (
	untyped   fileType = 0
	directory fileType = 0o040000
	regular   fileType = 0o100000
	symlink   fileType = 0o120000
	socket    fileType = 0o140000
	submodule fileType = 0o160000
)

type typeFacts struct {
	fileType fileType
	letter   string // in ls -l
	name     string
}

var fileTypes = [...]typeFacts{
	{regular, "-", "a regular file"},
	{directory, "d", "a directory"},
	{symlink, "l", "a symbolic link"},
	{0o020000, "c", "a character device"},
	{0o060000, "b", "a block device"},
	{0o010000, "p", "a named pipe"},
	{socket, "s", "a socket"},
	{submodule, "", "a git submodule entry"},
}

// facts returns the zero value for a type that does not exist.
func (t fileType) facts() typeFacts {
	for _, facts := range fileTypes {
		if facts.fileType == t {
			return facts
		}
	}
	return typeFacts{}
}

// A mode is permission bits with whatever else their spelling told.
type mode struct {
	bits     bits
	fileType fileType
	// number is the mode as written, if that was a number.
	number  string
	decimal bool
	// suffix is the +, . or @ after the bits in ls -l.
	suffix byte
}

func splitStMode(n uint64) mode {
	return mode{bits: bits(n) & allBits, fileType: fileType(n) &^ fileType(allBits)}
}

// isGitEntry reports whether m is one of the modes in a git tree that hold a
// type and no permissions.
func (m mode) isGitEntry() bool {
	return m.fileType == submodule ||
		m.number != "" && m.bits == 0 && (m.fileType == directory || m.fileType == symlink)
}

const modeFix = "write a mode such as 755, 4755, 100644 or -rw-r--r--"

// parseNumber reads octal permission bits, or an st_mode in octal or decimal.
func parseNumber(word string) (mode, error) {
	digits := strings.TrimPrefix(strings.ToLower(word), "0o")
	inDecimal, isDecimal := parseDecimalStMode(word)
	m, err := parseOctal(word, digits)
	// Some numbers are an st_mode in both bases: 41471 is a symbolic link's.
	if isDecimal && (err != nil || inDecimal.bits.isUsual() && !m.bits.isUsual() && m.bits != 0) {
		return inDecimal, nil
	}
	return m, err
}

func parseOctal(word, digits string) (mode, error) {
	for _, r := range digits {
		if r >= '0' && r <= '7' {
			continue
		}
		problem := tool.Problemf("%s is not octal: %s is not an octal digit (0-7)", show.Culprit(word), show.Escape(string(r)))
		if meant, ok := usualInDecimal(word); ok {
			return mode{}, problem.Fixf("if it is decimal, as in JSON, it means %s; write that", meant.octal())
		}
		return mode{}, problem.Fixf(modeFix)
	}
	if digits == "" {
		return mode{}, tool.Problemf("%s has no digits", show.Culprit(word)).Fixf(modeFix)
	}
	n, err := strconv.ParseUint(digits, 8, 16)
	if err != nil {
		return mode{}, tool.Problemf("%s is too large: the largest st_mode is 177777", show.Culprit(word)).Fixf(modeFix)
	}
	m := splitStMode(n)
	if m.fileType != untyped && m.fileType.facts().name == "" {
		return mode{}, tool.Problemf("%s is not a mode: %06o is not a file type", show.Culprit(word), uint16(m.fileType)).Fixf(modeFix)
	}
	m.number = digits
	return m, nil
}

// parseDecimalStMode reads a number as Python and Node print st_mode. It takes
// only the common types, so that a mistyped octal mode is still refused.
func parseDecimalStMode(word string) (mode, bool) {
	n, err := strconv.ParseUint(word, 10, 16)
	m := splitStMode(n)
	m.number, m.decimal = word, true
	switch m.fileType {
	case regular, directory, symlink, socket:
		return m, err == nil && word[0] != '0'
	default:
		return mode{}, false
	}
}

// usualInDecimal returns the usual mode that word is in base ten, as 420 is 644.
func usualInDecimal(word string) (bits, bool) {
	n, err := strconv.ParseUint(word, 10, 9)
	return bits(n), err == nil && word[0] != '0' && bits(n).isUsual()
}

// parseLetters reads the first column of ls -l, with or without the type letter.
func parseLetters(word string) (mode, error) {
	var m mode
	refuse := func(format string, args ...any) error {
		return tool.Problemf("%s is not ls -l text: %s", show.Culprit(word), fmt.Sprintf(format, args...)).
			Fixf("copy the first column of ls -l, such as -rw-r--r-- or drwxr-xr-x")
	}
	text := []rune(word)
	if last := text[len(text)-1]; strings.ContainsRune("+.@", last) {
		m.suffix, text = byte(last), text[:len(text)-1]
	}
	if len(text) != 9 && len(text) != 10 {
		return m, refuse("it has %s, not 9, or 10 with the file type", show.Count(len(text), "letter"))
	}
	first := len(text) - 9
	if first == 1 {
		for _, facts := range fileTypes {
			if facts.letter == string(text[0]) {
				m.fileType = facts.fileType
			}
		}
		if m.fileType == untyped {
			return m, refuse("%s is not a file type (-, d, l, c, b, p or s)", show.Culprit(string(text[0])))
		}
	}
	for i, r := range text[first:] {
		c, right := classes[i/3], bits(0o400>>i)
		allowed := "rwx"[i%3 : i%3+1]
		if right&execute != 0 {
			allowed += c.marks
		}
		place := strings.IndexRune(allowed, r)
		if place >= 0 {
			m.bits |= [...]bits{right, right | c.special, c.special}[place]
		} else if r != '-' {
			return m, refuse("%s cannot be in place %d, which takes %s or -",
				show.Culprit(string(r)), first+i+1, strings.Join(strings.Split(allowed, ""), ", "))
		}
	}
	return m, nil
}
