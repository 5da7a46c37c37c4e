package command

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) list(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		w.statement(stmt)
	}
}

func (w *walker) statement(stmt *syntax.Stmt) {
	if w.ended {
		return
	}
	w.descend()
	defer w.ascend()
	run := func() { w.redirected(stmt.Redirs, func() { w.command(stmt.Cmd) }) }
	if stmt.Background {
		w.subshell(run)
		w.status = succeeds
		return
	}
	run()
	if stmt.Negated {
		w.status = w.status.not()
	}
}

func (w *walker) command(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr:
		w.simpleCommand(cmd)
	case *syntax.BinaryCmd:
		w.binary(cmd)
	case *syntax.Block:
		w.list(cmd.Stmts)
	case *syntax.Subshell:
		w.subshell(func() { w.list(cmd.Stmts) })
	case *syntax.IfClause:
		w.ifClause(cmd)
	case *syntax.CaseClause:
		w.caseItems(w.literal(cmd.Word), cmd.Items)
	case *syntax.ForClause:
		w.loop(func() { w.forClause(cmd) })
	case *syntax.WhileClause:
		w.loop(func() { w.whileClause(cmd) })
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.define(cmd.Name.Value, function{body: cmd.Body, source: w.source})
		}
		w.status = succeeds
	case *syntax.DeclClause:
		w.declare(cmd)
	case *syntax.TestClause:
		w.status = w.testExpression(cmd.X)
	case *syntax.ArithmCmd:
		w.status = w.arithmeticTest(cmd.X)
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			w.status = w.arithmeticTest(expr)
		}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			w.statement(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		w.subshell(func() { w.statement(cmd.Stmt) })
	default:
		w.status = likely
	}
}

func (w *walker) binary(cmd *syntax.BinaryCmd) {
	switch cmd.Op {
	case syntax.AndStmt:
		w.and(operands(cmd))
	case syntax.OrStmt:
		w.statement(cmd.X)
		w.branch(func() { w.status = succeeds }, func() { w.statement(cmd.Y) })
	default:
		defer w.restore(w.frame)
		pipe := w.capture(func() { w.statement(cmd.X) })
		w.in = &stream{text: []byte(pipe)}
		w.subshell(func() { w.statement(cmd.Y) })
		// Under pipefail an earlier part can fail the whole.
		w.status = w.status.or(likely)
	}
}

// operands returns a, b and c for "a && b && c".
func operands(cmd *syntax.BinaryCmd) []*syntax.Stmt {
	var stmts []*syntax.Stmt
	for {
		stmts = append(stmts, cmd.Y)
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != cmd.Op || cmd.X.Negated {
			stmts = append(stmts, cmd.X)
			slices.Reverse(stmts)
			return stmts
		}
		cmd = left
	}
}

// and follows statements joined by &&.
func (w *walker) and(stmts []*syntax.Stmt) {
	w.statement(stmts[0])
	if len(stmts) == 1 || w.ended {
		return
	}
	if w.status != likely {
		w.branch(func() { w.and(stmts[1:]) }, func() { w.status = fails })
		return
	}
	w.descend()
	defer w.ascend()
	failed := w.snapshot()
	w.and(stmts[1:])
	switch {
	case w.ended: // as in "python -c 'import x' && exit"
		w.state, w.status = failed, fails
	case w.status == succeeds:
		w.status = likely
	}
}

// branch follows the path that the status selects, or both.
func (w *walker) branch(onSuccess, onFailure func()) {
	switch {
	case w.ended:
	case w.status == succeeds:
		onSuccess()
	case w.status == fails:
		onFailure()
	default:
		w.fork(onSuccess, onFailure)
	}
}

func (w *walker) ifClause(clause *syntax.IfClause) {
	switch {
	case clause == nil:
		w.status = succeeds
	case len(clause.Cond) == 0:
		w.list(clause.Then)
	default:
		w.list(clause.Cond)
		w.branch(func() { w.list(clause.Then) }, func() { w.ifClause(clause.Else) })
	}
}

func (w *walker) caseItems(subject string, items []*syntax.CaseItem) {
	if len(items) == 0 {
		w.status = succeeds
		return
	}
	matched := fails
	for _, pattern := range items[0].Patterns {
		matched = anyOf(matched, w.match(w.pattern(pattern), subject))
	}
	w.status = matched
	w.branch(func() { w.caseBody(subject, items) }, func() { w.caseItems(subject, items[1:]) })
}

// caseBody follows the first item's statements, and what its terminator leads to.
func (w *walker) caseBody(subject string, items []*syntax.CaseItem) {
	w.status = succeeds
	w.list(items[0].Stmts)
	switch {
	case len(items) == 1 || w.ended:
	case items[0].Op == syntax.Fallthrough:
		w.caseBody(subject, items[1:])
	case items[0].Op == syntax.Resume:
		w.caseItems(subject, items[1:])
	}
}

func (w *walker) simpleCommand(cmd *syntax.CallExpr) {
	args := w.fields(cmd.Args...)
	if len(args) == 0 {
		before := w.substitutions
		for _, assign := range cmd.Assigns {
			w.assign(assign)
		}
		if w.substitutions == before { // else the last one gives the status
			w.status = succeeds
		}
		return
	}
	if len(cmd.Assigns) > 0 {
		temporary := shadowed{}
		defer w.unshadow(temporary)
		for _, assign := range cmd.Assigns {
			w.shadow(temporary, assign.Name.Value)
			w.assign(assign)
			w.export(assign.Name.Value, true)
		}
	}
	if f, ok := w.functions[args[0]]; ok {
		w.call(f, args[1:])
	} else {
		w.builtinOrProgram(args)
	}
}

func (w *walker) call(f function, args []string) {
	defer w.restore(w.frame)
	w.source, w.loops, w.canReturn, w.locals = f.source, 0, true, shadowed{}
	defer w.unshadow(w.locals)
	w.shadow(w.locals, "@")
	w.setList("@", args)
	w.land(destination{builtin: "return"}, func() { w.statement(f.body) })
}
