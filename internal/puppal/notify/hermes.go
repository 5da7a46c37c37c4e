package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// hermesLimit allows for Python's start on a small, busy machine.
const hermesLimit = 2 * time.Minute

// Hermes sends m with `hermes send`, as the given profile, to a target such as
// "telegram" or "telegram:CHAT". The program gets this process's environment.
func Hermes(ctx context.Context, program, profile, target string, m Message) error {
	if !regexp.MustCompile(`^[a-zA-Z0-9][\w-]*$`).MatchString(profile) {
		return fmt.Errorf("%q is not the name of a Hermes profile; `hermes profile list` shows them", profile)
	}
	if target = oneLine(target); target == "" {
		return errors.New("no Hermes target was given; `hermes send --list` shows them")
	}
	m = m.tidy()
	text := lines(Plain(m.Title), Plain(m.Body), withoutAttachments(m.Link))
	if len(m.Photo) > 0 {
		file, err := os.CreateTemp("", "puppal-photo-*.jpg")
		if err != nil {
			return err
		}
		defer os.Remove(file.Name())
		_, err = file.Write(m.Photo)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		text = lines("MEDIA:"+file.Name(), text)
	}
	ctx, cancel := context.WithTimeout(ctx, hermesLimit)
	defer cancel()
	// The text goes in on standard input, where it is no argument and no other user sees it.
	cmd := exec.CommandContext(ctx, program, "-p", profile, "send", "--to="+target, "--json", "--file=-")
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(text), &stdout, &stderr, time.Second
	cmd.Env = append(os.Environ(), "PYTHONIOENCODING=utf-8")
	err := cmd.Run()
	switch {
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("hermes send did not finish: %w", ctx.Err())
	case cmd.ProcessState == nil:
		return fmt.Errorf("cannot run Hermes: %w; install Hermes Agent, or give the path of its program", err)
	}
	var answer struct{ Error string }
	_ = json.Unmarshal(stdout.Bytes(), &answer)
	return fmt.Errorf("hermes send failed: %s", conceal(cmp.Or(answer.Error, lastLine(stderr.String()), err.Error()), ""))
}

// Plain keeps people's words from acting as markup, or as an attachment, in a message that Hermes sends.
func Plain(text string) string { return withoutAttachments(inert(text)) }

// withoutAttachments spoils every "MEDIA:", after which Hermes would read a
// file's path. It ignores case as Python does, to which ı and İ are an i.
func withoutAttachments(text string) string {
	return regexp.MustCompile(`(?i)(med.a):`).ReplaceAllString(text, "$1：")
}

// lastLine is where Python says what went wrong.
func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
