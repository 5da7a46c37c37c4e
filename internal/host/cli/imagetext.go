package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"satchel/internal/cmdline"
	"satchel/internal/imaging"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// An imagePrinter shows an image tool's results to a person.
type imagePrinter struct {
	tool      *tool.Tool
	out, errs io.Writer
}

func newImagePrinter(cmd *cobra.Command, t *tool.Tool) imagePrinter {
	return imagePrinter{t, cmd.OutOrStdout(), cmd.ErrOrStderr()}
}

func (p imagePrinter) print(result tool.Result, isBatch bool) error {
	if !isBatch || result.Refused {
		return p.one(result.JSON)
	}
	var batch imaging.BatchResult
	if err := json.Unmarshal(result.JSON, &batch); err != nil {
		return err
	}
	for _, one := range batch.Results {
		if err := p.one(one); err != nil {
			return err
		}
	}
	fmt.Fprintf(p.errs, "%d done, %d refused\n", batch.Succeeded, batch.Failed)
	return nil
}

func (p imagePrinter) one(result json.RawMessage) error {
	var refused struct {
		tool.Refusal
		Input string `json:"input"`
	}
	if err := json.Unmarshal(result, &refused); err != nil {
		return err
	}
	if refused.Problem != "" {
		if !strings.Contains(refused.Problem, refused.Input) {
			refused.Problem = nearby(refused.Input) + ": " + refused.Problem
		}
		printRefusal(p.errs, &tool.Refusal{Problem: refused.Problem, Fix: p.inFlags(refused.Fix)})
		return nil
	}
	if p.tool.Destructive {
		return show(result, p.written)
	}
	return show(result, p.info)
}

func show[R any](text json.RawMessage, how func(R)) error {
	var result R
	if err := json.Unmarshal(text, &result); err != nil {
		return err
	}
	how(result)
	return nil
}

func (p imagePrinter) written(r imaging.Result) {
	if r.Written {
		fmt.Fprintf(p.out, "%s (%s) -> %s (%s)\n", nearby(r.Input), snapshot(r.Before), nearby(*r.Output), snapshot(r.After))
	} else {
		fmt.Fprintf(p.out, "%s (%s): unchanged\n", nearby(r.Input), snapshot(r.Before))
	}
	p.notes(r.Notes)
}

func snapshot(s imaging.Snapshot) string {
	return fmt.Sprintf("%dx%d %s, %v", s.Dimensions[0], s.Dimensions[1], s.Format, units.Bytes(s.Bytes))
}

func (p imagePrinter) info(info imaging.Info) {
	fmt.Fprintf(p.out, "%s: %dx%d %s, %s, %v\n", nearby(info.Path), info.Width, info.Height, info.Format, info.Mode, units.Bytes(info.Bytes))
	row := func(when bool, label, format string, args ...any) {
		if when {
			fmt.Fprintf(p.out, "  %-12s %s\n", label, cmdline.Printable(fmt.Sprintf(format, args...)))
		}
	}
	row(info.Width != info.StoredWidth, "stored as", "%dx%d", info.StoredWidth, info.StoredHeight)
	row(info.Animated, "frames", "%d%s", info.Frames, playback(info.Timing))
	row(info.HasAlpha, "transparency", "yes")
	if info.DPI != nil {
		row(true, "resolution", "%gx%g dpi", info.DPI[0], info.DPI[1])
	}
	row(info.ICCPresent, "profile", "ICC, %v", units.Bytes(info.ICCBytes))
	if exif := info.EXIF.EXIFSummary; exif != nil {
		row(exif.Make != nil || exif.Model != nil, "camera", "%s", strings.TrimSpace(valueOf(exif.Make)+" "+valueOf(exif.Model)))
		row(exif.DateTime != nil, "date", "%s", valueOf(exif.DateTime))
		row(valueOf(exif.Orientation) > 1, "orientation", "%d", valueOf(exif.Orientation))
	}
	row(info.EXIF.Error != "", "EXIF", "unreadable: %s", info.EXIF.Error)
	row(info.LocationPresent, "location", "GPS data is present")
	row(!info.DecodeOK, "pixels", "cannot be decoded: %s", info.DecodeError)
	p.notes(info.Notes)
}

func playback(timing *imaging.Timing) string {
	switch {
	case timing == nil || timing.Plays == nil:
		return ""
	case *timing.Plays == 0:
		return ", looping for ever"
	default:
		return ", played " + units.Count(*timing.Plays, "time")
	}
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (p imagePrinter) notes(notes tool.Notes) {
	for _, note := range notes.Notes {
		fmt.Fprintf(p.out, "  - %s\n", cmdline.Printable(p.inFlags(note)))
	}
}

// inFlags rewrites advice for a model as advice for the shell: allow_upscale=true
// becomes --allow-upscale, and image_crop becomes the command.
func (p imagePrinter) inFlags(advice string) string {
	advice = strings.ReplaceAll(advice, "have the user raise", "raise")
	return regexp.MustCompile(`(^|[ (])([a-z]+(_[a-z]+)+|[a-z]+=)(=?true\b)?`).ReplaceAllStringFunc(advice, func(match string) string {
		word := strings.TrimLeft(match, " (")
		lead, name := match[:len(match)-len(word)], strings.TrimSuffix(word, "=true")
		if verb, ok := strings.CutPrefix(name, "image_"); ok && imageExamples[verb] != "" {
			return lead + "satchel image " + verb
		}
		if _, known := p.tool.Params.Find(strings.TrimSuffix(name, "=")); known || strings.HasSuffix(name, "=") {
			return lead + "--" + flagName(name)
		}
		return match
	})
}

// nearby shortens a path inside the working directory.
func nearby(path string) string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return cmdline.Printable(path)
}
