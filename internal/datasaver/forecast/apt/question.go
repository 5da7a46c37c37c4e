package apt

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

const noRecommends = "--no-install-recommends"

// A question is a command restated for apt-get, with nothing in it unchecked.
type question struct {
	action   string
	options  []string
	packages []command.Word // checked only when asking, which keeps recognition quick
	dir      string         // where download and source put their files

	// What the restating lost.
	certainty forecast.Certainty
	notes     []string
}

// newQuestion reports false if the action downloads nothing.
func newQuestion(in command.Invocation, args command.Parsed) (*question, bool) {
	q := &question{action: args.Operands[0].Text, packages: args.Operands[1:], dir: in.Dir, certainty: forecast.Exact}
	switch q.action {
	case "install", "download", "source", "build-dep", "dist-upgrade":
	case "reinstall":
		q.action, q.options = "install", []string{"--reinstall"}
	case "build-depends":
		q.action = "build-dep"
	case "full-upgrade":
		q.action = "dist-upgrade"
	case "upgrade", "safe-upgrade":
		q.action = "upgrade"
		if in.Program != "apt-get" {
			q.options = []string{"--with-new-pkgs"}
		}
	default:
		return nil, false
	}
	for _, option := range args.Options {
		q.addOption(option)
	}
	if _, ok := in.Env["APT_CONFIG"]; ok {
		q.doubt(forecast.Estimate, "the command's own APT_CONFIG was not applied")
	}
	if in.Program == "aptitude" {
		q.doubt(forecast.Estimate, "aptitude may choose other packages than apt-get")
	}
	return q, len(q.packages) > 0 || !q.needsPackages()
}

func (q *question) upgrades() bool { return strings.HasSuffix(q.action, "upgrade") }

func (q *question) savesInDir() bool { return q.action == "download" || q.action == "source" }

func (q *question) needsPackages() bool {
	return !q.upgrades() && !slices.Contains(q.options, "--fix-broken")
}

func (q *question) doubt(certainty forecast.Certainty, note string) {
	q.certainty = q.certainty.And(certainty)
	if !slices.Contains(q.notes, note) {
		q.notes = append(q.notes, note)
	}
}

// addOption keeps an option if it changes which files are fetched and nothing else.
func (q *question) addOption(option command.Option) {
	switch name := option.Name; name {
	case noRecommends, "--install-recommends", "--install-suggests", "--no-install-suggests",
		"--reinstall", "--only-upgrade", "--no-upgrade", "--with-new-pkgs", "--fix-broken", "--ignore-hold",
		"--only-source", "--diff-only", "--dsc-only", "--tar-only", "--arch-only", "--indep-only":
		if !isFalse(option.Value.Text) {
			q.options = append(q.options, name)
		}
	case "-f":
		q.options = append(q.options, "--fix-broken")
	case "-R", "--without-recommends":
		q.options = append(q.options, noRecommends)
	case "-t", "--target-release", "--default-release":
		q.addValued("--target-release", option.Value)
	case "-a", "--host-architecture":
		q.addValued("--host-architecture", option.Value)
	case "-P", "--build-profiles":
		q.addValued("--build-profiles", option.Value)
	case "-o", "--option":
		q.addSetting(option.Value.Text)
	case "-c", "--config-file", "-S", "--snapshot", "--solver", "--with-source":
		q.doubt(forecast.Estimate, "the command's "+name+" was not applied")
	}
}

func (q *question) addValued(name string, value command.Word) {
	if !literal(value) || !optionValue().MatchString(value.Text) {
		q.doubt(forecast.Estimate, "the command's "+name+" was not applied")
		return
	}
	q.options = append(q.options, name+"="+value.Text)
}

// addSetting restates an -o setting as the option that means the same, if any.
func (q *question) addSetting(setting string) {
	key, value, _ := strings.Cut(strings.ToLower(setting), "=")
	group, _, _ := strings.Cut(key, "::")
	switch {
	case key == "apt::install-recommends" || key == "apt::install-suggests":
		prefix := "--"
		if isFalse(value) {
			prefix = "--no-"
		}
		q.options = append(q.options, prefix+strings.TrimPrefix(key, "apt::"))
	case group == "dpkg" || group == "acquire" || group == "debug" || group == "quiet":
		// These say how to fetch and unpack, not what.
	default:
		q.doubt(forecast.Estimate, "the command's -o was not applied")
	}
}

func isFalse(value string) bool {
	return slices.Contains([]string{"0", "no", "false", "off", "without", "disable"}, strings.ToLower(value))
}

func literal(w command.Word) bool { return !w.Unknown && !w.Inherited }

// checkedNames returns the operands that are safe to ask about, and why any others are not.
func (q *question) checkedNames() (names, omitted []string) {
	for _, word := range q.packages {
		switch text := word.Text; {
		case !literal(word):
			omitted = append(omitted, word.String()+" is known only when the command runs")
		case strings.HasPrefix(text, ".") || strings.HasPrefix(text, "/") ||
			strings.HasSuffix(text, ".deb") || strings.HasSuffix(text, ".dsc"):
			omitted = append(omitted, text+" is local, but what it depends on may be downloaded")
		case !packageName().MatchString(text):
			omitted = append(omitted, "a pattern that is no package name was not sized")
		default:
			names = append(names, text)
		}
	}
	return names, omitted
}

var (
	// packageName is NAME[:ARCH][=VERSION|/RELEASE], or a glob or task, as in apt-get(8).
	packageName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9+.*-]*\^?(:[a-z0-9-]+)?([=/][a-zA-Z0-9][a-zA-Z0-9.+:~*-]*)?$`)
	})
	optionValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.,-]*$`)
	})
)
