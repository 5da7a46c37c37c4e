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
	text := withoutDirectives(lines(m.Title, m.Body, m.Link))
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
	if _, ran := errors.AsType[*exec.ExitError](err); err == nil {
		return nil
	} else if !ran || ctx.Err() != nil {
		return fmt.Errorf("running Hermes: %w", cmp.Or(ctx.Err(), err))
	}
	var answer struct{ Error string }
	_ = json.Unmarshal(stdout.Bytes(), &answer)
	return fmt.Errorf("hermes send failed: %s", cut(oneLine(conceal(cmp.Or(answer.Error, stderr.String(), err.Error()), "")), maxReason))
}

func withoutDirectives(text string) string {
	return regexp.MustCompile(`(?i)(media)(:)|(\[)(\[)`).ReplaceAllString(text, "$1$3\u2060$2$4")
}
