package notes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// retype changes a note's case, width, spacing, apostrophes and style of punctuation.
func retype(random *rand.Rand, note string) string {
	var out strings.Builder
	out.WriteString(pick(random, "", "  ", "\n", "\ufeff"))
	for _, r := range note {
		switch {
		case r == ' ':
			out.WriteString(pick(random, " ", "  ", "\t", "\u00a0", "\u3000"))
		case r == '\'':
			out.WriteString(pick(random, "'", "’", "", "`", "´", "＇"))
		case r == ',' || r == '，':
			out.WriteString(pick(random, ",", "，", " , ", ",,"))
		case r == '!' || r == '！':
			out.WriteString(pick(random, "!", "!!!", "！", ".", "。", "…", "\r\n"))
		case unicode.Is(unicode.Han, r):
			out.WriteString(string(r) + pick(random, "", "", " "))
		case r >= 'a' && r <= 'z':
			out.WriteRune(pick(random, r, r, unicode.ToUpper(r), r-'a'+'ａ'))
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + pick(random, "", ".", "!!", " ", "。", " 🐾")
}

func TestTypingStyleChangesNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 1))
	for _, s := range samples(t, "*.txt") {
		codes, done := codesOf(s.note, s.species), Activities(s.note)
		for range 4 {
			note := retype(random, s.note)
			if got := codesOf(note, s.species); !slices.Equal(got, codes) {
				t.Errorf("%q gives %v, but %q gives %v", s.note, codes, note, got)
			}
			if got := Activities(note); !slices.Equal(got, done) {
				t.Errorf("%q gives %v, but %q gives %v", s.note, done, note, got)
			}
		}
	}
}

func TestAHarmlessSentenceRemovesNoSign(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 2))
	all := samples(t, "*.txt")
	harmless := slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return len(s.codes) > 0 })
	for _, s := range all {
		for range 40 * min(1, len(s.codes)) {
			note := pick(random, harmless...).note + ". " + s.note + ". " + pick(random, harmless...).note
			got := codesOf(note, s.species)
			for _, code := range s.codes {
				if !slices.Contains(got, code) {
					t.Errorf("%q lost %s", note, code)
				}
			}
		}
	}
}

func TestNegatingRemovesASign(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 3))
	for _, language := range []struct{ phrases, stated, denied string }{
		{
			"vomiting|throwing up|limping|bleeding|wheezing|hiding|straining|convulsing|whimpering|eating chocolate|swallowing stones|refusing food|drooling a lot",
			"he is %s and %s|I saw her %s, then %s|not sure if he is %s. Keeps %s|he hasn't stopped %s or %s",
			"he isn't %s or %s|I haven't seen her %s or %s|no sign of %s, and no %s|she is no longer %s or %s|he doesn't seem to be %s nor %s",
		},
		{
			"呕吐|拉肚子|拉稀|抽搐|流血|便秘|发抖|发烧|吃巧克力|呼吸困难",
			"今天%s，还%s|发现它%s了，而且%s|不知道有没有%s，好像也%s",
			"没有%s或%s|没发现%s，也没有%s|未见%s或者%s|不再%s了，也没%s",
		},
	} {
		phrases := strings.Split(language.phrases, "|")
		for range 300 {
			a, b := pick(random, phrases...), pick(random, phrases...)
			stated := fmt.Sprintf(pick(random, strings.Split(language.stated, "|")...), a, b)
			for _, phrase := range []string{a, b} {
				if alone := codesOf(phrase, "dog"); len(alone) == 0 || !slices.Contains(codesOf(stated, "dog"), alone[0]) {
					t.Errorf("%q does not report %q", stated, phrase)
				}
			}
			denied := fmt.Sprintf(pick(random, strings.Split(language.denied, "|")...), a, b)
			if got := Signs(denied, "dog"); got != nil {
				t.Errorf("%q: got %v", denied, got)
			}
		}
	}
}

func TestASignIsFoundAtTheEndOfAVeryLongNote(t *testing.T) {
	t.Parallel()
	for _, filler := range []string{"not ", "really ", "吃", "a", "no , ", "it was a lovely day and "} {
		if got := codesOf(strings.Repeat(filler, 5000)+". Then he had a seizure", "dog"); !slices.Contains(got, "seizure") {
			t.Errorf("after many times %q: got %v", filler, got)
		}
	}
}

func FuzzSigns(f *testing.F) {
	for _, s := range samples(f, "hard-1.txt") {
		f.Add(s.note)
	}
	f.Add("\xff½ ﷺ not\u0301 eating-")
	f.Fuzz(func(t *testing.T, note string) {
		unseen := Codes()
		for _, sign := range Signs(note, "") {
			i := slices.Index(unseen, sign.Code)
			if i < 0 || sign.Words == "" || !strings.Contains(note, sign.Words) {
				t.Fatalf("%+v is repeated, unknown or not from the note", sign)
			}
			unseen = slices.Delete(unseen, i, i+1)
		}
		done := Activities(note)
		if slices.Contains(done, doseGiven) && slices.Contains(done, doseMissed) {
			t.Fatalf("a dose is both given and missed: %v", done)
		}
	})
}

func BenchmarkSigns(b *testing.B) {
	var english, chinese []rune
	for _, s := range samples(b, "*.txt") {
		if strings.ContainsFunc(s.note, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			chinese = append(chinese, []rune(s.note+"。")...)
		} else {
			english = append(english, []rune(s.note+". ")...)
		}
	}
	for _, c := range [][2]string{
		{"english-2000", string(english[:2000])},
		{"english-20000", strings.Repeat(string(english[:2000]), 10)},
		{"chinese-2000", string(chinese[:2000])},
		{"negations-2000", strings.Repeat("没有不", 667)},
	} {
		b.Run(c[0], func(b *testing.B) {
			builtIn()
			for b.Loop() {
				Signs(c[1], "dog")
			}
		})
	}
}
