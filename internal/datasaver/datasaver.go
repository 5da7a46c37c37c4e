// Package datasaver says what a shell command will download, before it runs.
//
// Package command finds the programs that the text would run, each ecosystem
// recognises its own downloads among them, and those are sized side by side
// within one lookup session's limits.
package datasaver

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/apt"
	"satchel/internal/datasaver/forecast/cargo"
	"satchel/internal/datasaver/forecast/git"
	"satchel/internal/datasaver/forecast/gomod"
	"satchel/internal/datasaver/forecast/huggingface"
	"satchel/internal/datasaver/forecast/npm"
	"satchel/internal/datasaver/forecast/oci"
	"satchel/internal/datasaver/forecast/ollama"
	"satchel/internal/datasaver/forecast/python/pip"
	"satchel/internal/datasaver/forecast/python/pipx"
	"satchel/internal/datasaver/forecast/python/poetry"
	"satchel/internal/datasaver/forecast/python/uv"
	"satchel/internal/datasaver/forecast/unsized"
	"satchel/internal/datasaver/forecast/url"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/tool"
)

var ecosystems = []*forecast.Ecosystem{
	&pip.Ecosystem, &uv.Ecosystem, &poetry.Ecosystem, &pipx.Ecosystem, &npm.Ecosystem,
	&apt.Ecosystem, &gomod.Ecosystem, &cargo.Ecosystem, &git.Ecosystem, &url.Ecosystem,
	&oci.Ecosystem, &huggingface.Ecosystem, &ollama.Ecosystem, &unsized.Ecosystem,
}

// Settings are the user's choices for the data saver.
type Settings struct {
	TrustedHosts string `arg:"trusted_hosts" help:"Hosts on a private network that a forecast may contact, as host or host:port, separated by commas."`
}

// Config is what a forecast needs from its host.
type Config struct {
	Settings
	CacheDir string // empty for none
}

var forecastSpec = tool.Spec{
	Name: "data_forecast", Toolset: "data_saver", OpenWorld: true,
	Description: "Say how much a shell command would download, without running it. " +
		"Use it before installing packages, cloning, or pulling an image, a model or a large file on a metered connection. " +
		"Each item has its bytes, how certain they are, and a cheaper way if there is one. An unknown size may be large.",
}

type forecastArgs struct {
	Command string    `arg:"command,required" help:"The shell command, exactly as it would be run."`
	Workdir tool.Path `arg:"workdir" help:"The folder that it would run in. By default the working directory."`
	Offline bool      `arg:"offline" help:"Send nothing: recognise the downloads and use only what is on disk."`
}

// Tools returns the data saver's tools. config is called only for a command
// that downloads, so that any other is judged without touching the disk.
func Tools(config func() (Config, error)) []*tool.Tool {
	return []*tool.Tool{tool.New(forecastSpec, func(ctx context.Context, call tool.Call, args forecastArgs) (*Forecast, error) {
		dir, err := workdir(call, args.Workdir)
		if err != nil {
			return nil, err
		}
		terminal := command.Terminal{Dir: dir}
		if call.Terminal == "" {
			terminal.Getenv, terminal.ReadFile = os.LookupEnv, lookup.ReadFile
		}
		found := recognize(args.Command, terminal, call.Terminal)
		if len(found) == 0 {
			return summarize(nil, 0), nil
		}
		c, err := config()
		if err != nil {
			return nil, err
		}
		session := lookup.New(lookup.Config{
			Offline: args.Offline, Project: dir, CacheDir: c.CacheDir, Getenv: os.LookupEnv,
			TrustedHosts: strings.Fields(strings.ReplaceAll(c.TrustedHosts, ",", " ")),
		})
		defer session.Close()
		items := sizeAll(ctx, session, found)
		return summarize(items, session.Cost()), ctx.Err()
	})}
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

// A sighting is a download, and how the command comes to make it.
type sighting struct {
	forecast.Download
	repeats   bool
	outdated  bool   // the command first changes files that its size depends on
	elsewhere string // the machine or container that makes it, if not this one
}

// recognize returns the downloads in shell text. What cannot be read counts as
// one of unknown size, because it may hide any.
func recognize(text string, terminal command.Terminal, elsewhere string) (found []sighting) {
	invocations, err := command.Parse(text, terminal)
	var earlier changes
	for _, invocation := range invocations {
		for _, ecosystem := range ecosystems {
			for _, download := range ecosystem.Recognize(invocation) {
				found = append(found, sighting{
					Download: download, repeats: invocation.Repeats, elsewhere: cmp.Or(invocation.Elsewhere, elsewhere),
					outdated: earlier.outdate(download),
				})
			}
		}
		earlier.add(invocation)
	}
	if err != nil {
		unread := forecast.Download{Ecosystem: forecast.Other, Kind: "shell", Target: "the rest of the command", Note: err.Error()}
		found = append(found, sighting{Download: unread})
	}
	return found
}
