package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/oci/compose"
	"satchel/internal/datasaver/lookup"
)

// parallelServices bounds the client processes that one forecast starts at a time.
const parallelServices = 6

var (
	composeOptions = command.Options{
		Valued: "-f --file -p --project-name --profile --env-file --project-directory --parallel --ansi --progress " +
			"-H --host -c --context --log-level --tlscacert --tlscert --tlskey --in-pod --pod-args --podman-path " +
			"--podman-args --podman-pull-args --podman-run-args --podman-build-args",
	}
	composeUpOptions = command.Options{
		Valued:       "--attach --no-attach --exit-code-from --policy --pull --scale -t --timeout --wait-timeout --build-arg",
		Interspersed: true,
	}
	composeRunOptions = command.Options{
		Valued: "--cap-add --cap-drop --entrypoint -e --env --env-from-file -l --label --name -p --publish --pull " +
			"-u --user -v --volume -w --workdir",
	}
)

// A composeRun is a compose command that may pull images.
type composeRun struct {
	client
	project  command.Parsed // the options before the verb
	verb     string
	options  command.Parsed // those after it
	services []command.Word
}

func (c client) compose(args []command.Word) []forecast.Download {
	run := composeRun{client: c, project: composeOptions.Split(args)}
	if c.invocation.Program == "docker-compose" {
		run.globals = run.project
	}
	if run.project.Has("-h", "--help", "--dry-run") {
		return nil
	}
	switch run.verb, args = cutVerb(run.project.Operands); run.verb {
	case "pull", "up", "create", "watch":
		run.options = composeUpOptions.Split(args)
		run.services = run.options.Operands
	case "run":
		run.options = composeRunOptions.Split(args)
		run.services = run.options.Operands[:min(1, len(run.options.Operands))]
	case "build":
		return c.unsized(args, "compose build", buildNote)
	default:
		return nil
	}
	if run.options.Has("-h", "--help", "--dry-run") || run.verb == "run" && len(run.services) == 0 {
		return nil
	}
	target := []string{"compose", run.verb}
	for _, service := range run.services {
		target = append(target, service.String())
	}
	return []forecast.Download{{Ecosystem: forecast.OCI, Kind: c.program, Target: strings.Join(target, " "), Size: run.size}}
}

func (run composeRun) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	if s.Remote() {
		return forecast.Size{}, errors.New("the compose file is on another machine")
	}
	name, _ := run.project.Value("-p", "--project-name")
	directory, _ := run.project.Value("--project-directory")
	project, err := compose.Load(s, run.invocation, compose.Options{
		Files:     run.project.Values("-f", "--file"),
		EnvFiles:  run.project.Values("--env-file"),
		Profiles:  run.project.Values("--profile"),
		Name:      name,
		Directory: directory,
	})
	if err != nil {
		return forecast.Size{}, err
	}
	withDependencies := !run.options.Has("--no-deps") && (run.verb != "pull" || run.options.Has("--include-deps"))
	services, err := project.Select(run.services, withDependencies)
	if err != nil {
		return forecast.Size{}, err
	}

	e := run.engine(s)
	sizes, errs := make([]forecast.Size, len(services)), make([]error, len(services))
	var group errgroup.Group
	group.SetLimit(parallelServices)
	for i, service := range services {
		group.Go(func() error {
			sizes[i], errs[i] = run.serviceSize(ctx, s, e, project, service)
			return nil
		})
	}
	_ = group.Wait() // errors are kept by service

	total := forecast.Size{Certainty: forecast.Exact, None: true}
	for i, service := range services {
		if errs[i] != nil {
			sizes[i] = forecast.Size{Certainty: forecast.AtLeast, Notes: []string{fmt.Sprintf("%s is not counted: %v", service.Name, errs[i])}}
		}
		add(&total, sizes[i])
	}
	for _, gap := range project.Gaps {
		add(&total, forecast.Size{Certainty: forecast.AtLeast, Notes: []string{gap}})
	}
	return total, nil
}

var errBuilt = errors.New("it is built, and " + buildNote)

func (run composeRun) serviceSize(ctx context.Context, s *lookup.Session, e *engine, project *compose.Project, service compose.Service) (forecast.Size, error) {
	p := pull{image: service.Image, platform: service.Platform, when: run.policy(service)}
	mayBuild := service.Built && run.verb != "pull" && !run.options.Has("--no-build")
	if mayBuild && (run.options.Has("--build") || service.PullPolicy == "build") {
		return forecast.Size{}, errBuilt
	}
	if p.image.String() != "" && p.when != never {
		// Compose builds a service only if its image cannot be pulled.
		size, err := p.size(ctx, s, e)
		if !mayBuild || err == nil && !size.None {
			return size, err
		}
	}
	if !mayBuild {
		return forecast.Size{None: true}, nil
	}
	separator := "-"
	if run.invocation.Program == "podman-compose" {
		separator = "_"
	}
	if !isKnown(p.image) || !e.has(ctx, cmp.Or(p.image.Text, project.Name+separator+service.Name), "") {
		return forecast.Size{}, errBuilt
	}
	return forecast.Size{Certainty: forecast.Exact, Notes: []string{service.Name + " is already built"}}, nil
}

func (run composeRun) policy(service compose.Service) policy {
	option, _ := run.options.Value("--pull", "--policy")
	if run.verb != "pull" {
		return parsePolicy(option.Text, parsePolicy(service.PullPolicy, ifMissing))
	}
	if service.Built && run.options.Has("--ignore-buildable") {
		return never
	}
	when := parsePolicy(option.Text, parsePolicy(service.PullPolicy, always))
	// The Compose Specification has "latest" pulled even when it is not missing.
	if ref, err := parseReference(service.Image.Text); when == ifMissing && err == nil && ref.digest == "" && ref.tag == "latest" {
		return always
	}
	return when
}

// add adds one service's size to the project's. Layers that images share count once.
func add(total *forecast.Size, part forecast.Size) {
	if part.None {
		return
	}
	total.None = false
	total.Certainty = total.Certainty.And(part.Certainty)
	total.Cheaper = cmp.Or(total.Cheaper, part.Cheaper)
	counted := make(map[string]bool)
	for _, file := range total.Files {
		counted[file.ID] = true
	}
	for _, file := range part.Files {
		if !counted[file.ID] {
			total.Files = append(total.Files, file)
		}
	}
	for _, note := range part.Notes {
		if !slices.Contains(total.Notes, note) {
			total.Notes = append(total.Notes, note)
		}
	}
}
