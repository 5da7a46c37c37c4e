// Package say puts records into words, in either language, without a model.
//
// It describes what was seen and advises calling the vet. It never diagnoses,
// never suggests a dose, and never calls normal what could not be judged.
package say

import (
	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

type words[K ~string] map[K][2]string

// in returns a label's wording, or the label itself if a later version added it.
func (w words[K]) in(l lang.Language, label K) string {
	if pair, ok := w[label]; ok {
		return l.Pick(pair[0], pair[1])
	}
	if label == rules.Unknown {
		return l.Pick("unclear", "看不清")
	}
	return string(label)
}

var signs = words[rules.Code]{
	"hunched":             {"hunched back", "弓背"},
	"pained":              {"pained face", "表情痛苦"},
	"prayer":              {"chest down with hips raised", "前身伏地、臀部抬高"},
	"limb_lifted":         {"a paw held up", "有一条腿不着地"},
	"limping":             {"limping", "跛行"},
	"collapsed":           {"looks collapsed", "看起来瘫倒了"},
	"collapse":            {"collapse or not responding", "瘫倒或没有反应"},
	"dog_panting_at_rest": {"panting at rest", "休息时喘气"},
	"cat_open_mouth":      {"open-mouth breathing", "张口呼吸"},
	"breathing":           {"trouble breathing", "呼吸困难"},
	"pale_blue_gums":      {"pale or blue gums", "牙龈苍白或发紫"},
	"heavy_drool":         {"heavy drooling", "大量流口水"},
	"vomit":               {"vomiting", "呕吐"},
	"diarrhea":            {"diarrhea", "腹泻"},
	"not_eating":          {"not eating", "不吃东西"},
	"swollen_abdomen":     {"swollen belly", "腹部胀大"},
	"straining":           {"straining to go", "排泄费力"},
	"no_urine":            {"not passing urine", "尿不出来"},
	"skin_patch":          {"a patch on the skin", "皮肤有异样"},
	"eye_discharge":       {"discharge from an eye", "眼部有分泌物"},
	"wound":               {"a wound", "有伤口"},
	"bleeding":            {"bleeding", "出血"},
	"facial_swelling":     {"swollen face", "面部肿胀"},
	"heavy_bleeding":      {"heavy bleeding", "大量出血"},
	"head_pressing":       {"pressing the head against something", "用头顶着墙或物体"},
	"seizure":             {"a possible seizure", "疑似抽搐"},
	"dull":                {"looks listless", "看起来没精神"},
	"anxious":             {"looks anxious", "看起来不安"},
	"hiding":              {"hiding", "躲藏"},
	"energy_drop":         {"less energy than usual", "精力不如平时"},
	"fearful":             {"looks frightened", "看起来害怕"},
	"happiness_drop":      {"less cheerful than usual", "心情不如平时"},
	"low_mood_streak":     {"low mood in several photos in a row", "连续几张照片情绪低落"},
	"lethargy":            {"unusually sluggish", "异常萎靡"},
	"hazard_in_reach":     {"something unsafe within reach", "身边有危险物品"},
	"missed_medication":   {"a missed dose", "漏了一次药"},
	"poison":              {"may have had something toxic", "可能误食有毒物品"},
	"swallowed_object":    {"may have swallowed an object", "可能吞下异物"},
	"trauma":              {"an accident or injury", "发生意外或受伤"},
	"lost":                {"missing", "走失"},
	"urgent":              {"marked as urgent", "标记为紧急"},
}

var postures = words[rules.Posture]{
	rules.Running: {"running", "在奔跑"}, rules.Playing: {"playing", "在玩耍"}, rules.Walking: {"walking", "在走动"},
	rules.Standing: {"standing", "站着"}, rules.Sitting: {"sitting", "坐着"}, rules.Lying: {"lying down", "趴着"},
	rules.Sleeping: {"sleeping", "在睡觉"}, rules.Hunched: {"hunched", "弓着背"},
	rules.Prayer: {"chest down, hips up", "前身伏地"}, rules.Collapsed: {"collapsed", "瘫倒"},
}

var expressions = words[rules.Expression]{
	rules.Happy: {"happy", "开心"}, rules.Relaxed: {"relaxed", "放松"}, rules.Alert: {"alert", "机警"},
	rules.Neutral: {"calm", "平静"}, rules.Dull: {"listless", "没精神"}, rules.Anxious: {"anxious", "不安"},
	rules.Fearful: {"frightened", "害怕"}, rules.Pained: {"pained", "痛苦"},
}

var environments = words[rules.Environment]{
	rules.Indoor: {"indoors", "室内"}, rules.Outdoor: {"outdoors", "户外"}, rules.Vehicle: {"in a vehicle", "车里"},
	rules.Clinic: {"at a clinic", "诊所"}, rules.Kennel: {"in a kennel", "笼舍"},
}

var activities = words[puppal.ActivityKind]{
	puppal.Feeding: {"meal", "吃饭"}, puppal.Dosing: {"medicine", "吃药"}, puppal.Weighing: {"weight", "体重"},
	"walk": {"walk", "散步"}, "toilet": {"toilet", "如厕"}, "play": {"play", "玩耍"}, "water": {"water", "喝水"},
	"sleep": {"sleep", "睡觉"}, "grooming": {"grooming", "洗护"}, "training": {"training", "训练"}, "vet": {"vet visit", "看兽医"},
}

var outcomes = words[puppal.Outcome]{
	puppal.Eaten: {"eaten", "吃完了"}, puppal.Partial: {"partly eaten", "吃了一部分"}, puppal.Refused: {"refused", "没吃"},
	puppal.Given: {"given", "已喂"}, puppal.Missed: {"missed", "没喂"},
}

var directions = words[rules.Direction]{
	rules.Rising: {"rising", "上升"}, rules.Steady: {"steady", "平稳"}, rules.Declining: {"declining", "下降"},
	rules.Unknown: {"not enough days yet", "天数还不够"},
}

// Sign names a sign.
func Sign(l lang.Language, code rules.Code) string { return signs.in(l, code) }

// Posture names a posture.
func Posture(l lang.Language, p rules.Posture) string { return postures.in(l, p) }

// Expression names an expression.
func Expression(l lang.Language, e rules.Expression) string { return expressions.in(l, e) }

// Environment names an environment.
func Environment(l lang.Language, e rules.Environment) string { return environments.in(l, e) }

// ActivityKind names a kind of activity.
func ActivityKind(l lang.Language, k puppal.ActivityKind) string { return activities.in(l, k) }

// Outcome names how a meal or a dose went.
func Outcome(l lang.Language, o puppal.Outcome) string { return outcomes.in(l, o) }

// Direction names a trend's direction.
func Direction(l lang.Language, d rules.Direction) string { return directions.in(l, d) }

// Finding names a finding, and says if it is a repeat or unconfirmed.
func Finding(l lang.Language, f rules.Finding) string {
	text := Sign(l, f.Code)
	if f.Repeat {
		text = l.Format("%s again", "%s（再次出现）", text)
	}
	if f.Unconfirmed {
		text = l.Format("%s (unconfirmed)", "%s（未确认）", text)
	}
	return text
}

// Findings lists findings, each code once.
func Findings(l lang.Language, findings []rules.Finding) string {
	var names []string
	named := map[rules.Code]bool{}
	for _, f := range findings {
		if !named[f.Code] {
			names, named[f.Code] = append(names, Finding(l, f)), true
		}
	}
	return l.List(names)
}

// Activity describes an activity, as in "meal (eaten)".
func Activity(l lang.Language, a puppal.Activity) string {
	name := ActivityKind(l, a.Kind)
	if a.Medication != "" {
		name = a.Medication
	}
	switch {
	case a.Kind == puppal.Weighing:
		return l.Format("%s %g kg", "%s %g 公斤", name, a.WeightKg)
	case a.Outcome != "":
		return l.Format("%s (%s)", "%s（%s）", name, Outcome(l, a.Outcome))
	}
	return name
}
