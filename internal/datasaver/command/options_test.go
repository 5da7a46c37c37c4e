package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func plainWords(line string) []Word {
	var words []Word
	for text := range strings.FieldsSeq(line) {
		words = append(words, Word{Text: text})
	}
	return words
}

var testOptions = Options{
	Valued: "-r --requirement --prefix --proxy -modfile", Optional: "-i --color --pre",
	Interspersed: true, Abbreviated: true,
}

func TestSplit(t *testing.T) {
	for line, want := range map[string]string{
		"a -r f b":              "[{-r f}] [a b]",
		"-qrf -qr g -r=h":       "[{-q } {-r f} {-q } {-r g} {-r h}] []",
		"--requirement=a=b -":   "[{--requirement a=b}] [-]",
		"--req f --pr g":        "[{--requirement f} {--pr }] [g]",
		"--pre a --pref b":      "[{--pre } {--prefix b}] [a]",
		"--color a -i b -i{}":   "[{--color } {-i } {-i {}}] [a b]",
		"-modfile f -modfile=g": "[{-modfile f} {-modfile g}] []",
		"--new=a --new b":       "[{--new a} {--new }] [b]",
		"-r -- -- -r":           "[{-r --}] [-r]",
		"-r":                    "[{-r }] []",
	} {
		p := testOptions.Split(plainWords(line))
		if got := fmt.Sprint(p.Options, p.Operands); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
	p := Options{Valued: "--config"}.Split(plainWords("--config a --conf run -x -- b"))
	if got, want := fmt.Sprint(p.Options, p.Operands), "[{--config a} {--conf }] [run -x -- b]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParsedValues(t *testing.T) {
	p := testOptions.Split(parseLast(t, "pip -r a --requirement=b -q --proxy=u/$TOKEN").Args)
	if last, _ := p.Value("-r", "--requirement"); last.Text != "b" || !p.Has("-x", "-q") || p.Has("-x") {
		t.Errorf("wrong answers from %v", p)
	}
	if got := p.Values("-r", "--requirement"); !slices.Equal(got, plainWords("a b")) {
		t.Errorf("values are %v", got)
	}
	want := Word{Text: "u/" + secret, Inherited: true, Written: "u/$TOKEN"}
	if got, _ := p.Value("--proxy"); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

// FuzzSplit checks that arguments mean the same when they are written out in full.
func FuzzSplit(f *testing.F) {
	f.Add("a -qrf --req=g -i{} --pref x -- -b")
	f.Fuzz(func(t *testing.T, line string) {
		p := testOptions.Split(plainWords(line))
		var full []Word
		for _, option := range p.Options {
			full = append(full, Word{Text: option.Name + "=" + option.Value.Text})
			if listed("-- -=", option.Name) {
				t.Skip("such a name cannot be written alone")
			}
		}
		again := testOptions.Split(slices.Concat(full, plainWords("--"), p.Operands))
		if !slices.Equal(p.Options, again.Options) || !slices.Equal(p.Operands, again.Operands) {
			t.Errorf("first %v, then %v", p, again)
		}
	})
}
