package hermesctl

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"satchel/internal/host/hermeshome"
	"satchel/internal/tool"
)

// A Gateway is the process that answers chats and runs cron jobs.
type Gateway struct {
	Running bool `json:"running"`
	// State is "stopped" without a process. Otherwise it is "starting", "stopping"
	// or Hermes's own word, such as "running" or "draining".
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
	var holder struct{ PID int }
	lock := filepath.Join(home, "gateway.lock")
	// To try the lock is to take it for an instant, which could turn away a gateway that is starting.
	if readJSON(lock, &holder) != nil || holder.PID <= 0 || !isAlive(holder.PID) || !isLocked(lock) {
		return g, nil
	}
	var record struct {
		PID       int
		State     string `json:"gateway_state"`
		Platforms map[string]struct{ State string }
		Served    []string `json:"served_profiles"`
	}
	switch err := readJSON(filepath.Join(home, "gateway_state.json"), &record); {
	case err != nil || record.PID != holder.PID:
		return Gateway{State: "starting", PID: holder.PID}, nil
	case record.State == "stopped":
		return Gateway{State: "stopping", PID: holder.PID}, nil
	}
	g = Gateway{Running: record.State == "running" || record.State == "degraded", State: record.State, PID: holder.PID, Platforms: map[string]string{}}
	for name, platform := range record.Platforms {
		g.Platforms[name] = platform.State
	}
	return g, record.Served
}

// StartGateway returns once the gateway runs. It goes through the service manager if
// `hermes gateway install` has set that up, and otherwise starts a process that outlives this one.
func (h Hermes) StartGateway(ctx context.Context) (Gateway, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	// One that is on its way up or down gets there first.
	g := await(ctx, func(g Gateway) bool { return g.Running || g.PID == 0 })
	log := filepath.Join(Home(), "logs", "gateway-start.log")
	switch {
	case g.PID != 0:
	case hasService():
		out, err := h.InProfile(ctx, "gateway", "start")
		if err != nil {
			return ReadGateway(), err
		}
		if g = await(ctx, func(g Gateway) bool { return g.Running }); !g.Running {
			return g, Failed(out, "-p", ProfileName, "gateway", "start")
		}
	default:
		if err := h.launch(log, cancel); err != nil {
			return g, tool.Problemf("cannot start the gateway: %v", err).Fixf("run `hermes -p %s gateway run` to see more", ProfileName)
		}
		if g = await(ctx, func(g Gateway) bool { return g.Running }); g.PID == 0 {
			out, _ := os.ReadFile(log)
			return g, Failed(string(out), "-p", ProfileName, "gateway", "run")
		}
	}
	if !g.Running {
		return g, stuck(g)
	}
	return g, nil
}

func hasService() bool {
	home, _ := os.UserHomeDir()
	const unit = "hermes-gateway-" + ProfileName + ".service"
	return slices.ContainsFunc([]string{
		filepath.Join(home, ".config", "systemd", "user", unit),
		filepath.Join("/etc/systemd/system", unit),
		filepath.Join(home, "Library", "LaunchAgents", "ai.hermes.gateway-"+ProfileName+".plist"),
	}, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

func (h Hermes) launch(logPath string, ended func()) error {
	if err := os.MkdirAll(filepath.Dir(logPath), 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := h.command(context.Background(), "-p", ProfileName, "gateway", "run")
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = Home(), log, log, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait()
		ended()
	}()
	return nil
}

// StopGateway returns once the gateway has ended.
func (h Hermes) StopGateway(ctx context.Context) (Gateway, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	switch g := ReadGateway(); {
	case g.Shared:
		return g, tool.Problemf("the gateway also serves your other Hermes profiles").Fixf("stop it for all of them with `hermes -p default gateway stop`")
	case g.PID == 0 && !hasService(): // Hermes would end whichever processes look like a gateway
		return g, nil
	}
	if _, err := h.InProfile(ctx, "gateway", "stop"); err != nil {
		return ReadGateway(), err
	}
	g := await(ctx, func(g Gateway) bool { return g.PID == 0 })
	if g.PID != 0 {
		return g, stuck(g)
	}
	return g, nil
}

func stuck(g Gateway) error {
	return tool.Problemf("the gateway (process %d) is still %s after %v", g.PID, g.State, commandLimit).
		Fixf("look in %s", filepath.Join(Home(), "logs", "gateway.log"))
}

// await returns the gateway's state once it is as wanted, or the context has ended.
func await(ctx context.Context, wanted func(Gateway) bool) Gateway {
	for {
		if g := ReadGateway(); wanted(g) || ctx.Err() != nil {
			return g
		}
		time.Sleep(100 * time.Millisecond)
	}
}
