package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// A revision is a planned change to one file.
type revision struct {
	*file
	after content
	// backUp is false where the backup already holds all that is the user's.
	backUp bool
	// restores is set when after is the file as it was before satchel came.
	restores bool
	steps    []step

	target publish.Target
	draft  *publish.Draft
}

// A step is what happens to one entry.
type step struct {
	will, did string
	what      string
}

// change makes the host's files say want, and describes what that took. Every
// file is parsed and drafted before the first one is replaced.
func (h *host) change(want State, dryRun bool) (lines []string, err error) {
	var revisions []*revision
	for _, f := range h.files {
		r, err := plan(f, h.state, want)
		if err != nil {
			return nil, f.refuse(err)
		}
		if r != nil {
			revisions = append(revisions, r)
		}
	}
	if dryRun {
		for _, r := range revisions {
			lines = append(lines, r.describe(true)...)
		}
		return lines, nil
	}
	for _, r := range revisions {
		defer r.discard()
		if err := r.prepare(); err != nil {
			return nil, r.refuseWrite(err)
		}
	}
	for _, r := range revisions {
		if err := r.commit(); err != nil {
			return lines, r.refuseWrite(err)
		}
		lines = append(lines, r.describe(false)...)
	}
	return lines, nil
}

// plan returns nil if the file says want already.
func plan(f *file, now, want State) (*revision, error) {
	after, err := f.edit(f.content, want)
	if err != nil || bytes.Equal(after.text, f.text) {
		return nil, err
	}
	r := &revision{file: f, after: after, backUp: f.exists}
	if original, ok := f.original(now); ok {
		if r.after, err = f.edit(original, want); err != nil {
			return nil, err
		}
		r.backUp, r.restores = false, bytes.Equal(r.after.text, original.text)
	}
	for _, e := range f.entries {
		had, _ := e.read(f.text)
		switch text, _ := e.write(f.text, want); {
		case bytes.Equal(text, f.text):
		case !had.Installed:
			r.steps = append(r.steps, step{"add", "Added", fmt.Sprintf("the %s `%s` to", e.noun(), e.command(want))})
		case !e.share(want).Installed:
			r.steps = append(r.steps, step{"remove", "Removed", fmt.Sprintf("the %s `%s` from", e.noun(), e.command(had))})
		default:
			r.steps = append(r.steps, step{"change", "Changed", fmt.Sprintf("the %s to `%s` in", e.noun(), e.command(want))})
		}
	}
	return r, nil
}

func (r *revision) describe(dryRun bool) (lines []string) {
	say := func(s step, path string) {
		if dryRun {
			s.did = "Would " + s.will
		}
		lines = append(lines, fmt.Sprintf("%s %s %s.", s.did, s.what, path))
	}
	if r.backUp {
		say(step{"save", "Saved", "a backup as"}, r.path+backupSuffix)
	}
	for _, s := range r.steps {
		say(s, r.path)
	}
	if !r.after.exists {
		say(step{"delete", "Deleted", "the now empty"}, r.path)
	}
	return lines
}

// prepare does all that can fail for want of room or permission.
func (r *revision) prepare() (err error) {
	if err := os.MkdirAll(filepath.Dir(r.path), 0o700); err != nil {
		return err
	}
	if r.target, err = publish.Resolve(r.path); err != nil {
		return err
	}
	if r.draft, err = r.target.Begin(publish.Options{Mode: 0o600, Replace: true}); err != nil {
		return err
	}
	if _, err := r.draft.Write(r.after.bytes()); err != nil {
		return err
	}
	if _, err := r.draft.ReadBack(); err != nil || !r.backUp {
		return err
	}
	// An old backup goes first, or the new one would take over its mode or follow its link.
	if err := r.removeBackup(); err != nil {
		return err
	}
	return publish.WriteFile(r.path+backupSuffix, r.bytes(), 0o600)
}

func (r *revision) commit() error {
	// Claude Code rewrites .claude.json all the time that it runs.
	if current, err := readContent(r.path); err != nil || !bytes.Equal(current.text, r.text) {
		return errors.New("another program changed it just now")
	}
	if !r.after.exists {
		return os.Remove(r.target.Path)
	}
	if _, err := r.draft.Publish(); err != nil || !r.restores {
		return err
	}
	return r.removeBackup()
}

func (r *revision) removeBackup() error {
	if err := os.Remove(r.path + backupSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (r *revision) discard() {
	if r.draft != nil {
		r.draft.Discard()
	}
}

func (r *revision) refuseWrite(err error) error {
	return tool.Problemf("cannot write %s: %v", r.path, cause(err)).
		Fixf("see that the file and its folder are writable, and run this again")
}
