package chmod

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/ref/show"
)

// namesOf returns the names whose bits are in b.
func namesOf(b bits, masks [3]bits, names ...string) []string {
	var found []string
	for i, mask := range masks {
		if b&mask != 0 {
			found = append(found, names[i])
		}
	}
	return found
}

func rightNames(b bits) []string {
	return namesOf(b, [...]bits{read, write, execute}, "read", "write", "execute")
}

func directoryRightNames(b bits) []string {
	return namesOf(b, [...]bits{read, write, execute}, "read (list)", "write (add and remove entries)", "execute (enter)")
}

func specialNames(b bits) []string {
	return namesOf(b, [...]bits{setuid, setgid, sticky}, "setuid", "setgid", "sticky")
}

func classNames(b bits) []string {
	return namesOf(b, [...]bits{owner, group, others}, "owner", "group", "others")
}

// whom names the classes in b for a sentence: "the group and others".
func whom(b bits) string {
	if b&(owner|group) == 0 {
		return "others"
	}
	return "the " + show.List(classNames(b))
}

// bitsInWords names the bits of b, putting classes with equal rights together:
// "write for owner; execute for group and others".
func bitsInWords(b bits) string {
	var parts []string
	for _, c := range classes {
		held := (b & c.rights).spread()
		var alike bits
		for _, other := range classes {
			if (b & other.rights).spread() == held {
				alike |= other.rights
			}
		}
		part := show.List(rightNames(held)) + " for " + show.List(classNames(alike))
		if held != 0 && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return cmp.Or(strings.Join(append(parts, specialNames(b)...), "; "), "nothing")
}

func (c clause) inWords() string {
	parts := make([]string, len(c.actions))
	for i, a := range c.actions {
		if a.numeric {
			parts[i] = a.numberInWords()
		} else {
			parts[i] = a.inWords(cmp.Or(c.who, allBits))
		}
	}
	return strings.Join(parts, ", then ")
}

func (a action) numberInWords() string {
	switch a.operator {
	case '+':
		return "add " + bitsInWords(a.bits)
	case '-':
		return "remove " + bitsInWords(a.bits)
	default:
		return fmt.Sprintf("set the mode to %s (%s)", a.bits.letters(), a.bits.octal())
	}
}

func (a action) inWords(who bits) string {
	names := rightNames(a.bits)
	if a.search && a.bits&execute == 0 {
		names = append(names, "conditional execute (X)")
	}
	if a.from != 0 {
		names = append(names, "the current rights of "+whom(a.from))
	}
	special := specialNames(a.bits & who)
	what := show.List(append(names, special...))
	switch {
	case a.operator == '=' && what == "":
		return "remove every right from " + whom(who)
	case a.operator == '=':
		return "give " + whom(who) + " exactly " + what
	case what == "":
		return "change nothing"
	case a.operator == '+' && names == nil:
		return "set " + what
	case a.operator == '+':
		return "add " + what + " for " + whom(who)
	case names == nil:
		return "clear " + what
	default:
		return "remove " + what + " from " + whom(who)
	}
}
