package command

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxRounds is how many rounds of a loop are followed one by one. The rest of a
// longer loop is followed once, as something that repeats.
const maxRounds = 256

// loop runs a whole loop, and gives its breaks a place to land.
func (w *walker) loop(rounds func()) {
	defer w.restore(w.frame)
	w.loops++
	found, jumps := len(w.found), len(w.jumps)
	end := destination{"break", w.loops}
	w.land(end, func() {
		rounds()
		// Several ways out mean that rounds were followed which may not run.
		if len(w.jumps)-jumps > 1 {
			w.foldRetries(found)
		}
	})
}

// foldRetries turns identical invocations from start on into one that repeats,
// so that "for i in 1 2 3; do fetch && break; done" is not three downloads.
func (w *walker) foldRetries(start int) {
	kept := w.found[:start]
	for _, inv := range w.found[start:] {
		w.spend((len(kept) - start) / bytesPerStep)
		i := slices.IndexFunc(kept[start:], func(earlier *Invocation) bool {
			return earlier.Path == inv.Path && slices.Equal(earlier.Args, inv.Args) && earlier.Dir == inv.Dir &&
				earlier.Elsewhere == inv.Elsewhere && maps.Equal(earlier.Env, inv.Env) &&
				earlier.Input == inv.Input && len(inv.Files) == 0
		})
		if i < 0 {
			kept = append(kept, inv)
		} else {
			kept[start+i].Repeats = true
		}
	}
	w.found = kept
}

func (w *walker) round(body []*syntax.Stmt) {
	w.land(destination{"continue", w.loops}, func() { w.list(body) })
}

// repeat follows something that runs any number of times. It starts over until
// every variable that a round changes is unknown, so that one round stands for all.
func (w *walker) repeat(round func()) {
	if w.ended {
		return
	}
	defer w.restore(w.frame)
	w.repeats = true
	for {
		before, found, jumps := w.snapshot(), len(w.found), len(w.jumps)
		round()
		if !w.join(before) {
			break
		}
		w.found, w.jumps = w.found[:found], w.jumps[:jumps]
	}
	w.print(w.unknown("…"))
	w.status = w.status.or(likely)
}

func (w *walker) forClause(clause *syntax.ForClause) {
	switch loop := clause.Loop.(type) {
	case *syntax.WordIter:
		w.forWords(loop, clause)
	case *syntax.CStyleLoop:
		w.arithmetic(loop.Init)
		w.while(loop.Cond == nil, func() { w.status = w.arithmeticTest(loop.Cond) }, func() {
			if w.round(clause.Do); !w.ended {
				w.arithmetic(loop.Post)
			}
		})
	}
}

func (w *walker) forWords(loop *syntax.WordIter, clause *syntax.ForClause) {
	items := w.values("@")
	if loop.InPos.IsValid() {
		items = w.fields(loop.Items...)
	}
	name := loop.Name.Value
	if clause.Select || len(items) > maxRounds {
		items = []string{w.unknown("$" + name)}
	}
	w.status = succeeds
	for _, item := range items {
		if w.ended {
			return
		}
		if w.isGlob(item, loop.Items) {
			item = w.unknown(item)
		}
		round := func() {
			w.set(name, item)
			w.round(clause.Do)
		}
		if w.isKnown(item) {
			round()
		} else {
			w.repeat(round)
		}
	}
}

// isGlob reports whether an item of a for loop stands for the files that match it.
func (w *walker) isGlob(item string, words []*syntax.Word) bool {
	const wildcards = "*?["
	if !strings.ContainsAny(item, wildcards) || strings.Contains(item, "://") {
		return false
	}
	w.spend(len(words) / bytesPerStep)
	return slices.ContainsFunc(words, func(word *syntax.Word) bool {
		return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			switch part := part.(type) {
			case *syntax.Lit:
				return strings.ContainsAny(part.Value, wildcards)
			case *syntax.ParamExp:
				return true
			}
			return false
		})
	})
}

func (w *walker) whileClause(clause *syntax.WhileClause) {
	endless := len(clause.Cond) == 1 && listed("true : true; :;", w.sourceOf(clause.Cond[0]))
	w.while(endless, func() {
		if w.list(clause.Cond); clause.Until {
			w.status = w.status.not()
		}
	}, func() { w.round(clause.Do) })
}

// while follows rounds one by one for as long as the test is sure to pass.
func (w *walker) while(endless bool, test, round func()) {
	for i := 0; i < maxRounds && !endless; i++ {
		found := len(w.found)
		test()
		if w.ended || w.status == fails {
			w.status = likely
			return
		}
		if w.status != succeeds {
			w.found = w.found[:found] // it is found again below
			break
		}
		round()
	}
	w.repeat(func() {
		if test(); w.status != fails {
			round()
		}
	})
}
