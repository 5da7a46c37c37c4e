package chmod

import (
	"fmt"
	"strconv"
	"strings"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

// commonUmask is where a relative umask such as g-w is taken to start.
const commonUmask bits = 0o022

// A umask holds the rights that new files and directories do not get.
type umask struct {
	bits bits
	// relative means that bits depend on the umask that was in force.
	relative bool
}

func (u umask) newFile() bits      { return (read | write) &^ u.bits }
func (u umask) newDirectory() bits { return rights &^ u.bits }

// parseUmask reads the operand of the POSIX umask utility. A symbolic one names
// the rights to allow, not those to block.
func parseUmask(word string) (umask, error) {
	refuse := func(reason string) error {
		return tool.Problemf("%s is not a umask: %s", show.Culprit(word), reason).
			Fixf("write one such as umask 022 or umask u=rwx,g=rx,o=")
	}
	if isDigit(word[0]) {
		n, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(word), "0o"), 8, 9)
		if err != nil {
			return umask{}, refuse("it must be an octal number from 0 to 0777")
		}
		return umask{bits: bits(n)}, nil
	}
	c, err := parseChange(word)
	if err != nil {
		return umask{}, refuse(err.Error())
	}
	if c.has(func(_ clause, a action) bool { return a.numeric || a.search || a.bits&^rights != 0 }) {
		return umask{}, refuse("a symbolic umask takes only r, w and x")
	}
	u := umask{bits: rights &^ c.apply(rights&^commonUmask, false, 0)}
	u.relative = c.apply(0, false, 0) != c.apply(rights, false, 0)
	return u, nil
}

// symbolic returns u as umask -S prints it.
func (u umask) symbolic() string {
	allowed := u.newDirectory().letters()
	text := fmt.Sprintf("u=%s,g=%s,o=%s", allowed[:3], allowed[3:6], allowed[6:])
	return strings.ReplaceAll(text, "-", "")
}

func (u umask) explain() string {
	var r show.Report
	r.Headf("umask %s (%s)", u.bits.octal(), u.symbolic())
	r.Rowf("blocks", "%s", bitsInWords(u.bits))
	r.Rowf("files", "%s", u.newFile().both())
	r.Rowf("dirs", "%s", u.newDirectory().both())
	u.noteRelative(&r)
	if u.bits&owner != 0 {
		r.Notef("it takes rights from the owner too, so programs may be unable to use what they create")
	}
	if u.bits&others&write == 0 {
		r.Notef("every user can change what is created under it")
	}
	if u.bits == group|others {
		r.Notef("what is created under it is private to the owner")
	}
	r.Notef("new files start from 666 and new directories from 777; a program may ask for less, and a default ACL overrides the umask")
	return r.String()
}

func (u umask) noteRelative(r *show.Report) {
	if u.relative {
		r.Notef("this umask adjusts the one in force, which is taken to be %s", commonUmask.octal())
	}
}
