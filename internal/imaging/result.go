package imaging

import (
	"fmt"
	"strings"

	"satchel/internal/imaging/codec"
	"satchel/internal/publish"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// Result is the result of every writing tool. When there was nothing to do,
// Output is null, Written is false and the embedded parts are absent.
type Result struct {
	Input   string   `json:"input"`
	Output  *string  `json:"output"`
	Written bool     `json:"written"`
	Before  Snapshot `json:"before"`
	*Outcome
	*Turned    // image_rotate
	*Timing    // image_convert
	*Optimized // image_optimize
	tool.Notes
}

// A Snapshot describes a file by its first frame.
type Snapshot struct {
	Dimensions [2]int `json:"dimensions"`
	Format     string `json:"format"`
	Mode       string `json:"mode"`
	Bytes      int    `json:"bytes"`
}

// An Outcome describes a write, from the bytes that were read back.
type Outcome struct {
	After         Snapshot `json:"after"`
	Replaced      bool     `json:"replaced"`
	FramesWritten int      `json:"frames_written"`
	FramesDropped int      `json:"frames_dropped"`
}

// Turned says what image_rotate did about the orientation tag.
type Turned struct {
	OrientationApplied    bool `json:"orientation_applied"`
	OrientationTagCleared bool `json:"orientation_tag_cleared"`
}

// Optimized says what image_optimize did besides coding the picture again.
type Optimized struct {
	Resized  bool `json:"resized"`
	Stripped bool `json:"stripped"`
}

func (j *job) snapshot(s *source) Snapshot {
	first := s.Frames[0]
	size := shownSize(first)
	if j.storedPixels {
		size = first.Size
	}
	return Snapshot{Dimensions: [2]int{size.X, size.Y}, Format: s.codec.Name, Mode: first.Layout.Mode(), Bytes: len(s.data)}
}

func (j *job) nothingWritten(reason unchanged) *Result {
	result := &Result{Input: j.source.path, Before: j.snapshot(j.source)}
	result.Add(string(reason))
	return result
}

// report completes the result for a published file.
func (j *job) report(file *draft, target publish.Target, replaced bool) {
	r, written := j.result, file.written
	r.Output, r.Written, r.Before = &target.Path, true, j.snapshot(j.source)
	r.Outcome = &Outcome{
		After: j.snapshot(written), Replaced: replaced,
		FramesWritten: len(written.Frames), FramesDropped: len(j.source.Frames) - len(written.Frames),
	}
	if r.Timing != nil {
		r.Timing = timingOf(written)
	}
	if r.Optimized != nil {
		r.Resized = r.After.Dimensions != r.Before.Dimensions
	}
	if j.target != j.source.codec && r.Timing == nil {
		r.Notef("written as %s, because this %s cannot be written in its own format", j.target.Name, j.source.codec.Name)
	}
	r.Add(file.plan.Notes.Notes...)
	j.reportRemoval(written)
	if r.Optimized != nil || r.Timing != nil && r.After.Bytes > r.Before.Bytes {
		r.Add(sizeOutcome(r.Before.Bytes, r.After.Bytes))
	}
	switch {
	case replaced && target.Path == r.Input:
		r.Notef("replaced the input, %s", target.Path)
	case replaced:
		r.Notef("replaced %s", target.Path)
	}
}

func (j *job) reportRemoval(written *source) {
	switch blocks := blocksOf(j.source.Meta); {
	case j.stripMetadata && len(blocks) > 0:
		j.notef("metadata stripped (%s); reading the file again proved it", strings.Join(blocks, ", "))
	case j.stripMetadata:
		j.notef("the input held no metadata to strip")
	case j.stripLocation:
		if located, _ := j.source.hasLocation(); located {
			j.notef("location removed; reading the file again proved it")
		} else {
			j.notef("the input held no location to remove")
		}
	case j.result.Optimized != nil && len(blocksOf(written.Meta)) > 0:
		j.notef("metadata was kept (%s); strip_metadata=true removes it", strings.Join(blocksOf(written.Meta), ", "))
	}
}

func sizeOutcome(before, after int) string {
	percent := 100 * float64(max(before-after, after-before)) / float64(before)
	switch {
	case after < before:
		return fmt.Sprintf("saved %s (%.1f%%)", units.Count(before-after, "byte"), percent)
	case after > before:
		return fmt.Sprintf("the output is larger than the input by %s (%.1f%%)", units.Count(after-before, "byte"), percent)
	default:
		return "nothing saved: the output is the same size as the input"
	}
}

// noSmaller says that a draft saves nothing.
func (j *job) noSmaller(file *draft) string {
	return fmt.Sprintf("coding it again gave %d bytes, no fewer than the input's %d", len(file.written.data), len(j.source.data))
}

// frameName names a frame for a message.
func (j *job) frameName(index int) string {
	if j.source.codec.Sequence == codec.Pages && len(j.source.Frames) > 1 {
		return fmt.Sprintf("page %d", index+1)
	}
	return "the picture"
}
