// Package pipx forecasts pipx. It hands its work to pip, or to uv where it finds
// one, so each of its steps is sized as the command that it would run.
package pipx

import (
	"context"
	"slices"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/python/frontend"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises pipx and python -m pipx.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

const valued = "-i --index-url -r --requirement --app --backend --cooldown --fetch-python --include-resources-from " +
	"--lock --output --pip-args --preinstall --python --python-args --skip --spec --suffix --upgrade-strategy --with"

func recognize(inv command.Invocation) []forecast.Download {
	all, ok := frontend.Arguments(inv, "pipx")
	if !ok {
		return nil
	}
	global := command.Options{}.Split(all)
	if len(global.Operands) == 0 {
		return nil
	}
	subcommand := global.Operands[0].Text
	// What follows the app's name in run and runpip is not for pipx.
	args := command.Options{Valued: valued, Interspersed: subcommand != "run" && subcommand != "runpip"}.Split(global.Operands[1:])
	args.Options = append(args.Options, global.Options...)
	steps, shown := plan(subcommand, args)
	if steps == nil || args.Has("-h", "--help", "--version") {
		return nil
	}
	return []forecast.Download{{
		Ecosystem: forecast.Python, Kind: "pipx", Target: frontend.Describe(shown),
		Size: func(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
			c := &client{Process: frontend.Process{Invocation: inv, Session: s}, args: args}
			steps(c, ctx)
			return c.total.Size(), nil
		},
	}}
}

// plan returns what adds up a subcommand's downloads, or nil, and the words that say what is fetched.
func plan(subcommand string, args command.Parsed) (steps func(*client, context.Context), shown []command.Word) {
	operands := args.Operands
	switch {
	case subcommand == "upgrade-all":
		return (*client).upgrade, frontend.Words(subcommand)
	case subcommand == "reinstall-all":
		return (*client).reinstall, frontend.Words(subcommand)
	case len(operands) == 0:
	case subcommand == "install":
		return (*client).install, operands
	case subcommand == "upgrade":
		return (*client).upgrade, operands
	case subcommand == "reinstall":
		return (*client).reinstall, operands
	case subcommand == "run":
		return (*client).run, append([]command.Word{runSpec(args)}, args.Values("--with")...)
	case subcommand == "inject" && (len(operands) > 1 || args.Has("-r", "--requirement")):
		return (*client).inject, slices.Concat(operands[1:], args.Values("-r", "--requirement"))
	case subcommand == "runpip" && len(operands) > 2 && operands[1].Text == "install":
		return (*client).runPip, operands[:2]
	}
	return nil, nil
}

func runSpec(args command.Parsed) command.Word {
	if spec, ok := args.Value("--spec"); ok {
		return spec
	}
	return args.Operands[0]
}
