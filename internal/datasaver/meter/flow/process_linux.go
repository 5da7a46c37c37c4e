package flow

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A process is read from /proc. One that has ended has nothing and no children.
type process int

func (p process) String() string { return strconv.Itoa(int(p)) }

func (p process) path(name string) string { return "/proc/" + p.String() + "/" + name }

// read returns a file's text. It spares the several calls that [os.ReadFile] adds to each.
func (p process) read(name string) string {
	fd, err := unix.Open(p.path(name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = unix.Close(fd) }()
	var text strings.Builder
	var buffer [1024]byte
	for {
		n, _ := unix.Read(fd, buffer[:])
		if n <= 0 {
			return text.String()
		}
		text.Write(buffer[:n])
	}
}

// children returns those of every thread.
func (p process) children() (children []process) {
	threads, _ := os.ReadDir(p.path("task"))
	for _, thread := range threads {
		children = append(children, p.childrenOf(thread.Name())...)
	}
	return children
}

func (p process) childrenOf(thread string) (children []process) {
	for field := range strings.FieldsSeq(p.read("task/" + thread + "/children")) {
		if pid, err := strconv.Atoi(field); err == nil {
			children = append(children, process(pid))
		}
	}
	return children
}

// sockets returns the inodes of the sockets that it holds.
func (p process) sockets() (inodes []uint32, err error) {
	dir, err := os.Open(p.path("fd"))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	fd := int(dir.Fd())
	var target [32]byte
	for _, name := range names {
		n, err := unix.Readlinkat(fd, name, target[:])
		if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if number, ok := strings.CutPrefix(string(target[:max(n, 0)]), "socket:["); ok {
			inode, _ := strconv.ParseUint(strings.TrimSuffix(number, "]"), 10, 32)
			inodes = append(inodes, uint32(inode))
		}
	}
	return inodes, err
}

// user returns the id that its new sockets get.
func (p process) user() (uint32, bool) {
	_, rest, _ := strings.Cut(p.read("status"), "\nUid:")
	line, _, _ := strings.Cut(rest, "\n")
	ids := strings.Fields(line) // real, effective, saved, file system
	if len(ids) != 4 {
		return 0, false
	}
	id, err := strconv.ParseUint(ids[3], 10, 32)
	return uint32(id), err == nil
}

// A status holds fields of proc_pid_stat(5).
type status struct {
	parent, session process
	ticks           int64 // from the boot to its start
}

func (p process) status() status { return parseStatus(p.read("stat")) }

func parseStatus(text string) status {
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:]) // the name may hold anything
	if len(fields) < 20 {
		return status{}
	}
	parent, _ := strconv.Atoi(fields[1])
	session, _ := strconv.Atoi(fields[3])
	ticks, _ := strconv.ParseInt(fields[19], 10, 64)
	return status{process(parent), process(session), ticks}
}

// started returns the time of its start, rounded up.
func (s status) started() time.Time {
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime)
	return time.Now().Add(time.Duration(s.ticks+1)*Tick - time.Duration(uptime.Nano()))
}
