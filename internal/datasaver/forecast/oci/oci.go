// Package oci sizes the container images that docker, podman, nerdctl and their
// compose commands pull, from any registry.
package oci

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/oci/registry"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises the commands that pull or build images.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

// The three clients have over two hundred options with a value between them and
// gain more with each release, so for long options these list the exceptions.
var (
	globalOptions = syntax{
		short:    "-H -c -l -a -n",
		switches: "--debug --debug-full --experimental --insecure-registry --noout --remote --syslog --tls --tlsverify --transient-store --version",
	}
	pullOptions = syntax{
		switches:     "--all-platforms --all-tags --debug --disable-content-trust --insecure-registry --quiet --tls-verify",
		interspersed: true,
	}
	runOptions = syntax{
		short: "-a -c -e -h -l -m -p -u -v -w",
		switches: "--debug --detach --disable-content-trust --env-host --http-proxy --init --insecure-registry --interactive " +
			"--no-healthcheck --no-hostname --no-hosts --oom-kill-disable --passwd --privileged --publish-all --quiet " +
			"--read-only --read-only-tmpfs --replace --rm --rmi --rootfs --sig-proxy --tls-verify --tty --unsetenv-all --use-api-socket",
	}
	buildxOptions = syntax{switches: "--debug"}
)

// A syntax describes the options of one command.
type syntax struct {
	short        string // the short options that take a value
	switches     string // the long options that take none, besides --help
	interspersed bool
}

func (x syntax) split(args []command.Word) command.Parsed {
	valued, switches := []string{x.short}, strings.Fields(x.switches+" --help --")
	for _, w := range args {
		if name, _, _ := strings.Cut(w.Text, "="); strings.HasPrefix(name, "--") && !slices.Contains(switches, name) {
			valued = append(valued, name)
		}
	}
	return command.Options{Valued: strings.Join(valued, " "), Interspersed: x.interspersed}.Split(args)
}

// A client is a run of a container program, up to its subcommand.
type client struct {
	invocation command.Invocation
	program    string // docker, podman or nerdctl
	globals    command.Parsed
}

func recognize(inv command.Invocation) []forecast.Download {
	switch inv.Program {
	case "docker-compose", "podman-compose":
		return client{invocation: inv, program: strings.TrimSuffix(inv.Program, "-compose")}.compose(inv.Args)
	case "docker", "podman", "nerdctl":
	default:
		return nil
	}
	c := client{invocation: inv, program: inv.Program, globals: globalOptions.split(inv.Args)}
	if c.globals.Has("-h", "--help", "-v", "--version") {
		return nil
	}
	verb, args := cutVerb(c.globals.Operands)
	if slices.Contains([]string{"image", "container", "builder", "buildx", "model"}, verb) {
		group := verb
		verb, args = cutVerb(buildxOptions.split(args).Operands)
		verb = group + " " + verb
	}
	switch verb {
	case "pull", "image pull":
		return c.pull(pullOptions.split(args))
	case "run", "create", "container run", "container create":
		return c.run(runOptions.split(args))
	case "compose":
		return c.compose(args)
	case "build", "bake", "image build", "builder build", "buildx build", "buildx b", "buildx bake":
		return c.unsized(args, "build", buildNote)
	case "model pull":
		return c.unsized(args, "model", "the sizes of Docker's models are not looked up")
	}
	return nil
}

const buildNote = "a build fetches its base images and whatever its steps download"

func cutVerb(words []command.Word) (verb string, args []command.Word) {
	if len(words) == 0 {
		return "", nil
	}
	return words[0].Text, words[1:]
}

func (c client) pull(options command.Parsed) []forecast.Download {
	if options.Has("-h", "--help") {
		return nil
	}
	when, _ := options.Value("--policy")
	var downloads []forecast.Download
	for _, image := range options.Operands {
		downloads = append(downloads, c.image(image, options, parsePolicy(when.Text, always))...)
	}
	if options.Has("-a", "--all-tags", "--all-platforms") {
		for i := range downloads {
			downloads[i].Size, downloads[i].Note = nil, "it fetches every tag or platform"
			downloads[i].Cheaper = "pull one tag for one platform"
		}
	}
	return downloads
}

func (c client) run(options command.Parsed) []forecast.Download {
	if len(options.Operands) == 0 || options.Has("--help", "--rootfs") {
		return nil
	}
	when, _ := options.Value("--pull")
	return c.image(options.Operands[0], options, parsePolicy(when.Text, ifMissing))
}

// image returns the download of one image, if it may come from a registry.
func (c client) image(image command.Word, options command.Parsed, when policy) []forecast.Download {
	if c.program == "podman" {
		image.Text = strings.TrimPrefix(image.Text, "docker://")
		transport, _, ok := strings.Cut(image.Text, ":")
		if ok && slices.Contains([]string{"containers-storage", "dir", "docker-archive", "docker-daemon", "oci", "oci-archive"}, transport) {
			return nil
		}
	}
	if when == never || isImageID(image.Text) {
		return nil
	}
	p := pull{image: image, platform: platformOption(options), when: when}
	size := func(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
		if p.platform.Text == "" && c.program == "docker" {
			p.platform = c.variable(s, "DOCKER_DEFAULT_PLATFORM")
		}
		return p.size(ctx, s, c.engine(s))
	}
	return []forecast.Download{{Ecosystem: forecast.OCI, Kind: c.program, Target: show(image), Size: size}}
}

// platformOption returns --platform, or the same from podman's three options.
func platformOption(options command.Parsed) command.Word {
	platform, _ := options.Value("--platform")
	arch, ok := options.Value("--arch")
	if !ok {
		return platform
	}
	system, _ := options.Value("--os")
	variant, _ := options.Value("--variant")
	return command.Word{
		Text:    path.Join(cmp.Or(system.Text, "linux"), arch.Text, variant.Text),
		Unknown: !isKnown(system) || !isKnown(arch) || !isKnown(variant),
	}
}

func (c client) unsized(args []command.Word, target, note string) []forecast.Download {
	if slices.ContainsFunc(args, func(w command.Word) bool {
		return slices.Contains([]string{"-h", "--help", "--print", "--dry-run"}, w.Text)
	}) {
		return nil
	}
	return []forecast.Download{{Ecosystem: forecast.OCI, Kind: c.program, Target: target, Note: note}}
}

// variable returns a variable as the client will see it.
func (c client) variable(s *lookup.Session, name string) command.Word {
	if w, ok := c.invocation.Env[name]; ok || s.Remote() {
		return w
	}
	return command.Word{Text: s.Getenv(name)}
}

// isKnown reports whether a word may be sent and shown.
func isKnown(w command.Word) bool { return !w.Unknown && !w.Inherited }

// isImageID reports whether s can only name an image that is already here.
func isImageID(s string) bool {
	return registry.IsDigest(s) || len(s) == 64 && registry.IsDigest("sha256:"+s)
}

// show returns an image's name without a password that was put before it by
// mistake, or a long digest after it.
func show(image command.Word) string {
	name, _, _ := strings.Cut(image.String(), "@sha")
	return name[strings.LastIndex(name, "@")+1:]
}
