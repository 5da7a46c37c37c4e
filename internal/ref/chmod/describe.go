package chmod

import (
	"cmp"
	"strings"

	"satchel/internal/ref/show"
)

// describe says what one mode means.
func describe(m mode) string {
	if m.isGitEntry() {
		return describeGitEntry(m)
	}
	var r show.Report
	facts := m.fileType.facts()
	r.Headf("Mode %s (%s)%s", m.bits.octal(), m.bits.letters(), m.typeClause())
	r.Rowf("octal", "%s", m.bits.octal())
	if m.fileType != untyped {
		r.Rowf("st_mode", "%06o (file type and permission bits, as stat and git write them)", m.stMode())
	}
	r.Rowf("ls -l", "%s%s", facts.letter, m.bits.letters())
	for _, c := range classes {
		names := rightNames(m.bits & c.rights)
		if m.fileType == directory {
			names = directoryRightNames(m.bits & c.rights)
		}
		r.Rowf(c.name, "%s", commasOrNone(names))
	}
	r.Rowf("special", "%s", commasOrNone(specialNames(m.bits)))

	noteSpelling(&r, m)
	if m.fileType == symlink {
		r.Notef("access is decided by the mode of the link's target; Linux ignores a link's own mode, and macOS changes it only with chmod -h")
		return r.String()
	}
	noteSpecialBits(&r, m)
	noteCapitals(&r, m)
	noteAccess(&r, m)
	if m.mayBe(regular) {
		noteFile(&r, m)
	}
	if m.fileType == directory {
		noteDirectory(&r, m)
	}
	return r.String()
}

func (m mode) stMode() uint16 { return uint16(m.fileType) | uint16(m.bits) }

func (m mode) mayBe(t fileType) bool { return m.fileType == t || m.fileType == untyped }

func (m mode) typeClause() string {
	if m.fileType == untyped {
		return ""
	}
	return ", " + m.fileType.facts().name
}

func commasOrNone(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

func describeGitEntry(m mode) string {
	var r show.Report
	r.Headf("Mode %06o%s", m.stMode(), m.typeClause())
	switch m.fileType {
	case submodule:
		r.Notef("a gitlink: it records the commit of another repository, and is neither a file nor a set of permissions")
	case symlink:
		r.Notef("git writes this for every symbolic link; it stores the link's target and no permissions")
	default:
		r.Notef("git writes this for every directory (a tree); it stores no permissions for one, so the umask decides them at checkout")
	}
	return r.String()
}

func noteSpelling(r *show.Report, m mode) {
	if m.decimal {
		r.Notef("%s is read as a decimal st_mode, as Python and Node print it", m.number)
	}
	if meant, ok := usualInDecimal(m.number); ok && !m.bits.isUsual() {
		r.Notef("if %s is decimal, as in Kubernetes or JSON, it means %s (%s)", m.number, meant.octal(), meant.letters())
	}
	switch m.suffix {
	case '+':
		r.Notef("the + marks an ACL, which can give or deny more than these bits show; on Linux the group's bits are then its mask")
	case '.':
		r.Notef("the . marks an SELinux context, whose policy can deny what these bits allow")
	case '@':
		r.Notef("the @ marks extended attributes on macOS; ls -l@ lists them")
	}
}

func noteSpecialBits(r *show.Report, m mode) {
	for _, effect := range [...]struct {
		bit  bits
		on   fileType
		note string
	}{
		{setuid, regular, "setuid on a program makes it run as the file's owner, whoever starts it; Linux and macOS ignore it on scripts"},
		{setuid, directory, "setuid on a directory is ignored by Linux and macOS"},
		{setgid, regular, "setgid on a program makes it run with the file's group, whoever starts it"},
		{setgid, directory, "setgid on a directory gives new entries the directory's group, and on Linux passes to new subdirectories"},
		{sticky, directory, "the sticky bit on a directory lets only an entry's owner, the directory's owner or root delete or rename it, as in /tmp"},
		{sticky, regular, "the sticky bit on a file is ignored by Linux and macOS"},
	} {
		if m.bits&effect.bit != 0 && m.mayBe(effect.on) {
			r.Notef("%s", effect.note)
		}
	}
}

func noteCapitals(r *show.Report, m mode) {
	for _, c := range classes {
		if m.bits&c.special != 0 && m.bits&c.rights&execute == 0 {
			r.Notef("the capital %c in ls -l means that %s is set without execute for %s", c.marks[1], specialNames(c.special)[0], whom(c.rights))
		}
	}
}

func noteAccess(r *show.Report, m mode) {
	b := m.bits
	switch {
	case b&rights == 0:
		r.Notef("no one but root can use it, though its owner can still change the mode")
	case b&(group|others) == 0:
		r.Notef("it is private to the owner, as ssh requires of keys and recommends for ~/.ssh")
	}
	noteWorldWritable(r, m)
	for i, later := range classes {
		for _, earlier := range classes[:i] {
			if extra := (b & later.rights).spread() &^ (b & earlier.rights).spread(); extra != 0 {
				r.Notef("%s is given to %s but not to %s; the kernel uses only the first class that matches a user",
					strings.Join(rightNames(extra), "/"), whom(later.rights), whom(earlier.rights))
			}
		}
	}
}

func noteWorldWritable(r *show.Report, m mode) {
	switch {
	case m.bits&others&write == 0:
		return
	case m.bits&write == write:
		r.Notef("world-writable: everyone can change it")
	default:
		r.Notef("world-writable: others can change it")
	}
	if m.bits&others&execute != 0 && m.bits&sticky == 0 && m.mayBe(directory) {
		r.Notef("others can write in a directory with this mode, and without the sticky bit they can delete or replace anyone's files there (chmod +t prevents that)")
	}
}

// withOnly returns the classes that have one right and lack another.
func (b bits) withOnly(has, lacks bits) bits {
	var found bits
	for _, c := range classes {
		if b&c.rights&has != 0 && b&c.rights&lacks == 0 {
			found |= c.rights
		}
	}
	return found
}

func noteFile(r *show.Report, m mode) {
	if who := m.bits.withOnly(execute, read); who != 0 {
		r.Notef("execute without read lets %s run a binary but not a script, which its interpreter must read", whom(who))
	}
	if m.bits.withOnly(read, write)&owner != 0 {
		r.Notef("as a file it is read-only for its owner, who can still change the mode; deleting it depends on the directory")
	}
	if m.fileType == regular && m.bits != 0o644 && m.bits != 0o755 {
		kept := "100644"
		if m.bits&owner&execute != 0 {
			kept = "100755"
		}
		r.Notef("git would not keep this mode: it records only 100644 and 100755, here %s", kept)
	}
}

func noteDirectory(r *show.Report, m mode) {
	if who := m.bits.withOnly(write, execute); who != 0 {
		r.Notef("write without execute does nothing on a directory: %s cannot add or remove entries", whom(who))
	}
	if who := m.bits.withOnly(read, execute); who != 0 {
		r.Notef("read without execute lets %s list the names but open nothing", whom(who))
	}
	if who := m.bits.withOnly(execute, read); who != 0 {
		r.Notef("execute without read lets %s reach entries by name but not list them", whom(who))
	}
}
