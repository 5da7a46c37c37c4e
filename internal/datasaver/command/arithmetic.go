package command

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// arithmetic evaluates an expression, with its assignments, to a value.
func (w *walker) arithmetic(expr syntax.ArithmExpr) string {
	if expr == nil {
		return "1"
	}
	c := calculator{w: w}
	plain := c.expandOperands(expr)
	n, ok := guarded(func() (int, error) { return expand.Arithm(&expand.Config{Env: &c}, plain) })
	if c.unknown = c.unknown || !ok; c.unknown {
		for _, name := range c.targets {
			w.set(name, w.unknown("$"+name))
		}
	}
	return c.result(strconv.Itoa(n), "$(("+w.sourceOf(expr)+"))")
}

func (w *walker) arithmeticTest(expr syntax.ArithmExpr) status {
	return w.testTwo(w.arithmetic(expr), "!=", "0")
}

// integer returns the value of an expression, if it is known.
func (w *walker) integer(expr syntax.ArithmExpr) (int, bool) {
	text, known := w.reveal(w.arithmetic(expr))
	n, err := strconv.Atoi(text)
	return n, known && err == nil
}

// guarded calls into package expand, which panics on some malformed input.
func guarded[T any](f func() (T, error)) (result T, ok bool) {
	defer func() {
		if limit, exceeded := recover().(limitError); exceeded {
			panic(limit)
		}
	}()
	result, err := f()
	return result, err == nil
}

// A calculator is the environment of one expression. It notes what kinds of
// value go into the result.
type calculator struct {
	w                  *walker
	reads, targets     []string // the variables that may be read, and assigned to
	unknown, inherited bool
}

// expandOperands returns a copy of expr with only numbers and names for operands.
func (c *calculator) expandOperands(expr syntax.ArithmExpr) syntax.ArithmExpr {
	c.w.descend()
	defer c.w.ascend()
	switch expr := expr.(type) {
	case *syntax.ParenArithm:
		return &syntax.ParenArithm{X: c.expandOperands(expr.X)}
	case *syntax.UnaryArithm:
		if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			c.noteTarget(expr.X)
		}
		return &syntax.UnaryArithm{Op: expr.Op, Post: expr.Post, X: c.expandOperands(expr.X)}
	case *syntax.BinaryArithm:
		if listed("= += -= *= /= %= &= |= ^= <<= >>=", expr.Op.String()) {
			c.noteTarget(expr.X)
		}
		if word, ok := expr.X.(*syntax.Word); ok && expr.Op == syntax.Assgn {
			return &syntax.BinaryArithm{Op: expr.Op, X: literalWord(word.Lit()), Y: c.expandOperands(expr.Y)}
		}
		return &syntax.BinaryArithm{Op: expr.Op, X: c.expandOperands(expr.X), Y: c.expandOperands(expr.Y)}
	case *syntax.Word:
		value := c.w.literal(expr)
		if syntax.ValidName(value) {
			c.reads = append(c.reads, value)
			return literalWord(value)
		}
		return literalWord(c.number(value))
	}
	return expr
}

func (c *calculator) noteTarget(expr syntax.ArithmExpr) {
	if word, ok := expr.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
		c.targets = append(c.targets, word.Lit())
	}
}

// number returns a value in decimal.
func (c *calculator) number(value string) string {
	word := c.w.word(value)
	n, err := strconv.ParseInt(word.Text, 0, 64)
	c.unknown = c.unknown || word.Unknown || err != nil && word.Text != ""
	c.inherited = c.inherited || word.Inherited
	return strconv.FormatInt(n, 10)
}

func (c *calculator) result(number, written string) string {
	switch {
	case c.unknown:
		return c.w.unknown(written)
	case c.inherited:
		return c.w.inherit(number, written)
	}
	return number
}

func (c *calculator) Get(name string) expand.Variable {
	c.w.spend(len(c.reads) / bytesPerStep)
	if !slices.Contains(c.reads, name) { // IFS, or the old value of what is assigned to
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: c.number(c.w.value(name))}
}

func (c *calculator) Set(name string, v expand.Variable) error {
	c.w.set(name, c.result(v.Str, "$"+name))
	return nil
}

func (c *calculator) Each(func(string, expand.Variable) bool) {}

func literalWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}
