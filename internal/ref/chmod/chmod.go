// Package chmod explains file modes, changes to them and umasks, as GNU chmod
// and a POSIX shell treat them. It works from text alone and looks at no file.
package chmod

import (
	"fmt"

	"satchel/internal/ref/show"
)

// Explain says what value means. Its errors are refusals.
func Explain(value string) (string, error) {
	q, err := parse(value)
	switch {
	case err != nil:
		return "", err
	case q.change != nil && len(q.modes) == 1:
		return q.explainSteps(), nil
	case q.change != nil:
		return q.explainChange(), nil
	case q.umask != nil:
		return q.umask.explain(), nil
	case len(q.modes) == 2:
		return compare(q.modes[0], q.modes[1]), nil
	default:
		return describe(q.modes[0]), nil
	}
}

// Preview sums value up in one line. It fails exactly when [Explain] does.
func Preview(value string) (string, error) {
	q, err := parse(value)
	switch {
	case err != nil:
		return "", err
	case q.change != nil && len(q.modes) == 1:
		end := q.applyTo(q.start())
		return fmt.Sprintf("%s %s -> %s (%s)", q.modes[0].short(), q.change, end.octal(), end.letters()), nil
	case q.change != nil && q.change.isAbsolute():
		return fmt.Sprintf("chmod %s gives %s", q.change, q.applyTo(mode{}).letters()), nil
	case q.change != nil:
		return fmt.Sprintf("%s: 644 -> %s, 755 -> %s", q.change, q.applyTo(mode{bits: 0o644}).octal(), q.applyTo(mode{bits: 0o755}).octal()), nil
	case q.umask != nil:
		return fmt.Sprintf("umask %s: new files %s, new directories %s", q.umask.bits.octal(), q.umask.newFile().octal(), q.umask.newDirectory().octal()), nil
	case len(q.modes) == 2:
		return fmt.Sprintf("%s -> %s (%s)", q.modes[0].short(), q.modes[1].short(), q.modes[1].inLetters()), nil
	default:
		return q.modes[0].short() + " = " + q.modes[0].inLetters(), nil
	}
}

// short returns the number that best stands for m.
func (m mode) short() string {
	if m.isGitEntry() {
		return fmt.Sprintf("%06o", m.stMode())
	}
	return m.bits.octal()
}

func (m mode) inLetters() string {
	if m.isGitEntry() {
		return m.fileType.facts().name
	}
	return m.fileType.facts().letter + m.bits.letters()
}

// compare says what differs between two modes, then what the second means.
func compare(before, after mode) string {
	var r show.Report
	r.Headf("Mode %s -> %s", before.short(), after.short())
	r.Rowf("before", "%s", before.asRow())
	r.Rowf("after", "%s", after.asRow())
	retyped := before.fileType != untyped && !after.mayBe(before.fileType)
	if !before.isGitEntry() && !after.isGitEntry() {
		addDifference(&r, before.bits, after.bits)
	}
	switch {
	case retyped:
		r.Notef("the type changes from %s to %s, which chmod cannot do: it was replaced", before.fileType.facts().name, after.fileType.facts().name)
	case before.mayBe(regular) && after.mayBe(regular) && min(before.bits, after.bits) == 0o644 && max(before.bits, after.bits) == 0o755:
		r.Notef("git prints this as old mode / new mode when a file gains or loses its execute bit")
	case after.mayBe(directory) && before.mayBe(directory) && before.bits&^after.bits&(setuid|setgid) != 0:
		r.Notef("on a directory, GNU chmod clears setuid and setgid only when asked outright, as by chmod =%s", after.bits.octal())
	}
	if after.fileType == untyped && !before.isGitEntry() {
		after = mode{bits: after.bits, fileType: before.fileType, suffix: after.suffix}
	}
	return r.String() + "\n\n" + describe(after)
}

func (m mode) asRow() string {
	if m.isGitEntry() {
		return m.inLetters()
	}
	return m.bits.both()
}

func addDifference(r *show.Report, before, after bits) {
	if added := after &^ before; added != 0 {
		r.Rowf("adds", "%s", bitsInWords(added))
	}
	if removed := before &^ after; removed != 0 {
		r.Rowf("removes", "%s", bitsInWords(removed))
	}
	if before == after {
		r.Rowf("changes", "no permission")
	}
}
