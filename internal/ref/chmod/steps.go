package chmod

import (
	"slices"

	"satchel/internal/ref/show"
)

func (q question) mask() bits {
	if q.umask == nil {
		return 0
	}
	return q.umask.bits
}

// applyTo returns what the change makes of m. A mode without a type is a file's.
func (q question) applyTo(m mode) bits {
	return q.change.apply(m.bits, m.fileType == directory, q.mask())
}

// title names the change, with the words in between and the umask.
func (q question) title(between string) string {
	title := "chmod "
	if q.recursive {
		title += "-R "
	}
	title += q.change.String() + between
	if q.umask != nil {
		title += " with umask " + q.umask.bits.octal()
	}
	return title
}

// start returns the mode that the change starts from.
func (q question) start() mode {
	m := q.modes[0]
	if m.fileType == untyped {
		return mode{bits: m.bits, fileType: q.target, suffix: m.suffix}
	}
	return m
}

// explainSteps applies the change clause by clause, then describes the result.
func (q question) explainSteps() string {
	var r show.Report
	start := q.start()
	r.Headf("%s", q.title(" on "+start.bits.octal()+start.typeClause()))
	r.Rowf("start", "%s", start.bits.both())
	end := start.bits
	for _, clause := range q.change {
		before := end
		end = clause.apply(before, start.fileType == directory, q.mask())
		words := clause.inWords()
		if end != clause.apply(before, start.fileType == directory, 0) {
			words += ", as far as the umask allows"
		}
		if end == before {
			words += " (no change)"
		}
		r.Rowf(clause.text, "%-17s  %s", end.both(), words)
	}
	r.Rowf("result", "%s", end.both())

	asFile, asDirectory := q.applyTo(mode{bits: start.bits}), q.applyTo(mode{bits: start.bits, fileType: directory})
	switch kept := asDirectory &^ asFile & (setuid | setgid); {
	case start.fileType == untyped && asDirectory != asFile:
		r.Notef("this is the result for a file; a directory would end as %s (%s)", asDirectory.octal(), asDirectory.letters())
	case start.fileType == directory && kept != 0:
		r.Notef("GNU chmod keeps %s on a directory unless asked outright: a-s clears it, and so does =%s",
			show.List(specialNames(kept)), (end &^ kept).octal())
	case start.fileType == symlink:
		r.Notef("chmod follows a symbolic link and changes its target, so start from the target's mode")
	}
	if start.isGitEntry() {
		r.Notef("git stores no permissions in %s, so this starts from none; ls -ld gives the real mode", start.short())
	}
	q.noteChange(&r)
	return r.String() + "\n\n" + describe(mode{bits: end, fileType: start.fileType, suffix: start.suffix})
}

// explainChange puts a change without a starting mode into words.
func (q question) explainChange() string {
	var r show.Report
	r.Headf("%s", q.title(""))
	for _, clause := range q.change {
		r.Rowf(clause.text, "%s", clause.inWords())
	}
	if q.change.isAbsolute() {
		set := q.change[0].actions[0]
		if set.keepsIDs && set.bits&(setuid|setgid) != setuid|setgid {
			r.Notef("a directory keeps any setuid or setgid that it has; with GNU chmod, =%s sets exactly this mode", set.bits.octal())
		}
		q.noteChange(&r)
		return r.String() + "\n\n" + describe(mode{bits: set.bits, fileType: q.target})
	}
	examples := q.examples()
	for _, start := range examples {
		if end := q.applyTo(start); start.fileType == directory {
			r.Rowf("on a dir", "%s  from %s", end.both(), start.bits.octal())
		} else {
			r.Rowf("on "+start.bits.octal(), "%s", end.both())
		}
	}
	q.noteEffects(&r)
	q.noteChange(&r)
	value := "644 " + q.change.String()
	if q.target == directory {
		value = examples[0].inLetters() + " " + q.change.String()
	}
	if q.umask != nil {
		value += " umask " + q.umask.bits.octal()
	}
	r.Notef(`for a single result, put the starting mode first: @chmod:"%s"`, value)
	return r.String()
}

// examples returns the common modes on which a lone change is shown.
func (q question) examples() []mode {
	files, dir := []mode{{bits: 0o644}, {bits: 0o755}}, mode{bits: 0o755, fileType: directory}
	switch {
	case q.target == directory:
		return []mode{dir}
	case q.recursive || q.change.usesSearch() || q.change.named()&(setgid|sticky) != 0:
		return append(files, dir)
	default:
		return files
	}
}

// noteEffects gives a lone change those notes on a mode that the change itself earns.
func (q question) noteEffects(r *show.Report) {
	noteSpecialBits(r, mode{bits: q.change.named(), fileType: q.target})
	// A plain +w is no danger under the umask that nearly everyone has.
	likelyMask := bits(0o022)
	if q.umask != nil {
		likelyMask = q.umask.bits
	}
	for _, m := range q.examples() {
		m.bits = q.change.apply(m.bits, m.fileType == directory, likelyMask)
		noteCapitals(r, m)
		if q.change.fixesRights() {
			noteAccess(r, m)
		} else {
			noteWorldWritable(r, m)
		}
	}
}

func (q question) noteChange(r *show.Report) {
	switch {
	case q.change.usesUmask() && q.umask == nil:
		r.Notef("without u, g, o or a, chmod leaves out the bits that the umask blocks; this is shown as with a umask of 0, so add yours (umask 022) to be exact")
	case q.change.usesUmask():
		r.Notef("without u, g, o or a, chmod leaves out the bits that the umask blocks, here %s", bitsInWords(q.umask.bits))
		q.umask.noteRelative(r)
	case q.umask != nil:
		r.Notef("the umask plays no part: it limits only letters with no u, g, o or a before them")
	}
	if q.change.usesSearch() {
		r.Notef("X means execute only on a directory, or on a file that someone can already execute")
	}
	if slices.ContainsFunc(q.change, func(c clause) bool { return !isDigit(c.text[0]) && c.actions[len(c.actions)-1].numeric }) {
		r.Notef("a number after +, - or = is a GNU extension, which chmod on macOS refuses")
	}
	if q.strayOperand != "" {
		r.Notef("chmod takes %s as a file name: the mode is %s alone (clauses are joined by commas, and recursion is -R)",
			show.Culprit(q.strayOperand), q.change)
	}
	if q.recursive {
		q.noteRecursion(r)
	}
}

func (q question) noteRecursion(r *show.Report) {
	r.Notef("-R changes every file and directory below, and skips the symbolic links that it meets")
	if q.applyTo(mode{bits: 0o755, fileType: directory})&owner&execute == 0 {
		r.Notef("directories lose execute too, so their owner cannot enter them; X in place of x, as in u=rwX, avoids that")
	}
	if q.applyTo(mode{bits: 0o644})&execute != 0 {
		r.Notef("every file becomes executable; X in place of x, as in u=rwX, limits that to directories and programs")
	}
}
