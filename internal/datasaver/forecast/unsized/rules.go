package unsized

import (
	"net/netip"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
)

// isRemote reports whether an operand is a URL or HOST:PATH on another machine.
func isRemote(operand command.Word) bool {
	host, rest, found := strings.Cut(operand.Text, ":")
	if strings.HasPrefix(rest, "//") {
		return host != "file" && !isLoopback(strings.SplitN(rest[2:], "/", 2)[0])
	}
	inSubstitution := strings.Count(host, "(")+strings.Count(host, "{") > strings.Count(host, ")")+strings.Count(host, "}")
	isDrive := len(host) == 1
	return found && !isDrive && !inSubstitution && !strings.ContainsAny(host, `/\`) && !isLoopback(operand.Text)
}

// isLoopback reports whether [USER@]HOST[:REST] names this machine.
func isLoopback(location string) bool {
	location, _, _ = strings.Cut(location, "/")
	location = location[strings.LastIndex(location, "@")+1:]
	host, _, _ := strings.Cut(location, ":")
	if bracketed, ok := strings.CutPrefix(location, "["); ok {
		host, _, _ = strings.Cut(bracketed, "]")
	}
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// copiesHere reports whether "SOURCE... DESTINATION" brings something from another machine.
func copiesHere(operands []command.Word) bool {
	last := len(operands) - 1
	return last > 0 && !isRemote(operands[last]) && slices.ContainsFunc(operands[:last], isRemote)
}

func remoteCopy(_ command.Invocation, p command.Parsed) bool { return copiesHere(p.Operands) }

// storageCopy decides for the clients of cloud storage, which have subcommands.
func storageCopy(_ command.Invocation, p command.Parsed) bool {
	operands := p.Operands
	if matchesAny("s3, storage", operands) {
		operands = operands[1:]
	}
	if matchesAny("cat, get", operands) {
		return slices.ContainsFunc(operands[1:], isRemote)
	}
	return matchesAny("cp, mv, sync, rsync, copy, copyto, move, moveto, bisync", operands) && copiesHere(operands[1:])
}

// rcloneCopy also counts a copy between two remotes, which passes through this machine.
func rcloneCopy(_ command.Invocation, p command.Parsed) bool {
	return matchesAny("copy *, copyto *, copyurl *, sync *, move *, moveto *, bisync *, cat *", p.Operands) && isRemote(p.Operands[1])
}

func sftpGets(inv command.Invocation, p command.Parsed) bool {
	if len(p.Operands) == 0 || isLoopback(strings.TrimPrefix(p.Operands[0].Text, "sftp://")) {
		return false
	}
	if script := inv.Input; script != nil {
		return script.Unknown || slices.ContainsFunc(strings.Fields(script.Text), func(word string) bool {
			return listed("get mget reget", strings.TrimLeft(word, "-@"))
		})
	}
	return p.Has("-b") || isRemote(p.Operands[0])
}

func isRemoteURL(word command.Word) bool { return strings.Contains(word.Text, "://") && isRemote(word) }

func anyRemoteURL(_ command.Invocation, p command.Parsed) bool {
	return slices.ContainsFunc(p.Operands, isRemoteURL)
}

func readsURL(_ command.Invocation, p command.Parsed) bool {
	return slices.ContainsFunc(p.Values("-i"), isRemoteURL)
}

func mediaDownload(_ command.Invocation, p command.Parsed) bool {
	printsOnly := p.Has("-O", "--print") && !p.Has("--no-simulate")
	return !printsOnly && (len(p.Operands) > 0 || p.Has("-a", "--batch-file", "-U", "--update"))
}

// pacmanFetches reads pacman's operations, which are capital letters, and their modifiers.
func pacmanFetches(inv command.Invocation, p command.Parsed) bool {
	switch {
	case hasAny(p, "-U --upgrade"):
		return anyRemoteURL(inv, p)
	case hasAny(p, "-y --refresh"):
		return hasAny(p, "-S --sync -F --files")
	}
	return hasAny(p, "-S --sync") && !hasAny(p, "-s --search -i --info -l --list -g --groups -c --clean -p --print")
}

func namesDriveFile(_ command.Invocation, p command.Parsed) bool {
	return len(p.Operands) > 0 || p.Has("--id")
}
