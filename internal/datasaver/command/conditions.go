package command

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// anyOf returns the status of "a || b" for tests.
func anyOf(a, b status) status {
	if a == succeeds || b == succeeds {
		return succeeds
	}
	return a.or(b)
}

// test decides the arguments of test or [. Questions about files are left open.
func (w *walker) test(args []string) status {
	switch {
	case len(args) == 0:
		return fails
	case len(args) == 1:
		return w.testOne("-n", args[0])
	case args[0] == "!" && (len(args) == 2 || len(args) == 4 || len(args) == 3 && strings.HasPrefix(args[1], "-")):
		return w.test(args[1:]).not()
	case len(args) == 2 && w.isKnown(args[0]) && !strings.HasPrefix(args[0], "-"):
		return fails // as in [ a = $empty ]
	case len(args) == 2:
		return w.testOne(args[0], args[1])
	case len(args) == 3:
		return w.testTwo(args[0], args[1], args[2])
	case len(args) == 4 && args[1] == "=" && w.isKnown(strings.Join(args, "")):
		return fails // as in [ a = $two_words ]
	}
	return undecided
}

func (w *walker) testOne(operator, operand string) status {
	if !w.isKnown(operand) || operator != "-n" && operator != "-z" {
		return undecided
	}
	return statusOf((operand == "") == (operator == "-z"))
}

func (w *walker) testTwo(left, operator, right string) status {
	left, leftKnown := w.reveal(left)
	right, rightKnown := w.reveal(right)
	if !leftKnown || !rightKnown {
		return undecided
	}
	if listed("= == !=", operator) {
		return statusOf((left == right) == (operator != "!="))
	}
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	if errA != nil || errB != nil || !listed("-lt -le -eq -ne -ge -gt", operator) {
		return undecided
	}
	holding := [...]string{"-lt -le -ne", "-le -eq -ge", "-ne -ge -gt"}
	return statusOf(listed(holding[cmp.Compare(a, b)+1], operator))
}

// testExpression decides what is between [[ and ]].
func (w *walker) testExpression(expr syntax.TestExpr) status {
	w.descend()
	defer w.ascend()
	switch expr := expr.(type) {
	case *syntax.Word:
		return w.testOne("-n", w.literal(expr))
	case *syntax.ParenTest:
		return w.testExpression(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return w.negatedTest(expr.X)
		}
		if operand, ok := expr.X.(*syntax.Word); ok {
			return w.testOne(expr.Op.String(), w.literal(operand))
		}
	case *syntax.BinaryTest:
		return w.binaryTest(expr)
	}
	return undecided
}

// mixesLogic reports whether expr is an && or || without parentheses. The parser
// groups those from the right, unlike bash, so what contains one is left open.
func mixesLogic(expr syntax.TestExpr, allowed syntax.BinTestOperator) bool {
	test, ok := expr.(*syntax.BinaryTest)
	return ok && test.Op != allowed && (test.Op == syntax.AndTest || test.Op == syntax.OrTest)
}

func (w *walker) negatedTest(expr syntax.TestExpr) status {
	result := w.testExpression(expr).not()
	if mixesLogic(expr, syntax.TsMatch) {
		return undecided
	}
	return result
}

func (w *walker) binaryTest(expr *syntax.BinaryTest) status {
	if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
		a, b := w.testExpression(expr.X), w.testExpression(expr.Y)
		switch {
		case expr.Op == syntax.OrTest:
			return anyOf(a, b)
		case mixesLogic(expr.Y, syntax.AndTest):
			return undecided
		}
		return anyOf(a.not(), b.not()).not()
	}
	left, leftOK := expr.X.(*syntax.Word)
	right, rightOK := expr.Y.(*syntax.Word)
	switch {
	case !leftOK || !rightOK:
		return undecided
	case expr.Op == syntax.TsMatch || expr.Op == syntax.TsMatchShort:
		return w.match(w.pattern(right), w.literal(left))
	case expr.Op == syntax.TsNoMatch:
		return w.match(w.pattern(right), w.literal(left)).not()
	}
	return w.testTwo(w.literal(left), expr.Op.String(), w.literal(right))
}

// match decides whether a shell pattern matches the whole of a value.
func (w *walker) match(glob, value string) status {
	glob, globKnown := w.reveal(glob)
	text, known := w.reveal(value)
	switch {
	case glob == "*":
		return succeeds
	case !globKnown || !known:
		return undecided
	case !strings.ContainsAny(glob, `*?[\`):
		return statusOf(glob == text)
	}
	w.spendOnMatching(glob, text)
	expr, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return undecided
	}
	matched, err := regexp.MatchString(expr, text)
	if err != nil {
		return undecided
	}
	return statusOf(matched)
}

func (w *walker) spendOnMatching(glob, text string) {
	w.spend((1 + len(glob)) * (1 + len(text)/bytesPerStep))
}
