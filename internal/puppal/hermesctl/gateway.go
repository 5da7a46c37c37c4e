package hermesctl

import (
	"path/filepath"
	"slices"

	"satchel/internal/host/hermeshome"
)

// A Gateway is the process that answers chats and runs cron jobs.
type Gateway struct {
	Running bool `json:"running"`
	// State is "stopped" without a process, and otherwise Hermes's own word,
	// such as "starting", "running" or "draining".
	State string `json:"state"`
	PID   int    `json:"pid,omitempty"`
	// Platforms gives each messaging platform's state, such as "connected".
	Platforms map[string]string `json:"platforms,omitempty"`
	// Shared marks the default profile's gateway, serving this profile too.
	Shared bool `json:"shared,omitempty"`
}

// ReadGateway returns the gateway's real state. Its record outlives a crash, and
// its process id may be reused, so the test is the lock that it holds while it lives.
func ReadGateway() Gateway {
	if own, _ := readGateway(Home()); own.PID != 0 {
		return own
	}
	root, _ := hermeshome.Root()
	if shared, served := readGateway(root); slices.Contains(served, ProfileName) {
		shared.Shared = true
		return shared
	}
	return Gateway{State: "stopped"}
}

func readGateway(home string) (g Gateway, served []string) {
	var record struct {
		PID       int
		State     string `json:"gateway_state"`
		Platforms map[string]struct{ State string }
		Served    []string `json:"served_profiles"`
	}
	err := readJSON(filepath.Join(home, "gateway_state.json"), &record)
	if err != nil || record.State == "stopped" || !isLocked(filepath.Join(home, "gateway.lock")) {
		return g, nil
	}
	g = Gateway{Running: record.State == "running" || record.State == "degraded", State: record.State, PID: record.PID, Platforms: map[string]string{}}
	for name, platform := range record.Platforms {
		g.Platforms[name] = platform.State
	}
	return g, record.Served
}
