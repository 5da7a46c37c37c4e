// Package url forecasts curl, wget and aria2c by asking each server how long
// its file is. Only the address is sent, never a header, credential or body
// from the command.
package url

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises curl, wget and aria2c.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

const (
	// maxTransfers bounds the requests that one invocation can cause.
	maxTransfers = 500
	// maxFiles bounds the lists and configuration files read, which may name each other.
	maxFiles = 16
	// maxNamed is how many addresses a target spells out.
	maxNamed = 3
)

func recognize(inv command.Invocation) []forecast.Download {
	var read func(*plan)
	switch inv.Program {
	case "curl":
		read = readCurl
	case "wget", "wget2":
		read = readWget
	case "aria2c":
		read = readAria2
	default:
		return nil
	}
	outline := &plan{inv: inv}
	read(outline)
	if len(outline.transfers)+len(outline.gaps) == 0 {
		return nil
	}
	return []forecast.Download{{
		Ecosystem: forecast.URL, Kind: "url", Target: outline.target(),
		Size: func(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
			whole := &plan{inv: inv, session: s}
			read(whole)
			return whole.size(ctx), nil
		},
	}}
}

// A plan is what an invocation would fetch. It is made twice: without a
// session, from the words alone, and then with the files that they name.
type plan struct {
	inv     command.Invocation
	session *lookup.Session

	transfers []transfer
	gaps      []string // why there may be more than the transfers
	sources   []string // the addresses and lists, as they may be shown
	filesRead int
}

// add records a transfer, unless it is of a local file.
func (p *plan) add(t transfer) {
	switch {
	case t.scheme() == "file":
	case len(p.transfers) < maxTransfers:
		p.transfers = append(p.transfers, t)
	default:
		p.gap(fmt.Sprintf("only the first %d addresses were looked up", maxTransfers))
	}
}

// room is how many transfers are worth offering to add: those that fit, and one to show that there are more.
func (p *plan) room() int { return maxTransfers - len(p.transfers) + 1 }

func (p *plan) gap(reason string) {
	if !slices.Contains(p.gaps, reason) {
		p.gaps = append(p.gaps, reason)
	}
}

// mention adds an address to the target.
func (p *plan) mention(address command.Word) {
	p.sources = append(p.sources, lookup.Redact(address.String()))
}

func (p *plan) target() string {
	if more := len(p.sources) - maxNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(p.sources[:maxNamed], " "), more)
	}
	return strings.Join(p.sources, " ")
}

// text returns the contents of a list or configuration file, of which "-" is
// standard input. One that cannot be read is a gap.
func (p *plan) text(name command.Word) string {
	shown := lookup.Redact(name.String())
	if name.Text == "-" {
		shown = "standard input"
	}
	text, err := p.read(name)
	if err != nil {
		p.sources = append(p.sources, "the addresses in "+shown)
		p.gap(fmt.Sprintf("%s was not read: %v", shown, err))
	}
	return strings.TrimPrefix(text, "\ufeff")
}

func (p *plan) read(name command.Word) (string, error) {
	if p.filesRead++; p.filesRead > maxFiles {
		return "", fmt.Errorf("the limit is %d files", maxFiles)
	}
	if name.Text == "-" {
		if input := p.inv.Input; input != nil && isLiteral(*input) {
			return input.Text, nil
		}
		return "", errUntilRun
	}
	path := p.path(name)
	switch {
	case strings.Contains(name.Text, "://"):
		return "", errors.New("it is itself a download")
	case path == "" || p.session == nil:
		return "", errUntilRun
	}
	data, err := p.session.ReadFile(path)
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the path, which may have come from a variable
	}
	return string(data), err
}

var errUntilRun = errors.New("it is known only once the command runs")

// path joins the parts of a file's name, or returns "" if it cannot be known.
func (p *plan) path(parts ...command.Word) string {
	var texts []string
	for _, part := range parts {
		if part.Unknown {
			return ""
		}
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	if path, ok := p.inv.Resolve(strings.Join(texts, "/")); ok {
		return path
	}
	return ""
}

// newTransfer returns what holds for all of the invocation's transfers, whatever its client.
func (p *plan) newTransfer() transfer {
	var t transfer
	if p.inv.FeedsShell {
		t.qualify(forecast.AtLeast, "it is run as a script, which may download much more")
	}
	for name, value := range p.inv.Env {
		if value.Text != "" && slices.Contains([]string{"http_proxy", "https_proxy", "all_proxy"}, strings.ToLower(name)) {
			t.unprobed = ownRoute
		}
	}
	return t
}

// keepsOutput reports whether the invocation's standard output is saved or run.
func (p *plan) keepsOutput() bool {
	return p.inv.FeedsShell || p.inv.Output != nil && isFile(*p.inv.Output)
}

// isFile reports whether an output's name is that of a file, and not of a stream.
func isFile(name command.Word) bool {
	return name.Text != "" && name.Text != "-" && !strings.HasPrefix(name.Text, "/dev/") && !strings.EqualFold(name.Text, "nul")
}

func isLiteral(w command.Word) bool { return !w.Unknown && !w.Inherited }
