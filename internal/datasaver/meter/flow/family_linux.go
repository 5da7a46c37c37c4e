package flow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// A family is the host and the processes that descend from it.
type family struct {
	host, self process
	cgroup     string
	// elders are the host's ancestors, one of which adopts its orphans.
	elders []process
	// strangers are the elders' children that were found not to be such orphans.
	strangers map[process]bool
}

func familyOf(pid int) (*family, error) {
	host := process(pid)
	// Some kernels have no lists of children, and some hosts hide their descriptors.
	_, noChildren := os.Stat(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	_, hidden := host.sockets()
	if err := errors.Join(noChildren, hidden); err != nil {
		return nil, err
	}
	f := &family{host: host, self: process(os.Getpid()), cgroup: host.read("cgroup")}
	for elder := host.status().parent; elder != 0; elder = elder.status().parent {
		f.elders = append(f.elders, elder)
	}
	return f, nil
}

// holdings are the sockets of a family.
type holdings struct {
	sockets map[uint32]holder // by inode
	// hiddenUsers run a job whose descriptors cannot be read, as under sudo.
	hiddenUsers map[uint32]bool
}

// holdings reads the sockets of the family, with the orphans that have started since a time.
func (f *family) holdings(since time.Time) *holdings {
	held := &holdings{map[uint32]holder{}, map[uint32]bool{}}
	jobs := f.host.children()
	for _, job := range slices.Concat(jobs, f.orphans(jobs, since)) {
		f.descend(held, job, holder{Job, job.status().started()})
	}
	held.add(f.self, holder{owner: Self})
	held.add(f.host, holder{owner: Host}) // last, because a child has copies until it execs
	return held
}

func (f *family) descend(held *holdings, p process, h holder) {
	if p == f.self {
		h = holder{owner: Self}
	}
	held.add(p, h)
	for _, child := range p.children() {
		f.descend(held, child, h)
	}
}

func (held *holdings) add(p process, h holder) {
	inodes, err := p.sockets()
	if errors.Is(err, fs.ErrPermission) {
		if user, ok := p.user(); ok && int(user) != os.Geteuid() {
			held.hiddenUsers[user] = true
		}
	}
	for _, inode := range inodes {
		held.sockets[inode] = h
	}
}

// orphans returns the processes that a job's shell left behind, as with
// "wget URL &". The host gives each job a session, so such a process is new,
// in the host's control group, and in a session that a job leads or nobody does.
func (f *family) orphans(jobs []process, since time.Time) (found []process) {
	strangers := map[process]bool{}
	for _, elder := range f.elders {
		for _, p := range elder.childrenOf(elder.String()) {
			if !f.strangers[p] && f.isOrphan(p, jobs, since) {
				found = append(found, p)
			} else {
				strangers[p] = true
			}
		}
	}
	f.strangers = strangers
	return found
}

func (f *family) isOrphan(p process, jobs []process, since time.Time) bool {
	status := p.status()
	if status.session == 0 || status.started().Before(since) {
		return false
	}
	if !slices.Contains(jobs, status.session) && status.session.read("stat") != "" {
		return false
	}
	inSession := func(other process) bool { return other.status().session == status.session }
	return !inSession(f.host) && !slices.ContainsFunc(f.elders, inSession) && p.read("cgroup") == f.cgroup
}
