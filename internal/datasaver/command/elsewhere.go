package command

import (
	"cmp"
	"slices"
	"strings"
)

// remote follows the command that a tool runs in a container or on another
// machine, and reports whether there was one. The tool itself has been recorded.
func (w *walker) remote(name string, args []string) bool {
	switch name {
	case "ssh":
		return w.ssh(args)
	case "docker", "podman", "nerdctl":
		return w.docker(args)
	case "docker-compose", "podman-compose":
		return w.compose(args)
	case "kubectl", "oc":
		return w.kubectl(args)
	}
	return false
}

// away runs body in another place, which has none of this one's variables or files.
func (w *walker) away(place string, body func()) {
	files := w.files
	w.subshell(func() {
		w.state = newState("")
		w.elsewhere, w.cleanEnv = cmp.Or(w.word(place).String(), "another machine"), true
		body()
	})
	w.files, w.status = files, likely
}

func (w *walker) ssh(args []string) bool {
	o := Options{Valued: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"}
	before, args := split(o, args)
	behind, words := split(o, after(args, 1))
	p := Parsed{Options: append(before.Options, behind.Options...)}
	if len(args) == 0 || p.Has("-N", "-G", "-V", "-O", "-Q", "-W", "-s") {
		return false
	}
	host := strings.TrimPrefix(args[0], "ssh://")
	w.away(host[strings.LastIndex(host, "@")+1:], func() {
		w.newShell(cmp.Or(strings.Join(words, " "), "sh"))
	})
	return true
}

// containerValued lists the options of docker, podman and nerdctl that take a value,
// before and after the subcommands run, create and exec.
const containerValued = "--config -c --context -H --host -l --log-level --tlscacert --tlscert --tlskey --connection --url " +
	"--root --runroot --storage-driver --namespace --add-host --annotation -a --attach --arch --authfile --blkio-weight " +
	"--blkio-weight-device --cap-add --cap-drop --cgroup-parent --cgroupns --cgroups --cidfile --cpu-period --cpu-quota " +
	"--cpu-rt-period --cpu-rt-runtime --cpu-shares --cpus --cpuset-cpus --cpuset-mems --detach-keys --device " +
	"--device-cgroup-rule --device-read-bps --device-read-iops --device-write-bps --device-write-iops --dns --dns-option " +
	"--dns-search --domainname --entrypoint -e --env --env-file --expose --gidmap --gpus --group-add --health-cmd " +
	"--health-interval --health-retries --health-start-interval --health-start-period --health-timeout -h --hostname " +
	"--ip --ip6 --ipc --isolation --kernel-memory --label --label-file --link --link-local-ip --log-driver --log-opt " +
	"--mac-address -m --memory --memory-reservation --memory-swap --memory-swappiness --mount --name --net --network " +
	"--net-alias --network-alias --oom-score-adj --os --pid --pids-limit --platform --pod -p --publish --pull --restart " +
	"--runtime --secret --security-opt --shm-size --stop-signal --stop-timeout --storage-opt --sysctl --tmpfs --tz " +
	"--uidmap --ulimit -u --user --userns --uts --variant -v --volume --volume-driver --volumes-from -w --workdir"

func (w *walker) docker(args []string) bool {
	o := Options{Valued: containerValued}
	switch _, rest := split(o, args); first(rest, "") {
	case "compose":
		return w.compose(rest[1:])
	case "container":
		args = rest[1:]
	}
	p, operands, ok := subcommand(o, args, "run exec")
	return ok && w.inContainer(p, operands, p.Has("-i", "--interactive"))
}

func (w *walker) compose(args []string) bool {
	const valued = "-f --file -p --project-name --profile --project-directory --env-file --ansi --progress --parallel " +
		"--cap-add --cap-drop --entrypoint -e --env --env-from-file --index -l --label --name --publish --pull " +
		"-u --user -v --volume -w --workdir"
	p, operands, ok := subcommand(Options{Valued: valued}, args, "run exec")
	return ok && w.inContainer(p, operands, true)
}

func (w *walker) kubectl(args []string) bool {
	const valued = "-n --namespace -c --container --context --kubeconfig --cluster --user -s --server --pod-running-timeout"
	p, operands := split(Options{Valued: valued, Interspersed: true}, args)
	return first(operands, "") == "exec" && w.inContainer(p, operands[1:], p.Has("-i", "--stdin"))
}

// inContainer follows operands that name a container or an image and then a command.
func (w *walker) inContainer(p Parsed, operands []string, hasInput bool) bool {
	words := after(operands, 1)
	if entrypoint, _ := p.Value("--entrypoint"); entrypoint.Text != "" {
		words = slices.Concat([]string{entrypoint.Text}, words)
	}
	if len(operands) == 0 || len(words) == 0 || strings.HasPrefix(words[0], "-") {
		return false
	}
	env := map[string]string{}
	for _, setting := range p.Values("-e", "--env") {
		name, value, assigns := strings.Cut(setting.Text, "=")
		if !assigns {
			value = w.value(name)
		}
		env[name] = value
	}
	w.away(operands[0], func() {
		for name, value := range env {
			w.setenv(name, value)
		}
		if dir, ok := p.Value("-w", "--workdir"); ok {
			w.chdir(dir.Text)
		}
		if !hasInput {
			w.in = nil
		}
		w.program(words)
	})
	return true
}
