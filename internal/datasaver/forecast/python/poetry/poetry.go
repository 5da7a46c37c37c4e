// Package poetry forecasts Poetry's add, install, sync and update.
//
// It never runs Poetry. It reads the project, its lock file, its environment and
// the artifact cache as files. A lock gives no sizes, so the index is asked for those.
package poetry

import (
	"context"
	"slices"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises poetry and python -m poetry.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

var options = command.Options{
	Valued: "-C --directory -P --project -E --extras -G --group --with --without --only " +
		"--optional --python --platform --markers --source",
	Interspersed: true,
}

func recognize(inv command.Invocation) []forecast.Download {
	words, ok := frontend.Arguments(inv, "poetry")
	if !ok {
		return nil
	}
	args := options.Split(words)
	if len(args.Operands) == 0 || args.Has("-h", "--help", "-V", "--version", "--dry-run", "--only-root") {
		return nil
	}
	subcommand := args.Operands[0].Text
	download := forecast.Download{Ecosystem: forecast.Python, Kind: "poetry", Target: frontend.Describe(args.Operands)}
	args.Operands = args.Operands[1:]
	switch subcommand {
	case "add":
		if download.Target = frontend.Describe(args.Operands); len(args.Operands) == 0 {
			return nil
		}
	case "install", "sync", "update", "lock":
	case "self", "python":
		if len(args.Operands) == 0 || !slices.Contains([]string{"add", "install", "sync", "update"}, args.Operands[0].Text) {
			return nil
		}
		download.Note = "fetches Poetry itself, a plugin or a build of Python, whose size is not looked up"
		return []forecast.Download{download}
	default:
		return nil
	}
	if subcommand == "lock" || args.Has("--lock") {
		download.Note = frontend.MetadataOnly
		return []forecast.Download{download}
	}
	download.Size = func(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
		c := &client{Process: frontend.Process{Invocation: inv, Session: s}, subcommand: subcommand, args: args}
		return c.size(ctx)
	}
	return []forecast.Download{download}
}
