// Package flow says which of an agent's processes moved how many bytes over
// TCP. It works on Linux only, and needs no privilege.
//
// A survey lists the connections and finds the owner of each new one among the
// descriptors in /proc. The kernel also announces each connection's last
// counters when it ends, but not its owner, so one that lived between two
// surveys is of an [Unknown] owner.
package flow

import "time"

// An Owner is the holder of a connection.
type Owner int

const (
	// Unknown may be any process of the machine.
	Unknown Owner = iota
	// Host is the agent's own process.
	Host
	// Job is a process that the host started, or a descendant of one.
	Job
	// Self is this process or a descendant of it.
	Self
)

// Tick is how coarse the kernel's times are, at worst.
const Tick = 10 * time.Millisecond

// A Flow is the payload that one connection moved since it was last reported.
type Flow struct {
	Owner Owner
	// Started is when the first process of a Job started, rounded up to a Tick.
	Started        time.Time
	Received, Sent int64
	// Backlog means that some of it may have moved before the watching began.
	Backlog bool
}

// A Report holds the flows since the last one. It leaves out those of other
// programs, and those that stay on this machine.
type Report struct {
	Flows []Flow
	// Lost means that more connections ended than the kernel could announce.
	Lost bool
}

// A Watcher watches one agent. It is not safe for concurrent use, and after an
// error it can only be closed.
type Watcher interface {
	// Start begins to watch. Earlier traffic is not reported.
	Start() error
	// Glance reports the connections that are known or have ended. It takes microseconds.
	Glance() (Report, error)
	// Survey finds the new ones as well.
	Survey() (Report, error)
	// Stop ends all work until the next Start.
	Stop() error
	Close()
}
