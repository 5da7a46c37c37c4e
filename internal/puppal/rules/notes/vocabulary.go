package notes

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed vocabulary/*.txt
var files embed.FS

var builtIn = sync.OnceValue(func() *vocabulary {
	v, err := load(files)
	if err != nil {
		panic(err) // the files are part of the program, and its tests load them
	}
	return v
})

// A vocabulary is the parsed files. It does not change once loaded.
type vocabulary struct {
	symbols   map[string]symbol // words, marks, gaps and <classes>
	spellings map[string]string
	hardWords []string // recognised despite a slip of the finger
	rules     []rule
	startedBy [][]int32 // for each symbol, the rules whose match can start with it
	meanings  []meaning // for each symbol; zero unless it stands for a section's patterns
	cues      cues
}

// A rule says that what matches a pattern is also another symbol.
type rule struct {
	pattern pattern
	gives   symbol
}

// A section is a heading of the files, with a sign, an activity or both.
type section struct {
	code     string
	species  string // empty for both
	activity Activity
	except   symbol
}

func (s *section) appliesTo(species string) bool {
	return s.species == "" || s.species == species || species != "dog" && species != "cat"
}

// A meaning is what a pattern under a heading stands for.
type meaning struct {
	section *section
	negated bool // NOT: it counts when the note denies it
	anyone  bool // ANYONE: it counts whoever its subject is
	vague   bool // ELSE: it counts unless its words are part of a more exact sign
}

// load reads the files in the order of their names, which puts spellings before patterns.
func load(folder fs.FS) (*vocabulary, error) {
	names, err := fs.Glob(folder, "vocabulary/*.txt")
	if err != nil {
		return nil, err
	}
	l := newLoader()
	for _, name := range names {
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		if err := l.file(string(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return l.vocabulary, l.checkClasses()
}

type loader struct {
	*vocabulary
	lexer   *regexp.Regexp
	defined map[symbol]bool
	meant   map[meaning]symbol
	section *section // the current heading
	target  symbol   // what an indented line adds to
}

func newLoader() *loader {
	v := &vocabulary{
		symbols:   map[string]symbol{"_": oneWord, "...": phraseGap, "~": clauseGap, "<number>": number, "<name>": unknownWord},
		spellings: map[string]string{},
		startedBy: make([][]int32, firstFree),
		meanings:  make([]meaning, firstFree),
	}
	for _, m := range marks {
		v.intern(string(m))
	}
	v.symbols["<question-mark>"] = v.symbols["?"]
	for name, cue := range v.cues.byName() {
		*cue = v.intern(name)
	}
	defined := map[symbol]bool{number: true, unknownWord: true, v.symbols["?"]: true}
	return &loader{vocabulary: v, lexer: newLexer(), defined: defined, meant: map[meaning]symbol{}}
}

func (v *vocabulary) newSymbol(m meaning) symbol {
	v.startedBy, v.meanings = append(v.startedBy, nil), append(v.meanings, m)
	return symbol(len(v.meanings) - 1)
}

func (v *vocabulary) intern(name string) symbol {
	if v.symbols[name] == unknown {
		v.symbols[name] = v.newSymbol(meaning{})
	}
	return v.symbols[name]
}

func (l *loader) file(text string) error {
	l.section, l.target = nil, unknown
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if err := l.line(line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (l *loader) line(raw string) error {
	line := strings.TrimSpace(raw)
	name, definition, isDefinition := strings.Cut(line, "=")
	switch {
	case line == "" || line[0] == '#':
		return nil
	case line[0] == '[':
		return l.heading(strings.Trim(line, "[]"))
	case strings.Contains(line, "->"):
		return l.spelling(line)
	case strings.HasPrefix(line, "HARD "):
		l.hardWords = append(l.hardWords, strings.Fields(line)[1:]...)
		return nil
	case isDefinition:
		if name = strings.TrimSpace(name); !isClass(name) || l.lexer.FindString(name) != name {
			return fmt.Errorf("%q is no name for a class: write it like <body-part>", name)
		}
		l.target = l.intern(name)
		l.defined[l.target] = true
		return l.patterns(definition)
	case raw[0] != line[0] && l.target != unknown:
		return l.patterns(line)
	case l.section == nil:
		return errors.New("a pattern belongs to nothing: indent it under a class, or put a [heading] above it")
	}
	return l.sectionLine(line)
}

func (l *loader) heading(text string) error {
	l.section, l.target = &section{except: l.newSymbol(meaning{})}, unknown
	for part := range strings.SplitSeq(text, ",") {
		words := append(strings.Fields(part), "", "", "")
		kind, name, detail := words[0], words[1], words[2]
		switch {
		case kind == "sign" && slices.Contains(Codes(), name) && (detail == "" || detail == "dog" || detail == "cat"):
			l.section.code, l.section.species = name, detail
		case kind == "activity" && slices.Contains(activities, Activity{name, detail}):
			l.section.activity = Activity{name, detail}
		default:
			return fmt.Errorf("unknown heading %q: write it like [sign vomit], [sign poison cat] or [activity meal eaten]", part)
		}
	}
	return nil
}

func (l *loader) spelling(line string) error {
	for entry := range strings.SplitSeq(line, "|") {
		typed, standard, _ := strings.Cut(entry, "->")
		variants, words := strings.Fields(typed), strings.Fields(standard)
		if len(variants) == 0 || len(words) == 0 {
			return fmt.Errorf("%q is no spelling: write it like didnt -> did not", entry)
		}
		for _, variant := range variants {
			l.spellings[variant] = strings.Join(words, " ")
		}
	}
	return nil
}

func (l *loader) sectionLine(line string) error {
	line, except := strings.CutPrefix(line, "EXCEPT ")
	if except {
		l.target = l.section.except
		return l.patterns(line)
	}
	m := meaning{section: l.section}
	line, m.vague = strings.CutPrefix(line, "ELSE ")
	line, m.anyone = strings.CutPrefix(line, "ANYONE ")
	line, m.negated = strings.CutPrefix(line, "NOT ")
	if l.meant[m] == unknown {
		l.meant[m] = l.newSymbol(m)
	}
	l.target = l.meant[m]
	return l.patterns(line)
}

func (l *loader) patterns(text string) error {
	patterns, err := l.parsePatterns(l.lexer.FindAllString(text, -1))
	if err != nil {
		return err
	}
	for _, p := range patterns {
		starts := p.starts(nil)
		slices.Sort(starts)
		if starts[0] <= clauseGap {
			return errors.New("a pattern starts with a gap: start it with a word or a class")
		}
		for _, s := range slices.Compact(starts) {
			l.startedBy[s] = append(l.startedBy[s], int32(len(l.rules)))
		}
		l.rules = append(l.rules, rule{p, l.target})
	}
	return nil
}

func (l *loader) checkClasses() error {
	var missing []error
	for _, name := range slices.Sorted(maps.Keys(l.symbols)) {
		if isClass(name) && !l.defined[l.symbols[name]] {
			missing = append(missing, fmt.Errorf("the class %s has no definition: correct its name, or add %[1]s = its words", name))
		}
	}
	return errors.Join(missing...)
}
