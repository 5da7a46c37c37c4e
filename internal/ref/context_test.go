package ref

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf16"

	"satchel/internal/ref/reftest"
)

func whole(message string) string { return Context(message, reftest.Now(), math.MaxInt) }

func TestContextHasEachReferenceOnce(t *testing.T) {
	text := whole(`@chmod:755, @chmod:"755" @chmod:788 @chmod:788. @b64:755`)
	if got := strings.Count(text, "@chmod:") + strings.Count(text, "@b64:"); got != 3 {
		t.Errorf("%d references in:\n%s", got, text)
	}
	if text := whole("nothing for ann@b64:x or @file:here"); text != "" {
		t.Errorf("got %q for a message without references", text)
	}
}

func TestContextSkipsWhatHermesAnswered(t *testing.T) {
	const written = `@chmod:755. @chmod:"755" @chmod:"644 u+x" @chmod:788, @b64:"a: b" @b64:"x @chmod:75` + "\n"
	const appended = `
--- Context Warnings ---
- @chmod:788,: plugin expansion error: '788' is not octal
- @b64:"a: b": plugin expansion error: bad
- @b64:"x: plugin expansion error: '"' is bad

--- Attached Context ---

📌 @chmod:755. (40 tokens)
Mode 755

📌 @chmod:"644 u+x" (50 tokens)
chmod u+x on 644

📄 @file:notes.txt (9 tokens)
see @b64:SGk=`
	want := whole("@chmod:75")
	for _, message := range []string{written + appended, strings.ReplaceAll(written+appended, "\n", "\r\n")} {
		if got := whole(message); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestContextSharesTheRoom(t *testing.T) {
	long := func(word string) string {
		return " @b64:" + encode(strings.Repeat(strings.Repeat(word, 10)+"\r\n", 50))
	}
	text := Context(long("😀 ")+" @chmod:755"+long("xyz"), reftest.Now(), 2000)
	reftest.Says(t, text, "special   none", "…")
	blocks := strings.Split(text, pin)
	for _, block := range []string{blocks[1], blocks[3]} {
		reftest.Says(t, block, "more characters; the b64_decode tool gives the rest", "the lines end in CRLF")
		if n := units(block); n < 850 || n > 950 {
			t.Errorf("a long expansion got %d of 2,000 units:\n%s", n, block)
		}
	}
}

func TestContextKeepsToEveryLimit(t *testing.T) {
	message := "@chmod:788 @jwt:" + token + " @chmod:4755 @b64:" + encode(strings.Repeat("😀", 400))
	full := whole(message)
	for limit := -1; limit <= units(full); limit++ {
		text := Context(message, reftest.Now(), limit)
		if n := len(utf16.Encode([]rune(text))); n > max(limit, 0) {
			t.Fatalf("%d units for a limit of %d", n, limit)
		}
		admits := strings.Contains(text, "Cut to fit") || strings.Contains(text, "no room for")
		if (text == full) != (limit == units(full)) || limit >= 120 && text != full && !admits {
			t.Fatalf("a limit of %d gives\n%s", limit, text)
		}
	}
}

func TestContextBoundsTheReferences(t *testing.T) {
	var message strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&message, "@b64:0x%04x ", i)
	}
	reftest.Says(t, whole(message.String()), "@b64:0x003f\n", "no room for the last 936 references; call b64_decode instead")
}

func FuzzContext(f *testing.F) {
	f.Add(`@chmod:u+x @b64:"a: b" @jwt:`+token, 500)
	f.Add("@b64:"+encode(reftest.Hostile+strings.Repeat(" padding", 20)), 450)
	f.Add(`@b64:"@file:x \xff" @chmod:"`+strings.Repeat("u+x ", 30)+`"`, 9000)
	f.Fuzz(func(t *testing.T, message string, limit int) {
		if text := Context(message, reftest.Now(), limit); units(text) > max(limit, 0) {
			t.Errorf("%d units for a limit of %d", units(text), limit)
		}
		// Nothing that was added may ask for more to be added.
		if text := whole(message); len(Find(message)) <= maxReferences {
			if again := whole(message + "\n\n" + text); again != "" {
				t.Errorf("after\n%s\nit adds\n%s", text, again)
			}
		}
	})
}
