package chmod

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

const maxClauses = 100

// A change is the mode operand of chmod. The grammar is that of POSIX chmod,
// with the numeric modes of the GNU Coreutils manual, "File permissions".
type change []clause

// A clause is the text between two commas, such as u+r-w.
type clause struct {
	text string
	// who holds the bits of the classes named; none means all, less the umask.
	who     bits
	actions []action
}

// An action is an operator with what follows it.
type action struct {
	operator byte
	bits     bits
	// search is X: execute for a directory or a file that already has some.
	search bool
	// from holds the rights of the class to copy, as in u=g.
	from    bits
	numeric bool
	// keepsIDs leaves a directory's setuid and setgid set unless bits has them.
	keepsIDs bool
}

func (c change) String() string {
	texts := make([]string, len(c))
	for i, clause := range c {
		texts[i] = clause.text
	}
	return strings.Join(texts, ",")
}

// has reports whether any action of c passes the test.
func (c change) has(test func(clause, action) bool) bool {
	return slices.ContainsFunc(c, func(clause clause) bool {
		return slices.ContainsFunc(clause.actions, func(a action) bool { return test(clause, a) })
	})
}

func (c change) usesUmask() bool {
	return c.has(func(clause clause, a action) bool { return clause.who == 0 && !a.numeric })
}

func (c change) usesSearch() bool {
	return c.has(func(_ clause, a action) bool { return a.search })
}

// named returns the bits that c names outright, to set or to clear.
func (c change) named() bits {
	var all bits
	for _, clause := range c {
		for _, a := range clause.actions {
			all |= a.bits & cmp.Or(clause.who, allBits)
		}
	}
	return all
}

// fixesRights reports whether c ends in the same rights whatever it starts from.
func (c change) fixesRights() bool {
	copies := c.has(func(_ clause, a action) bool { return a.from != 0 })
	return !copies && !c.usesUmask() && c.apply(0, false, 0)&rights == c.apply(rights, true, 0)&rights
}

// isAbsolute reports whether c is one number that replaces a file's mode.
func (c change) isAbsolute() bool {
	first := c[0].actions[0]
	return len(c) == 1 && first.numeric && first.operator == '='
}

func (c change) apply(b bits, isDir bool, umask bits) bits {
	for _, clause := range c {
		b = clause.apply(b, isDir, umask)
	}
	return b
}

func (c clause) apply(b bits, isDir bool, umask bits) bits {
	for _, a := range c.actions {
		reach, cleared := cmp.Or(c.who, allBits&^umask), cmp.Or(c.who, allBits)
		if a.numeric {
			reach = allBits
		}
		if isDir && a.keepsIDs {
			cleared &^= setuid | setgid
		}
		value := a.bits | (b & a.from).spread()
		if a.search && (isDir || b&execute != 0) {
			value |= execute
		}
		switch value &= reach; a.operator {
		case '+':
			b |= value
		case '-':
			b &^= value
		default:
			b = b&^cleared | value
		}
	}
	return b
}

// numericChange returns what chmod does with an octal number. Below five digits
// it never clears a directory's setuid or setgid.
func numericChange(m mode) change {
	set := action{operator: '=', bits: m.bits, numeric: true, keepsIDs: len(m.number) < 5}
	return change{{text: m.number, actions: []action{set}}}
}

const changeFix = "write who (u, g, o, a), an operator (+, -, =) and rights (r, w, x, X, s, t), such as u+x,go-w"

func parseChange(text string) (change, error) {
	if n := strings.Count(text, ",") + 1; n > maxClauses {
		return nil, tool.Problemf("the change has %s; the limit is %d", show.Count(n, "clause"), maxClauses).
			Fixf("split it into several changes")
	}
	var c change
	for part := range strings.SplitSeq(text, ",") {
		if part == "" {
			return nil, tool.Problemf("%s is not a chmod change: it has an empty clause", show.Culprit(text)).
				Fixf("remove the spare comma")
		}
		clause, err := parseClause(part)
		if err != nil {
			return nil, tool.Problemf("%s is not a chmod change: %v", show.Culprit(part), err).Fixf(changeFix)
		}
		c = append(c, clause)
	}
	return c, nil
}

func parseClause(text string) (clause, error) {
	c := clause{text: text}
	end := strings.IndexAny(text, "+-=")
	if end < 0 {
		return c, errors.New("it has no +, - or =")
	}
	for _, r := range text[:end] {
		named, ok := classOf(string(r))
		switch {
		case ok:
			c.who |= named.rights | named.special
		case r == 'a':
			c.who = allBits
		default:
			return c, fmt.Errorf("%s is not u, g, o or a", show.Culprit(string(r)))
		}
	}
	for rest := text[end:]; rest != ""; {
		end := strings.IndexAny(rest[1:]+"+", "+-=") + 1
		a, err := parseAction(rest[0], rest[1:end])
		if err != nil {
			return c, err
		}
		if rest = rest[end:]; a.numeric && (c.who != 0 || rest != "") {
			return c, errors.New("a number ends its clause and takes no u, g, o or a")
		}
		c.actions = append(c.actions, a)
	}
	return c, nil
}

func parseAction(operator byte, operand string) (action, error) {
	if operand != "" && isDigit(operand[0]) {
		n, err := strconv.ParseUint(operand, 8, 12)
		if err != nil {
			return action{}, fmt.Errorf("%s is not an octal number up to 7777", show.Culprit(operand))
		}
		return action{operator: operator, bits: bits(n), numeric: true}, nil
	}
	a := action{operator: operator, keepsIDs: true}
	if source, ok := classOf(operand); ok {
		a.from = source.rights
		return a, nil
	}
	for _, r := range operand {
		if i := strings.IndexRune("rwxst", r); i >= 0 {
			a.bits |= [...]bits{read, write, execute, setuid | setgid, sticky}[i]
		} else if r == 'X' {
			a.search = true
		} else {
			return a, fmt.Errorf("%s is not r, w, x, X, s or t, nor a lone u, g or o", show.Culprit(string(r)))
		}
	}
	return a, nil
}

func classOf(letter string) (class, bool) {
	for _, c := range classes {
		if letter == string(c.letter) {
			return c, true
		}
	}
	return class{}, false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
