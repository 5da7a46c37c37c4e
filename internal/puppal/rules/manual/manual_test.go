package manual_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/manual"
	"satchel/internal/testenv"
)

func inspect(t *testing.T, name string, visit func(ast.Node)) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), testenv.Repo("internal/puppal/rules/"+name), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		visit(node)
	}
}

func TestEveryConstantIsInTheTableUnderItsOwnName(t *testing.T) {
	values := map[string]string{"Version": "rules.Version"} // not a threshold
	inspect(t, "manual/table.go", func(node ast.Node) {
		if row, ok := node.(*ast.CompositeLit); ok && len(row.Elts) == 3 {
			if name, err := strconv.Unquote(types.ExprString(row.Elts[0])); err == nil {
				values[name] = types.ExprString(row.Elts[1])
			}
		}
	})
	constants := 0
	inspect(t, "thresholds.go", func(node ast.Node) {
		decl, ok := node.(*ast.GenDecl)
		if !ok || decl.Tok != token.CONST {
			return
		}
		for _, spec := range decl.Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				if constants++; values[name.Name] != "rules."+name.Name {
					t.Errorf("table.go needs a row that shows rules.%s; it has %q", name.Name, values[name.Name])
				}
			}
		}
	})
	if constants < 50 {
		t.Errorf("found only %d constants in thresholds.go", constants)
	}
}

func TestValuesReadAsPeopleWriteThem(t *testing.T) {
	for _, want := range []string{"| `PushAbove × CareScale` | 0.42 |", "| `RepeatAfter` | 30 min |", "| `Silence` | 12 h |", "| `WakeAt` | 07:00 |"} {
		if got := manual.Thresholds("care-monitor"); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestSignsShowsEveryCodeAndLabel(t *testing.T) {
	want := []string{"| urinary |  |  | `straining` (dog) | `straining` (cat), `no_urine`‡ |", "| `running`, `playing` | 1 |", "| `sleeping`, `unknown` | none |"}
	for _, sign := range rules.Signs {
		want = append(want, "`"+string(sign.Code)+"`")
	}
	got := manual.Signs()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("no %q in\n%s", text, got)
		}
	}
}
