package meter

const snapshotVersion = 1

// A Snapshot holds the counters of the uplinks at one moment. It survives
// encoding as JSON, so one process can take it and another compare with it.
type Snapshot struct {
	Version int `json:"version"`
	// Boot changes when the machine restarts.
	Boot string `json:"boot,omitempty"`
	// Namespace names the network namespace, on Linux.
	Namespace string `json:"namespace,omitempty"`
	// Uplinks has keys that stay the same while an interface exists.
	Uplinks map[string]Uplink `json:"uplinks"`
}

// An Uplink is an interface that leads off the machine.
type Uplink struct {
	Received Counter `json:"received"`
	Sent     Counter `json:"sent"`
	// Virtual marks one that stands in for hardware, as in a container.
	Virtual bool `json:"virtual,omitempty"`
}

// A Counter is what an interface has carried in one direction.
type Counter struct {
	Bytes   uint64 `json:"bytes"`
	Packets uint64 `json:"packets"`
}

// Read returns the uplinks' counters. It starts no program and sends nothing.
func Read() (Snapshot, error) {
	s := Snapshot{Version: snapshotVersion, Uplinks: map[string]Uplink{}}
	if err := s.read(); err != nil {
		return Snapshot{}, err
	}
	return s, nil
}

// Since returns the traffic between an earlier snapshot and s, which is never
// negative. It is zero if either is the zero Snapshot or of another version.
//
// An interface that is new or was reset counts from zero. What one carried
// before it was reset or removed is lost.
func (s Snapshot) Since(earlier Snapshot) (t Traffic) {
	rebooted := s.Boot != earlier.Boot
	if s.Version != snapshotVersion || earlier.Version != snapshotVersion || !rebooted && s.Namespace != earlier.Namespace {
		return t
	}
	for key, now := range s.Uplinks {
		before, known := earlier.Uplinks[key]
		if rebooted {
			before = Uplink{}
		} else if !known && now.Virtual {
			continue // it may be a tunnel, whose past was counted on the hardware
		}
		t = t.plus(Traffic{now.Received.since(before.Received), now.Sent.since(before.Sent)})
	}
	return t
}

func (c Counter) since(earlier Counter) int64 {
	const (
		wrap      = 1 << 32
		maxPacket = 1 << 16 // as the system counts them, after offloading
		maxBytes  = 1 << 56 // beyond any real counter, and safe to add up
	)
	switch wrapped := c.Bytes + wrap - earlier.Bytes; {
	case c.Bytes > maxBytes:
		return 0
	case c.Bytes >= earlier.Bytes:
		return int64(c.Bytes - earlier.Bytes)
	case earlier.Bytes < wrap && c.Packets > earlier.Packets && wrapped/maxPacket <= c.Packets-earlier.Packets:
		return int64(wrapped)
	case earlier.Bytes-c.Bytes < earlier.Bytes/16:
		return 0 // some drivers step back a little
	}
	return int64(c.Bytes)
}
