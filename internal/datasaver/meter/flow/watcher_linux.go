package flow

import (
	"os"
	"slices"
	"time"

	"satchel/internal/datasaver/meter/netlink"
)

// endDelay is how long the kernel may take to announce the end of a connection
// that it no longer lists. It usually takes microseconds.
const endDelay = 50 * time.Millisecond

type watcher struct {
	table
	family   *family
	reach    *reach
	sockets  netlink.Sockets
	closings *netlink.Closings
	lost     bool
}

// Watch returns a watcher of the agent with a process id. It takes the agent's
// proxy from this process's environment.
func Watch(host int) (Watcher, error) {
	family, err := familyOf(host)
	if err != nil {
		return nil, err
	}
	w := &watcher{table: table{entries: map[uint64]*entry{}}, family: family}
	if w.reach, err = openReach(os.Getenv); err != nil {
		return nil, err
	}
	if w.sockets, err = netlink.OpenSockets(); err != nil {
		w.reach.routing.Close()
		return nil, err
	}
	if w.closings, err = netlink.OpenClosings(); err != nil {
		w.reach.routing.Close()
		w.sockets.Close()
		return nil, err
	}
	return w, nil
}

func (w *watcher) Close() {
	w.reach.routing.Close()
	w.sockets.Close()
	w.closings.Close()
}

func (w *watcher) Start() error {
	w.closings.Take()
	if err := w.closings.Listen(true); err != nil {
		return err
	}
	w.began, w.surveyed = time.Now(), false
	missing, err := w.refresh()
	for _, cookie := range missing {
		w.entries[cookie].owner = ignored
	}
	w.report()
	return err
}

func (w *watcher) Stop() error {
	w.reach.forget()
	return w.closings.Listen(false)
}

func (w *watcher) Glance() (Report, error) {
	_, err := w.refresh()
	w.await(nil)
	return w.report(), err
}

// refresh reads the known connections that matter, and returns the cookies of
// those that have vanished.
func (w *watcher) refresh() (missing []uint64, err error) {
	now := time.Now()
	for cookie, e := range w.entries {
		if e.owner == ignored {
			continue
		}
		switch s, found, err := w.sockets.Find(e.id); {
		case err != nil:
			return nil, err
		case found:
			w.observe(s, e.holder, now)
		default:
			missing = append(missing, cookie)
		}
	}
	return missing, nil
}

func (w *watcher) Survey() (Report, error) {
	listed, err := w.sockets.All()
	if err != nil {
		return Report{}, err
	}
	now := time.Now()
	var held *holdings // read only if there is a new connection
	for _, s := range listed {
		h := holder{owner: ignored}
		if w.undecided(s) && w.reach.leaves(s.Remote) {
			if held == nil && s.Inode != 0 {
				held = w.family.holdings(w.began)
			}
			h = w.identify(s, held)
		}
		w.observe(s, h, now)
	}
	w.await(w.sweep(listed, now))
	w.surveyed = true
	return w.report(), nil
}

// identify finds the holder of a connection that was listed before held was read.
func (w *watcher) identify(s netlink.Socket, held *holdings) holder {
	if s.Inode == 0 {
		return w.unseen(s)
	}
	if h, ok := held.sockets[s.Inode]; ok {
		return h
	}
	if held.hiddenUsers[s.UID] {
		return holder{owner: Unknown}
	}
	if again, _, _ := w.sockets.Find(s.ID); again.Inode == 0 { // closed while held was read
		return w.unseen(s)
	}
	return holder{owner: ignored}
}

// unseen returns the holder of a connection that no process has any more.
// Beside a proxy on this machine, a direct one is the proxy's copy of bytes
// that are counted on their way to it.
func (w *watcher) unseen(s netlink.Socket) holder {
	if !w.reach.leaves(s.Remote) || w.reach.passesProxy(s.Remote) {
		return holder{owner: ignored}
	}
	return holder{owner: Unknown}
}

// await takes the connections that have ended, and waits for those with the cookies.
func (w *watcher) await(cookies []uint64) {
	pending := func(cookie uint64) bool { return w.entries[cookie] != nil }
	deadline := time.Now().Add(endDelay)
	for {
		closed, lost := w.closings.Take()
		w.lost = w.lost || lost
		now := time.Now()
		for _, s := range closed {
			w.end(s, w.unseen(s), now)
		}
		if w.lost || !slices.ContainsFunc(cookies, pending) || now.After(deadline) {
			return
		}
		time.Sleep(100 * time.Microsecond)
	}
}

func (w *watcher) report() Report {
	report := Report{w.take(), w.lost}
	w.lost = false
	return report
}
