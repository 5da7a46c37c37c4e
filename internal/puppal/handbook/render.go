package handbook

import (
	"slices"
	"strings"

	"satchel/internal/puppal"
)

func (b briefing) render(h puppal.Handbook) string {
	l := h.Language
	var text strings.Builder
	section := func(en, zh string, lines ...string) {
		if body := joined("\n", lines...); body != "" {
			text.WriteString("\n\n" + l.Pick(en, zh) + "\n" + body)
		}
	}
	// An empty list is what the owner entered, which is not to say that there is nothing.
	listed := func(items []string) []string {
		if len(items) == 0 {
			return []string{l.Pick("The owner listed none.", "主人没有填写。")}
		}
		return bulleted(items)
	}
	var meals, medications []string
	for _, meal := range h.Feeding {
		meals = append(meals, row(string(meal.Time), meal.Food, meal.Amount, meal.Notes))
	}
	for _, m := range h.Medications {
		var times []string
		for _, clock := range m.Times {
			times = append(times, string(clock))
		}
		medications = append(medications, row(m.Name, m.Dosage, l.List(times), m.Notes))
	}
	vet := row(h.Vet.Name, h.Vet.Phone, h.Vet.Address)
	emergency := l.Pick("If anything worries you, call the vet.", "如有任何异常，请联系兽医。")
	if vet == "" {
		emergency = l.Pick("The owner listed none. In an emergency, call the nearest vet.", "主人没有填写。遇到紧急情况，请联系最近的宠物医院。")
	}

	text.WriteString(joined("\n", l.Format("Caring for %s", "%s的照护手册", h.Name), row(b.Breed, b.Age), b.dates()))
	section("ALLERGIES", "【过敏】", listed(h.Allergies)...)
	section("FEEDING", "【喂食】", listed(meals)...)
	section("MEDICATION", "【用药】", listed(medications)...)
	section("VET", "【兽医】", vet, emergency)
	section("BEHAVIOUR", "【习性】", h.Behavior)
	section("FROM THE OWNER", "【主人留言】", h.Notes)
	if h.Author == puppal.ByModel {
		section("TIPS (written by a model)", "【小贴士】（由模型撰写）", bulleted(h.Tips)...)
	} else {
		section("TIPS (from a template)", "【小贴士】（来自模板）", bulleted(h.Tips)...)
	}
	section("CHECKING IN", "【打卡】", h.Instructions)
	return joined("\n\n", text.String(), h.Closing)
}

// dates also names the zone that every time in the handbook is in.
func (b briefing) dates() string {
	if b.plan.StartsAt.IsZero() || b.plan.EndsAt.IsZero() {
		return ""
	}
	l, zone := b.plan.Language, b.Zone()
	layout := l.Pick("Mon 2 Jan 2006 15:04", "2006年1月2日 15:04")
	return l.Format("%s to %s (%s)", "%s 至 %s（%s）", b.plan.StartsAt.In(zone).Format(layout), b.plan.EndsAt.In(zone).Format(layout), zone)
}

func bulleted(items []string) (lines []string) {
	for _, item := range items {
		lines = append(lines, "- "+item)
	}
	return lines
}

// row keeps fields apart with a mark that cannot be read as part of a dose.
func row(fields ...string) string { return joined(" | ", fields...) }

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
