package say

import (
	"cmp"
	"math"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// CheckIn returns a check-in's message: one line if all is well, and detail and advice if not.
func CheckIn(l lang.Language, pet puppal.Pet, c puppal.CheckIn) string {
	var warning, noticed, fall string
	if c.Result.Warn {
		warning = "⚠️"
	}
	switch {
	case len(c.Result.Findings) > 0:
		noticed = l.Format("Noticed: %s.", "注意到：%s。", Findings(l, c.Result.Findings))
	case c.Observation().Factor() == 1 && c.Photo != nil:
		noticed = l.Pick("Nothing worrying shows in the photo.", "照片里没有发现异常。")
	}
	if c.Result.HealthDrop != nil {
		fall = healthDrop(l, *c.Result.HealthDrop)
	}
	return l.Sentences(warning, scene(l, pet.Name, c), logged(l, c), noticed, fall, Advice(l, pet, c.Result.Findings))
}

func scene(l lang.Language, name string, c puppal.CheckIn) string {
	switch c.Status {
	case puppal.Logged:
		return ""
	case puppal.Pending:
		return l.Pick("Photo saved. Taking a look…", "照片已保存，正在查看…")
	case puppal.NotAnalysed:
		return l.Pick("Photo saved, but not analysed.", "照片已保存，但还没有分析。")
	case puppal.Unusable:
		return l.Format("%s can’t be made out in this photo. Please take another.", "这张照片里看不清%s，请重拍一张。", name)
	}
	o := c.Observation()
	var labels []string
	if o.Posture != rules.Unknown {
		labels = append(labels, Posture(l, o.Posture))
	}
	if o.Expression != rules.Unknown && o.Posture != rules.Sleeping {
		labels = append(labels, Expression(l, o.Expression))
	}
	if o.Environment != rules.Unknown {
		labels = append(labels, Environment(l, o.Environment))
	}
	text := l.Format("%s: %s.", "%s：%s。", name, cmp.Or(l.List(labels), l.Pick("checked in", "已打卡")))
	if o.Factor() < 1 {
		return l.Sentences(text, l.Pick("The photo is unclear, so this is uncertain.", "照片不够清楚，结果仅供参考。"))
	}
	return text
}

func logged(l lang.Language, c puppal.CheckIn) string {
	var done []string
	for _, activity := range c.Activities {
		done = append(done, Activity(l, activity))
	}
	switch {
	case len(done) > 0:
		return l.Format("Logged: %s.", "已记录：%s。", l.List(done))
	case c.Note != "":
		return l.Pick("Note saved.", "留言已保存。")
	}
	return ""
}

// Advice says what to do about some findings, which are worst first.
func Advice(l lang.Language, pet puppal.Pet, findings []rules.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	advice := adviceFor(l, pet, findings[0].Severity)
	if findings[0].Unconfirmed && findings[0].Severity >= rules.High {
		advice = l.Format("Check on %s now. If it is so: %s", "请马上看看%s，如果属实：%s", pet.Name, advice)
	}
	if slices.ContainsFunc(findings, func(f rules.Finding) bool { return f.Code == rules.MissedMedication }) {
		advice = l.Sentences(advice, l.Pick("Do not make up for a dose without asking the vet.", "未经兽医同意，请不要补喂。"))
	}
	return advice
}

func adviceFor(l lang.Language, pet puppal.Pet, severity rules.Severity) string {
	var phone string
	if pet.Vet.Phone != "" {
		phone = l.Format(" on %s", "（%s）", pet.Vet.Phone)
	}
	switch severity {
	case rules.Critical:
		return l.Format("Call the vet now%s.", "请立即联系兽医%s。", phone)
	case rules.High:
		return l.Format("Please call the vet%s for advice.", "建议联系兽医%s咨询。", phone)
	case rules.Medium:
		return l.Format("Keep an eye on %s, and check in again soon.", "请多留意%s，稍后再打一次卡。", pet.Name)
	}
	return ""
}

func healthDrop(l lang.Language, fall float64) string {
	return l.Format("The health score is %d points under the day before.", "健康分比前一天低了 %d 分。", Points(fall))
}

// Points returns a number from 0 to 1 as people are shown it, out of 100.
func Points(x float64) int { return int(math.Round(x * 100)) }

// CheckInAlert returns the title and body of the alert for a check-in. It quotes the note.
func CheckInAlert(l lang.Language, pet puppal.Pet, c puppal.CheckIn) (title, body string) {
	title = l.Format("%s: %s", "%s：%s", pet.Name, Findings(l, c.Result.Findings[:min(3, len(c.Result.Findings))]))
	if c.Result.Severity == rules.Critical {
		title = l.Pick("Urgent · ", "紧急 · ") + title
	}
	var quote, first, reach string
	by := c.By.Name
	if by == "" && c.CareID != "" {
		by = Sitter(l, "")
	}
	if c.Note != "" {
		quote = l.Format("Note: “%s”", "留言：“%s”", shorten(c.Note, 600))
	}
	if c.Result.FirstAnomaly {
		first = l.Pick("It is the first finding of this care.", "这是本次寄养中首次发现异常。")
	}
	if c.CareID != "" && c.Result.Severity >= rules.High {
		reach = l.Pick("Get in touch with the sitter.", "请尽快联系照看人。")
	}
	from := When(l, c.TakenAt, pet.Zone())
	if by != "" {
		from = l.Format("%s, %s", "%s，%s", by, from)
	}
	// The advice goes first: a phone shows only the start.
	return title, l.Sentences(Advice(l, pet, c.Result.Findings), reach, quote, first, l.Format("(%s)", "（%s）", from))
}

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}

// When returns an instant as people in a zone say it.
func When(l lang.Language, t time.Time, zone *time.Location) string {
	return t.In(zone).Format(l.Pick("Mon 2 Jan 15:04", "1月2日 15:04"))
}

// Duration returns a length of time in its largest fitting unit.
func Duration(l lang.Language, d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return l.Format("%.0f days", "%.0f 天", d.Hours()/24)
	case d >= 2*time.Hour:
		return l.Format("%.0f hours", "%.0f 小时", d.Hours())
	}
	return l.Format("%.0f minutes", "%.0f 分钟", max(2, d.Minutes()))
}

// Sitter returns a sitter's name, or a word for one who has none.
func Sitter(l lang.Language, name string) string {
	return cmp.Or(name, l.Pick("Your sitter", "照看人"))
}
