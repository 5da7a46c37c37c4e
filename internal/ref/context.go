package ref

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"satchel/internal/ref/show"
	"satchel/internal/tool"
)

const (
	// maxReferences bounds the work that one message can ask for.
	maxReferences = 64
	// leastShare is the room below which an expansion is not worth starting.
	leastShare = 300

	// In Hermes's layout these start an attachment and a warning.
	pin, bullet = "📌 ", "- "
)

// Context returns the text to put after message and a blank line, or "" if there
// is nothing to add. It has each distinct reference once, in Hermes's layout:
// errors under one heading, then expansions under another.
//
// A message that already has such sections is searched only above them, and the
// references that they answer are skipped.
//
// The text is at most limit UTF-16 code units long. Short expansions stay whole
// and long ones share the rest equally; the text says what it leaves out.
func Context(message string, now time.Time, limit int) string {
	pending := unanswered(message)
	answers := make([]answer, min(len(pending), maxReferences))
	for i := range answers {
		answers[i] = answerTo(pending[i], now)
	}
	for n := len(answers); n >= 0; n-- {
		if text, fits := layOut(answers[:n], pending[n:], limit); fits {
			return text
		}
	}
	return ""
}

// unanswered returns the distinct references that no host has expanded yet.
func unanswered(message string) []Reference {
	written, appended := splitMessage(message)
	found := Find(written)
	if found == nil {
		return nil
	}
	answered := answeredIn(appended)
	done := map[[2]string]bool{}
	for _, r := range found {
		if len(answered) > 0 && (answered[r.Raw] || answered[r.label()]) {
			done[[2]string{r.Prefix, r.Value}] = true
		}
	}
	return slices.DeleteFunc(found, func(r Reference) bool {
		key := [2]string{r.Prefix, r.Value}
		repeated := done[key]
		done[key] = true
		return repeated
	})
}

// splitMessage parts what the user wrote from the sections that a host appended.
func splitMessage(message string) (written, appended string) {
	end := 0
	for line := range strings.Lines(message) {
		if heading := strings.TrimRight(line, "\r\n"); heading == show.AttachedHeading || heading == show.WarningsHeading {
			break
		}
		end += len(line)
	}
	return message[:end], message[end:]
}

// answeredIn returns the references that head a line of the appended sections:
// "📌 RAW (12 tokens)" or "- RAW: the error".
func answeredIn(appended string) map[string]bool {
	answered := map[string]bool{}
	for line := range strings.Lines(appended) {
		if rest, ok := strings.CutPrefix(line, pin); ok {
			answered[referenceAt(rest).Raw] = true
		} else if rest, ok := strings.CutPrefix(line, bullet+"@"); ok {
			// An unquoted value runs on into the colon, and a quoted one may hold its own.
			unquoted, _, _ := strings.Cut(rest, ": ")
			answered["@"+unquoted], answered[referenceAt("@"+rest).Raw] = true, true
		}
	}
	return answered
}

// label is Raw, less the middle of a long value, which the message already has.
func (r Reference) label() string {
	const head, tail = 48, 24
	value := []rune(r.Raw[len(r.Prefix)+len("@:"):])
	if len(value) > head+tail {
		value = slices.Concat(value[:head], []rune("…"), value[len(value)-tail:])
	}
	return "@" + r.Prefix + ":" + show.Escape(string(value))
}

// An answer is a reference's expansion, or the reason why it has none.
type answer struct {
	label, tool string
	text        string
	failed      bool
}

func answerTo(r Reference, now time.Time) answer {
	kind, _ := Lookup(r.Prefix)
	text, err := kind.Expand(r.Value, now)
	if err != nil {
		refusal := tool.AsRefusal(err)
		text = refusal.Problem + "; " + refusal.Fix
	}
	return answer{label: r.label(), tool: kind.tool, text: text, failed: err != nil}
}

// layOut writes the sections, unless they cannot be made to fit in limit.
func layOut(answers []answer, omitted []Reference, limit int) (string, bool) {
	var warnings []string
	var expansions []answer
	for _, a := range answers {
		if a.failed {
			warnings = append(warnings, bullet+a.label+": "+a.text)
		} else {
			expansions = append(expansions, a)
		}
	}
	if len(omitted) > 0 {
		warnings = append(warnings, bullet+describeOmitted(omitted))
	}
	blocks := make([]string, len(expansions))
	needs := make([]int, len(expansions))
	for i, a := range expansions {
		blocks[i], needs[i] = pin+a.label+"\n", units(a.text)
	}
	frame := units(joinSections(warnings, blocks))
	if frame > limit {
		return "", false
	}
	share := fairShare(needs, limit-frame)
	for i, a := range expansions {
		switch {
		case needs[i] <= share:
			blocks[i] += a.text
		case share >= leastShare:
			blocks[i] += a.shortened(share)
		default:
			return "", false
		}
	}
	return joinSections(warnings, blocks), true
}

func joinSections(warnings, blocks []string) string {
	var sections []string
	if len(warnings) > 0 {
		sections = append(sections, show.WarningsHeading+"\n"+strings.Join(warnings, "\n"))
	}
	if len(blocks) > 0 {
		sections = append(append(sections, show.AttachedHeading), blocks...)
	}
	return strings.Join(sections, "\n\n")
}

func describeOmitted(omitted []Reference) string {
	var tools []string
	for _, k := range Kinds() {
		if slices.ContainsFunc(omitted, func(r Reference) bool { return r.Prefix == k.Prefix }) {
			tools = append(tools, k.tool)
		}
	}
	return fmt.Sprintf("no room for the last %s; call %s instead", show.Count(len(omitted), "reference"), show.List(tools))
}

// fairShare returns the largest size to which the needs can be capped and still
// fit in room together.
func fairShare(needs []int, room int) int {
	share := 0
	for i, need := range slices.Sorted(slices.Values(needs)) {
		if share = room / (len(needs) - i); need > share {
			break
		}
		room -= need
	}
	return share
}

// shortened cuts the expansion to room. It spares the final notes if they are
// short, since they may say that the content is damaged.
func (a answer) shortened(room int) string {
	body, notes := a.text, ""
	if i := strings.LastIndex(body, "\n"+show.NotesHeading+"\n"); i >= 0 && units(body[i:]) <= room/2 {
		body, notes = body[:i], body[i:]
	}
	notice := func(left int) string {
		return fmt.Sprintf("\nCut to fit: %s; the %s tool gives the rest", show.Count(left, "more character"), a.tool)
	}
	kept := cutUnits(body, room-units(notes)-units(notice(units(body))))
	// Half a line can mislead, so one is left only when it is most of what fits.
	if i := strings.LastIndexByte(kept, '\n'); i >= len(kept)/2 {
		kept = kept[:i]
	}
	return kept + notice(units(body[len(kept):])) + notes
}

// units measures text as JavaScript does. Hosts that count code points get less.
func units(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

func cutUnits(text string, limit int) string {
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return text[:i]
		}
	}
	return text
}
