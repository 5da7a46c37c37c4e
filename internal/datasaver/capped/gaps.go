package capped

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
)

// Programs by how they reach the network, with spaces between.
const (
	overSSH    = "ssh scp sftp sshfs mosh"
	byDaemon   = "docker docker-compose nerdctl crictl ctr ollama snap pkcon multipass"
	noProxying = "java mvn mvnw gradle gradlew sbt nc ncat netcat socat telnet ftp transmission-cli"
	obedient   = "curl wget aria2c git gh pip uv uvx pipx poetry hf huggingface-cli conda mamba micromamba " +
		"npm pnpm yarn cargo rustup go apt apt-get brew"
	offline = "sh bash zsh dash ls cat cp mv rm ln mkdir touch chmod tar unzip gzip gunzip xz zstd tee head tail " +
		"grep sed awk sort wc jq sleep sha256sum"
)

const maxScript = 1 << 20

// Gaps returns what [Result.Gaps] will hold, to show before the command runs.
func (c Command) Gaps() (gaps []string) {
	add := func(gap string) {
		if gap != "" && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	// Parsing takes wrappers off, so they are looked for among the words.
	words := strings.FieldsFunc(strings.Join(c.Args, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()", r) })
	for i, word := range words {
		if name := filepath.Base(word); among(name, "sudo doas pkexec") {
			add(name + " usually drops the proxy variables, so what it runs is not capped.")
		} else if name == "env" && i+1 < len(words) && among(words[i+1], "- -i --ignore-environment") {
			add("env -i drops the proxy variables, so what it runs is not capped.")
		}
	}

	env := c.environment()
	dir, _ := filepath.Abs(c.Dir)
	invocations, err := command.Parse(quote(c.Args), command.Terminal{Dir: dir, Getenv: env.lookup, ReadFile: readScript})
	var unknown []string
	for _, inv := range invocations {
		switch gap, known := gapOf(inv, env); {
		case inv.Elsewhere != "": // the program that takes it there has its own sentence
		case gap != "":
			add(gap)
		case !known && inv.Program != "":
			unknown = append(unknown, inv.Program)
		case inv.Program == "" || inv.Opaque || inv.FeedsShell:
			unknown = append(unknown, "a script")
		}
	}
	if err != nil {
		unknown = append(unknown, "a script")
	}
	if slices.Sort(unknown); len(unknown) > 0 {
		add(fmt.Sprintf("The cap covers %s only where HTTP_PROXY and HTTPS_PROXY are obeyed.", strings.Join(slices.Compact(unknown), ", ")))
	}
	return gaps
}

// gapOf says how a program escapes the cap, and whether its habits are known.
func gapOf(inv command.Invocation, env environment) (gap string, known bool) {
	name := inv.Program
	if strings.HasPrefix(name, "pip3") {
		name = "pip"
	} else if strings.HasPrefix(name, "python") && len(inv.Args) > 1 && inv.Args[0].Text == "-m" && inv.Args[1].Text == "pip" {
		name = "pip"
	}
	has := func(test func(string) bool) bool {
		return slices.ContainsFunc(inv.Args, func(arg command.Word) bool { return test(arg.Text) })
	}
	switch {
	case among(name, offline):
		return "", true
	case among(name, byDaemon):
		return name + " has a daemon do its downloads, and those are not capped.", true
	case among(name, overSSH) || among(name, "git rsync") && has(isSSHAddress) || has(hasSSHScheme):
		return name + " connects over SSH or its own protocol, which is not capped.", true
	case among(name, noProxying):
		return name + " ignores proxy variables, so it is not capped.", true
	case hasOwnProxy(name, inv, env):
		return name + " is given proxy settings of its own, which can take it around the cap.", true
	case name == "git" && has(func(arg string) bool { return among(arg, "fetch pull push submodule --recursive --recurse-submodules") }):
		return "git is not capped for a remote that it reaches over SSH.", true
	case has(func(arg string) bool { return strings.HasPrefix(arg, "ftp://") }):
		return "FTP cannot run under the cap, and will be refused.", true
	case name == "aria2c" && has(func(arg string) bool { return strings.HasPrefix(arg, "magnet:") || strings.HasSuffix(arg, ".torrent") }):
		return "BitTorrent does not use the proxy, so it is not capped.", true
	}
	return "", among(name, obedient)
}

func hasOwnProxy(name string, inv command.Invocation, env environment) bool {
	for variable := range inv.Env {
		if strings.HasSuffix(strings.ToLower(variable), "proxy") && variable != "GOPROXY" {
			return true
		}
	}
	variables := map[string]string{
		"pip": "pip_proxy", "cargo": "cargo_http_proxy", "yarn": "yarn_proxy yarn_https_proxy",
		"npm": "npm_config_proxy npm_config_https_proxy", "pnpm": "npm_config_proxy npm_config_https_proxy",
	}
	if slices.ContainsFunc(strings.Fields(variables[name]), func(variable string) bool { return env.either(variable) != "" }) {
		return true
	}
	return among(name, obedient) && slices.ContainsFunc(inv.Args, func(arg command.Word) bool {
		option, _, valued := strings.Cut(strings.ToLower(arg.Text), "=")
		setting := strings.HasPrefix(option, "--") || valued && !strings.Contains(option, "/")
		return setting && (strings.HasSuffix(option, "proxy") || strings.HasPrefix(option, "--socks")) ||
			name == "curl" && strings.HasPrefix(arg.Text, "-x")
	})
}

func hasSSHScheme(arg string) bool {
	return strings.Contains(arg, "ssh://") || strings.Contains(arg, "git://") || strings.HasPrefix(arg, "rsync://")
}

// isSSHAddress recognises user@host:path and host.example:path. With no dot
// and no user, it is more likely a drive or one of git's refspecs.
func isSSHAddress(arg string) bool {
	host, path, found := strings.Cut(arg, ":")
	return found && !strings.ContainsAny(host, "/= ") && strings.ContainsAny(host, "@.") && !strings.HasPrefix(path, "//")
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func quote(args []string) string {
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(" '" + strings.ReplaceAll(arg, "'", `'\''`) + "'")
	}
	return text.String()
}

// readScript leaves alone what is not a small file: reading a pipe would take the command's input.
func readScript(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxScript {
		return nil, os.ErrInvalid
	}
	return os.ReadFile(path)
}
