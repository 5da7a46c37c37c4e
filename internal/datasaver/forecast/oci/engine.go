package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"satchel/internal/datasaver/forecast/oci/registry"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/safehttp"
)

// maxImages is how many of the newest local images are searched for layers. Their
// IDs must fit on a Windows command line.
const maxImages = 400

// An engine is the store of images that a client pulls into. It is safe for concurrent use.
type engine struct {
	session *lookup.Session
	program string
	id      string   // prefixes the IDs of the files that this engine keeps
	env     []string // the user's own choice of engine
	// hidden is why the engine is not asked what it has, if it is not.
	hidden error

	once      sync.Once
	stacks    [][]string
	stacksErr error
}

// engineSettings returns the options and variables that point a client at an
// engine or store. The first variable holds the engine's address.
func engineSettings(program string) (options, variables []string) {
	switch program {
	case "podman":
		return []string{"--url", "-c", "--connection", "-r", "--remote", "--root", "--imagestore"},
			[]string{"CONTAINER_HOST", "CONTAINER_CONNECTION", "CONTAINERS_STORAGE_CONF", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"}
	case "nerdctl":
		return []string{"-a", "--address", "-H", "--host", "-n", "--namespace"},
			[]string{"CONTAINERD_ADDRESS", "CONTAINERD_NAMESPACE", "XDG_RUNTIME_DIR"}
	default:
		return []string{"-H", "--host", "-c", "--context", "--config"},
			[]string{"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG"}
	}
}

// engine returns the engine that the command will use. Only the user's own is
// ever asked: an address that the command gives is not to be contacted for it.
func (c client) engine(s *lookup.Session) *engine {
	e := &engine{session: s, program: c.program, id: c.program + ":"}
	if s.Remote() {
		e.hidden = errors.New("the engine is on another machine")
		return e
	}
	options, variables := engineSettings(c.program)
	chosen := c.globals.Has(options...)
	for _, name := range variables {
		own := s.Getenv(name)
		if own != "" {
			e.env = append(e.env, name+"="+own)
		}
		chosen = chosen || c.variable(s, name).Text != own
	}
	address, ok := c.globals.Value("-H", "--host", "--url")
	if !ok {
		address = c.variable(s, variables[0])
	}
	switch host := remoteHost(address.Text); {
	case host != "" && isKnown(address):
		e.id += host + ":"
		e.hidden = fmt.Errorf("the engine on %s downloads it", host)
	case chosen:
		e.id += "other:"
		e.hidden = errors.New("the command chooses its own engine")
	}
	return e
}

// remoteHost returns the machine in an engine's address, or "" if it is this one.
func remoteHost(address string) string {
	if !strings.Contains(address, "://") {
		address = "tcp://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "tcp" && u.Scheme != "ssh" || safehttp.IsLoopback(u.Hostname()) {
		return ""
	}
	return u.Hostname()
}

func (e *engine) ask(ctx context.Context, args ...string) (string, error) {
	if e.hidden != nil {
		return "", e.hidden
	}
	out, err := e.session.Ask(ctx, e.program, e.env, args...)
	if err != nil {
		return "", fmt.Errorf("%s did not say which images it has", e.program)
	}
	return string(out), nil
}

// has reports whether an image is here, and for the platform if one is given.
func (e *engine) has(ctx context.Context, image, platform string) bool {
	if _, err := parseReference(image); err != nil {
		return false
	}
	out, err := e.ask(ctx, "image", "inspect", "--format", "{{.Os}}/{{.Architecture}}", image)
	if err != nil {
		return false
	}
	have, want := registry.ParsePlatform(strings.TrimSpace(out)), registry.ParsePlatform(platform)
	return platform == "" || have.OS == want.OS && have.Architecture == want.Architecture
}

// layerStacks returns the unpacked digests of each local image's layers, lowest first.
func (e *engine) layerStacks(ctx context.Context) ([][]string, error) {
	e.once.Do(func() { e.stacks, e.stacksErr = e.askLayerStacks(ctx) })
	return e.stacks, e.stacksErr
}

func (e *engine) askLayerStacks(ctx context.Context) ([][]string, error) {
	out, err := e.ask(ctx, "image", "ls", "--quiet", "--no-trunc")
	if err != nil {
		return nil, err
	}
	// An image is listed once for each of its tags.
	ids := slices.Compact(slices.DeleteFunc(strings.Fields(out), func(id string) bool { return !isImageID(id) }))
	if len(ids) == 0 {
		return nil, nil
	}
	out, err = e.ask(ctx, append([]string{"image", "inspect", "--format", "{{json .RootFS.Layers}}"}, ids[:min(len(ids), maxImages)]...)...)
	if err != nil {
		return nil, err
	}
	var stacks [][]string
	for line := range strings.Lines(out) {
		var stack []string
		if json.Unmarshal([]byte(line), &stack) == nil {
			stacks = append(stacks, stack)
		}
	}
	return stacks, nil
}
