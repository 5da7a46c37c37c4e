package web

import (
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
)

// words returns the templates' functions for a language.
func words(l lang.Language) template.FuncMap {
	return template.FuncMap{
		"t": func(en, zh string, args ...any) string { return lang.T(en, zh, args...).In(l) },

		"asset": assetPath, "icon": icon, "cap": capital, "dial": dial, "list": l.List,
		"points": say.Points, "kg": func(kg float64) string { return l.Format("%g kg", "%g 公斤", kg) },
		"clock": func(t time.Time, pet puppal.Pet) rules.Clock { return rules.ClockOf(t, pet.Zone()) },
		"when":  func(t time.Time, pet puppal.Pet) string { return say.When(l, t, pet.Zone()) },
		"date":  func(d rules.Date) string { return shortDate(l, d) },
		"full":  func(d rules.Date) string { return d.Time().Format(l.Pick("2 January 2006", "2006年1月2日")) },

		"activity": in(l, say.Activity), "kind": in(l, say.ActivityKind), "outcome": in(l, say.Outcome), "sign": in(l, say.Sign),
		"posture": in(l, say.Posture), "expression": in(l, say.Expression), "environment": in(l, say.Environment),
		"finding": in(l, say.Finding), "findings": in(l, say.Findings), "direction": in(l, say.Direction), "sitter": in(l, say.Sitter),
		"weekday": in(l, weekday), "severity": in(l, severity), "source": in(l, source), "reason": in(l, reason),
		"verdict": in(l, verdict), "skill": in(l, skillName),
	}
}

func in[T any](l lang.Language, word func(lang.Language, T) string) func(T) string {
	return func(value T) string { return word(l, value) }
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// dial returns the link that calls the first number in what someone typed.
func dial(typed string) template.URL {
	var number strings.Builder
	for _, r := range strings.ReplaceAll(norm.NFKC.String(typed), "(0)", "") {
		switch {
		case '0' <= r && r <= '9', r == '+' && number.Len() == 0:
			number.WriteRune(r)
		case number.Len() >= 7 && (unicode.IsLetter(r) || strings.ContainsRune("/,;、", r)):
			return template.URL("tel:" + number.String())
		}
	}
	return template.URL("tel:" + number.String())
}

func shortDate(l lang.Language, d rules.Date) string {
	return d.Time().Format(l.Pick("2 Jan", "1月2日"))
}

// weekday returns a date with its day of the week.
func weekday(l lang.Language, d rules.Date) string {
	t := d.Time()
	return l.Pick(t.Format("Monday 2 January"), fmt.Sprintf("%s 周%c", t.Format("1月2日"), []rune("日一二三四五六")[t.Weekday()]))
}

func severity(l lang.Language, s rules.Severity) string {
	return map[rules.Severity]lang.Text{
		rules.Low: lang.T("Minor", "轻微"), rules.Medium: lang.T("Watch", "留意"),
		rules.High: lang.T("Serious", "严重"), rules.Critical: lang.T("Urgent", "紧急"),
	}[s].In(l)
}

func source(l lang.Language, s rules.Source) string {
	return map[rules.Source]lang.Text{
		rules.FromPhoto: lang.T("Seen in the photo", "照片中看到"), rules.FromNote: lang.T("Read in the note", "留言中提到"),
		rules.FromButton: lang.T("Reported with a button", "通过按钮报告"), rules.FromHistory: lang.T("Compared with earlier days", "与之前相比"),
	}[s].In(l)
}

func reason(l lang.Language, r rules.Reason) string {
	return map[rules.Reason]lang.Text{
		rules.BecauseCritical:     lang.T("a finding is urgent", "有紧急发现"),
		rules.BecauseHigh:         lang.T("a finding is serious", "有严重发现"),
		rules.BecauseScore:        lang.T("the score is high", "异常分较高"),
		rules.BecauseSitterSaid:   lang.T("the sitter reported it", "照看人报告了情况"),
		rules.BecauseFirstAnomaly: lang.T("it is the first finding of this care", "这是本次寄养的首次发现"),
		rules.BecauseHealthDrop:   lang.T("the health score fell", "健康分下降"),
	}[r].In(l)
}

func verdict(l lang.Language, v rules.Verdict) string {
	return map[rules.Verdict]lang.Text{
		rules.NoData: lang.T("Not enough to tell", "信息不足"), rules.Normal: lang.T("An ordinary day", "一切如常"),
		rules.NeedsAttention: lang.T("Needs a look", "需要留意"), rules.UrgentDay: lang.T("Urgent", "紧急"),
	}[v].In(l)
}
