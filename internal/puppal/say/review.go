package say

import (
	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// Rung says what a rung of the alert ladder found.
func Rung(l lang.Language, rung rules.Rung) string {
	switch rung.Code {
	case rules.HealthDecline:
		return l.Format("The health score has fallen for %d days, by %d points.", "健康分已连续 %d 天下降，共降了 %d 分。", rules.DeclineDays, Points(rung.Value))
	case rules.LowEnergy:
		return l.Format("Energy has been low for %d days.", "精力已连续 %d 天偏低。", rules.LowEnergyDays)
	case rules.MealsRefused:
		return l.Format("%.0f meals in a row were refused.", "已连续 %.0f 顿没有吃。", rung.Value)
	case rules.UnhappyDay:
		return l.Pick("The mood was low all day.", "全天情绪都比较低落。")
	}
	return l.Pick("A check-in showed something unusual.", "有一次打卡显示异常。")
}

// Review returns a review's message.
func Review(l lang.Language, pet puppal.Pet, r rules.Review) string {
	var sentences, noticed []string
	for _, rung := range r.Alerts {
		sentences = append(sentences, Rung(l, rung))
	}
	for _, code := range r.Codes {
		noticed = append(noticed, Sign(l, code))
	}
	if len(noticed) > 0 {
		sentences = append(sentences, l.Format("Noticed: %s.", "注意到：%s。", l.List(noticed)))
	}
	switch {
	case r.CheckIns == 0:
		sentences = append(sentences, l.Pick("There was no check-in.", "这一天没有打卡。"))
	case r.Health == nil:
		sentences = append(sentences, l.Pick("No clear photo was analysed, so there is no health score.", "没有已分析的清晰照片，所以没有健康分。"))
	case r.Verdict == rules.Normal && r.Mode != rules.Care && r.HealthDrop == nil && len(noticed) == 0:
		sentences = append(sentences, l.Format("An ordinary day, with a health score of %d.", "平平常常的一天，健康分 %d。", Points(*r.Health)))
	default:
		sentences = append(sentences, l.Format("The health score is %d.", "健康分 %d。", Points(*r.Health)))
	}
	if r.HealthDrop != nil {
		sentences = append(sentences, l.Format("That is %d points under the day before.", "比前一天低了 %d 分。", Points(*r.HealthDrop)))
	}
	if r.Verdict == rules.NeedsAttention || r.Verdict == rules.UrgentDay {
		sentences = append(sentences, adviceFor(l, pet, r.Worst()))
	}
	return l.Sentences(sentences...)
}

// CareSummary returns the evening's message during care. It says what is not known
// as plainly as what is, so that silence never passes for good news.
func CareSummary(l lang.Language, pet puppal.Pet, r rules.Review, checkIns []puppal.CheckIn, slots []puppal.Slot) string {
	var fromSitter, photos, unjudged int
	var note string
	for _, c := range checkIns { // newest first
		if c.CareID == "" {
			continue
		}
		fromSitter++
		if c.Photo != nil {
			photos++
		}
		if c.Photo != nil && c.Status != puppal.Analysed {
			unjudged++
		}
		if note == "" && c.Note != "" {
			note = l.Format("Latest note: “%s”", "最新留言：“%s”", shorten(c.Note, 200))
		}
	}
	heard := l.Format("Check-ins from the sitter: %d, with a photo: %d.", "照看人打卡 %d 次，其中 %d 次有照片。", fromSitter, photos)
	if fromSitter == 0 {
		heard = l.Pick("Nothing came from the sitter since yesterday evening.", "从昨晚到现在没有收到照看人的任何消息。")
	}
	if unjudged > 0 {
		heard = l.Sentences(heard, l.Format("Photos not analysed: %d.", "%d 张照片未能分析。", unjudged))
	}
	counts := l.Sentences(heard, tally(l, puppal.Feeding, slots), tally(l, puppal.Dosing, slots))
	if r.Verdict == rules.NeedsAttention || r.Verdict == rules.UrgentDay { // a phone shows only the start
		return l.Sentences(Review(l, pet, r), counts, note)
	}
	return l.Sentences(counts, Review(l, pet, r), note)
}

func tally(l lang.Language, kind puppal.ActivityKind, slots []puppal.Slot) string {
	var due, done int
	for _, slot := range slots {
		if slot.Kind != kind {
			continue
		}
		due++
		if slot.Done != nil && slot.Done.Outcome != puppal.Refused && slot.Done.Outcome != puppal.Missed {
			done++
		}
	}
	switch {
	case due == 0:
		return ""
	case kind == puppal.Feeding:
		return l.Format("Meals logged as eaten: %d of %d.", "%[2]d 顿饭中记录吃了 %[1]d 顿。", done, due)
	}
	return l.Format("Doses logged as given: %d of %d.", "%[2]d 次药中记录喂了 %[1]d 次。", done, due)
}

// Slot names a scheduled meal or dose, as in "the 08:00 meal".
func Slot(l lang.Language, pet puppal.Pet, slot puppal.Slot) string {
	at := rules.ClockOf(slot.Due, pet.Zone())
	if slot.Kind == puppal.Dosing {
		return l.Format("the %s dose of %s", "%s 的%s", at, slot.Medication.Name)
	}
	return l.Format("the %s meal", "%s 的饭", at)
}
