package unsized

import (
	"path"
	"strings"

	"satchel/internal/datasaver/command"
)

// launched returns the tool that an invocation starts and its arguments, seeing
// through npx, python -m and their kin.
func launched(inv command.Invocation) (tool string, args []command.Word) {
	program := inv.Program
	if extension := path.Ext(program); extension == ".cmd" || extension == ".bat" {
		program = strings.TrimSuffix(program, extension)
	}
	switch strings.TrimRight(program, "0123456789.") {
	case "python", "py", "pypy":
		return module(inv.Args)
	case "npx", "pnpx", "bunx", "uvx":
		return packaged(inv.Args, "")
	case "pnpm", "yarn", "bun":
		if tool, args = packaged(inv.Args, ""); listed(browserTools, tool) {
			return tool, args
		}
		return packaged(inv.Args, "exec, dlx, x, run")
	case "npm":
		return packaged(inv.Args, "exec, x")
	case "pipx":
		return packaged(inv.Args, "run")
	case "uv":
		return packaged(inv.Args, "tool run")
	}
	return program, inv.Args
}

// module returns what "python -m" runs.
func module(args []command.Word) (string, []command.Word) {
	const maxOptions = 16
	options := command.Options{Valued: "-m -c -W -X"}
	for i := range min(len(args), maxOptions) {
		p := options.Split(args[:i+1])
		if len(p.Operands) > 0 || p.Has("-c") {
			break
		}
		if name, _ := p.Value("-m"); name.Text != "" {
			return strings.ReplaceAll(name.Text, "_", "-"), args[i+1:]
		}
	}
	return "", nil
}

// packaged returns the tool named after a launcher's options and one of its subcommands.
func packaged(args []command.Word, subcommands string) (string, []command.Word) {
	options := command.Options{Valued: "-p --package --python --from --with --spec --registry --index --index-url " +
		"-C --dir --cwd --prefix -F --filter -w --workspace"}
	args = options.Split(args).Operands
	if subcommands != "" {
		if !matchesAny(subcommands, args) {
			return "", nil
		}
		if args = args[1:]; subcommands == "tool run" {
			args = args[1:]
		}
		args = options.Split(args).Operands
	}
	if len(args) == 0 {
		return "", nil
	}
	name := args[0].Text
	if i := strings.IndexAny(name[min(1, len(name)):], "@=["); i >= 0 {
		name = name[:i+1]
	}
	if args = args[1:]; len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	return name, args
}
