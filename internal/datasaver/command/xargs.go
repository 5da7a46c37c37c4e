package command

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func (w *walker) xargs(args []string) {
	p, words := split(Options{
		Valued: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars " +
			"--process-slot-var",
		Optional:    "-e --eof -i --replace -l --max-lines",
		Abbreviated: true,
	}, args)
	if len(words) == 0 {
		words = []string{"echo"}
	}
	var input string
	if file, ok := p.Value("-a", "--arg-file"); ok {
		input = w.readFile(file.Text)
	} else {
		input = w.readAll()
	}
	w.in = nil
	placeholder, replaces := p.Value("-I", "-i", "--replace")
	batches := w.batches(p, input)
	if len(batches) == 0 && !replaces && !p.Has("-r", "--no-run-if-empty") {
		w.program(words)
	}
	oneRun := !replaces && !p.Has("-n", "--max-args", "-L", "-l", "--max-lines")
	if len(batches) > maxRounds {
		batches = [][]string{{w.unknown("…")}}
	}
	repeats := w.repeats
	for _, batch := range batches {
		w.repeats = repeats || !oneRun && !w.countKnown(batch)
		if replaces {
			w.program(w.replaceIn(words, cmp.Or(placeholder.Text, "{}"), strings.Join(batch, " ")))
		} else {
			w.program(slices.Concat(words, batch))
		}
	}
}

// batches returns the items of each run of xargs.
func (w *walker) batches(p Parsed, input string) [][]string {
	size := maxText
	if count, ok := p.Value("-n", "--max-args", "-L", "-l", "--max-lines"); ok {
		size, _ = strconv.Atoi(count.Text)
	}
	if p.Has("-I", "-i", "--replace") {
		size = 1
	}
	var batches [][]string
	for batch := range slices.Chunk(w.xargsItems(p, input), max(1, size)) {
		batches = append(batches, slices.Concat(batch...))
	}
	return batches
}

// xargsItems returns what xargs counts in its input: words, or lines of words.
func (w *walker) xargsItems(p Parsed, input string) [][]string {
	w.spend(len(input) / 8)
	delimiter, _ := p.Value("-d", "--delimiter")
	separator := w.unescape(delimiter.Text)
	if p.Has("-0", "--null") {
		separator = "\x00"
	}
	var words []string
	switch {
	case separator != "" && w.isKnown(input):
		words = strings.FieldsFunc(input, func(r rune) bool { return string(r) == separator })
	case p.Has("-I", "-i", "--replace", "-L", "-l", "--max-lines"):
		var lines [][]string
		for line := range strings.Lines(input) {
			if words := splitQuoted(line); len(words) > 0 {
				lines = append(lines, words)
			}
		}
		return lines
	default:
		words = splitQuoted(input)
	}
	return slices.Collect(slices.Chunk(words, 1))
}

// splitQuoted splits text at white space outside quotes, as xargs and env -S do.
func splitQuoted(text string) []string {
	var e expansion
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			e.add(text[i:i+1], true)
		case c == '"' || c == '\'':
			quote, e.open = c, true
		case strings.IndexByte(defaultIFS, c) >= 0:
			e.endField()
		case c == '\\' && i+1 < len(text):
			i++
			fallthrough
		default:
			e.add(text[i:i+1], true)
		}
	}
	e.endField()
	return e.fields
}

func (w *walker) replaceIn(words []string, placeholder, item string) []string {
	replaced := make([]string, len(words))
	for i, word := range words {
		w.spend(strings.Count(word, placeholder) * (1 + len(item)/bytesPerStep))
		replaced[i] = strings.ReplaceAll(word, placeholder, item)
	}
	return replaced
}

// parallel follows GNU parallel. Only a single list after ::: is taken item by item.
func (w *walker) parallel(args []string) {
	_, args = split(Options{Valued: "-j --jobs -P -a --arg-file -n -N --delay --joblog --retries --timeout --halt --colsep"}, args)
	isSource := func(arg string) bool { return strings.HasPrefix(arg, ":::") }
	end := slices.IndexFunc(args, isSource)
	if end < 0 {
		end = len(args)
	}
	template, items := strings.Join(args[:end], " "), after(args, end+1)
	if first(args[end:], "") != ":::" || slices.ContainsFunc(items, isSource) || len(items) > maxRounds {
		items, w.repeats = []string{w.unknown("{}")}, true
	}
	w.in = nil
	if template != "" && !strings.Contains(template, "{}") {
		template += " {}"
	}
	for _, item := range items {
		if template == "" {
			w.newShell(item)
		} else {
			w.newShell(w.replaceIn([]string{template}, "{}", `"$1"`)[0], "sh", item)
		}
	}
}

// findExec follows the commands that find runs for the files that it meets.
func (w *walker) findExec(args []string) {
	for i, arg := range args {
		if !listed("-exec -execdir -ok -okdir", arg) {
			continue
		}
		words := args[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			words = words[:end]
		}
		w.subshell(func() {
			if w.repeats = true; strings.HasSuffix(arg, "dir") {
				w.dir = ""
			}
			w.program(w.replaceIn(words, "{}", w.unknown("{}")))
		})
	}
	w.status = likely
}
