package say_test

import (
	"strings"
	"testing"
	"unicode"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
)

func hasChinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func named[T ~string](t *testing.T, name func(lang.Language, T) string, labels []T) {
	t.Helper()
	for _, label := range labels {
		if en, zh := name(lang.English, label), name(lang.Chinese, label); strings.Contains(en, "_") || hasChinese(en) || !hasChinese(zh) {
			t.Errorf("%s is %q and %q", label, en, zh)
		}
	}
}

func TestEveryLabelHasWords(t *testing.T) {
	named(t, say.Sign, rules.CodesFrom(rules.Visible, rules.Label, rules.Told, rules.Derived))
	named(t, say.Posture, rules.Postures)
	named(t, say.Expression, rules.Expressions)
	named(t, say.Environment, rules.Environments)
	named(t, say.ActivityKind, puppal.ActivityKinds)
}

func TestSeriousFindingsAdviseTheVet(t *testing.T) {
	pet := puppal.Pet{Profile: puppal.Profile{Name: "Momo", Species: rules.Dog, Timezone: "UTC", Vet: puppal.Contact{Phone: "555-0100"}}}
	for _, sign := range rules.Signs {
		c := puppal.CheckIn{Status: puppal.Logged, CareID: "care", Note: "100% sure"}
		c.Result = rules.Assess(rules.Evidence{Species: pet.Species, Mode: rules.Care, Tapped: []rules.Code{sign.Code}}, rules.History{})
		for _, l := range []lang.Language{lang.English, lang.Chinese} {
			title, body := say.CheckInAlert(l, pet, c)
			for _, text := range []string{say.CheckIn(l, pet, c), title + body} {
				if strings.Contains(text, "555-0100") != (c.Result.Severity >= rules.High) || strings.Contains(text, "%!") {
					t.Errorf("%s: %s", sign.Code, text)
				}
			}
			if !strings.Contains(body, c.Note) {
				t.Errorf("the alert does not quote the note: %s", body)
			}
		}
	}
}
