// Package datasaver says what a shell command will download, and what is left
// of the user's data budget.
//
// Package command finds the programs that the text would run, each ecosystem
// recognises its own downloads among them, and those are sized side by side
// within one lookup session's limits. Package gate acts on the result for a
// host, and package console shows it to the user.
package datasaver

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/datasaver/meter"
	"satchel/internal/tool"
)

const toolset = "data_saver"

var forecastSpec = tool.Spec{
	Name: "data_forecast", Toolset: toolset, OpenWorld: true,
	Description: "Say how much a shell command would download, without running it, and whether that fits the data budget. " +
		"Use it before installing packages, cloning, or pulling an image, a model or a large file on a metered connection. " +
		"Each item has its bytes, how certain they are, and a cheaper way if there is one. An unknown size may be large.",
}

type forecastArgs struct {
	Command string    `arg:"command,required" help:"The shell command, exactly as it would be run."`
	Workdir tool.Path `arg:"workdir" help:"The folder that it would run in. By default the working directory."`
	Offline bool      `arg:"offline" help:"Send nothing: recognise the downloads and use only what is on disk."`
}

var usageSpec = tool.Spec{
	Name: "data_usage", Toolset: toolset,
	Description: "Say how much network data was used today and this month, what is left of each budget, and what used the most. " +
		"Sizes are in bytes, received plus sent. Only the user can change a budget.",
}

// Tools returns the data saver's tools.
func (s *Saver) Tools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(forecastSpec, func(ctx context.Context, call tool.Call, args forecastArgs) (*Forecast, error) {
			dir, err := workdir(call, args.Workdir)
			if err != nil {
				return nil, err
			}
			return s.Check(ctx, Read(args.Command, dir, call.Terminal), args.Offline), ctx.Err()
		}),
		tool.New(usageSpec, func(ctx context.Context, _ tool.Call, _ struct{}) (*Usage, error) { return s.Usage(ctx) }),
	}
}

// Check sizes a script's downloads and weighs them against the budget.
func (s *Saver) Check(ctx context.Context, script Script, offline bool) *Forecast {
	settings, settingsErr := s.Current()
	f := s.Size(ctx, script, settings, offline)
	standing, err := s.Standing(settings)
	f.Add(Troubles(settingsErr, err)...)
	f.weigh(standing)
	return f
}

// Size looks up a script's downloads, and records what that cost.
func (s *Saver) Size(ctx context.Context, script Script, settings Settings, offline bool) *Forecast {
	if !script.Downloads() {
		return summarize(nil, 0)
	}
	var cost meter.Traffic
	if s.Meter != nil {
		done := s.Meter.Lookup()
		defer func() { done(cost) }()
	}
	session := lookup.New(lookup.Config{
		Offline: offline, Project: script.dir, CacheDir: s.CacheDir, Getenv: os.LookupEnv,
		TrustedHosts: strings.Fields(strings.ReplaceAll(settings.TrustedHosts, ",", " ")),
	})
	defer session.Close()
	items := sizeAll(ctx, session, script.found)
	if cost.Received = session.Cost(); cost.Received > 0 {
		row := ledger.Row{Category: ledger.Lookups, Source: "size lookup", Detail: script.text, Traffic: cost}
		_ = s.Record(ctx, settings, row) // the ledger's trouble shows when the budget is read
	}
	return summarize(items, cost.Received)
}

// workdir returns the folder in which the command would run.
func workdir(call tool.Call, named tool.Path) (string, error) {
	if named == "" {
		return filepath.Abs(call.Dir)
	}
	if info, err := os.Stat(string(named)); call.Terminal == "" && (err != nil || !info.IsDir()) {
		return "", tool.Problemf("workdir %s is not a folder", named).Fixf("pass one that exists, or put mkdir and cd in the command")
	}
	return filepath.Clean(string(named)), nil
}
