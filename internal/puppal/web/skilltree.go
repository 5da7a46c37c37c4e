package web

import (
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// A skill is a milestone in words: what it gives, and how to reach it.
type skill struct {
	icon             string
	name, gives, how lang.Text
}

var skillsByMilestone = map[puppal.Milestone]skill{
	puppal.FirstCheckIn: {
		"camera", lang.T("First check-in", "第一次打卡"),
		lang.T("The timeline has begun.", "时间线开始了。"), lang.T("Take a photo or log anything.", "拍一张照片，或记录任何一件事。"),
	},
	puppal.FirstHealth: {
		"heart", lang.T("Health score", "健康分"),
		lang.T("Each day with a clear photo gets a score.", "有清晰照片的每一天都有健康分。"),
		lang.T("Take a clear photo, and let a model or yourself label it.", "拍一张清晰的照片，由模型或你自己标注。"),
	},
	puppal.FirstTrend: {
		"chart", lang.T("Trends", "趋势"),
		lang.T("PupPal can tell rising from declining.", "PupPal 能分辨上升和下降了。"),
		lang.T("Get a health score on %d days in one week.", "一周内有 %d 天得到健康分。", rules.TrendMinDays),
	},
	puppal.FirstBaseline: {
		"sprout", lang.T("Knows what is usual", "了解日常状态"),
		lang.T("A drop from the usual mood or energy is noticed.", "心情或精力低于平时会被发现。"),
		lang.T("Keep going for %d days, with clear photos on at least %d.", "坚持 %d 天，其中至少 %d 天有清晰照片。", rules.BaselineDays, rules.BaselineMinDays),
	},
	puppal.FirstActivity: {
		"play", lang.T("Activity", "活动量"),
		lang.T("Each day’s activity is compared with the usual.", "每天的活动量会与平时比较。"),
		lang.T("Once the usual is known, take %d photos in a day.", "了解日常状态后，一天拍 %d 张照片。", rules.ActivityPhotos),
	},
	puppal.FirstFeeding: {
		"meal", lang.T("Appetite", "食欲"),
		lang.T("Meals count towards health, and refusals are noticed.", "进食计入健康分，拒食会被发现。"), lang.T("Log a meal.", "记录一顿饭。"),
	},
	puppal.FirstWeight: {
		"weight", lang.T("Weight chart", "体重曲线"),
		lang.T("Weights go on the chart and into the vet’s report.", "体重会进入图表和给兽医的报告。"), lang.T("Log a weight.", "记录一次体重。"),
	},
	puppal.FirstReview: {
		"sleep", lang.T("Nightly review", "每晚回顾"),
		lang.T("Each day is summed up in the evening.", "每天晚上会有一份小结。"),
		lang.T("Check in, then wait for %s.", "打卡后等到 %s。", rules.ReviewAt),
	},
	puppal.FirstVoice: {
		"sun", lang.T("Morning voice", "早安心声"),
		lang.T("Your pet tells you about yesterday.", "宠物会跟你聊聊昨天。"), lang.T("It comes by itself at %s.", "每天 %s 自动送达。", rules.VoiceAt),
	},
	puppal.FirstHandbook: {
		"book", lang.T("Handbook", "照看手册"),
		lang.T("A sitter gets your instructions, word for word.", "照看人会收到你的原话说明。"), lang.T("Plan care with a sitter.", "安排一次寄养。"),
	},
	puppal.FirstSitter: {
		"shield", lang.T("Care watch", "寄养守护"),
		lang.T("A sitter’s check-ins are watched more closely.", "照看人的打卡会被更仔细地留意。"), lang.T("Have a sitter check in.", "请照看人打一次卡。"),
	},
}

func skillName(l lang.Language, m puppal.Milestone) string { return skillsByMilestone[m].name.In(l) }

// A leaf is a skill as it stands for a pet.
type leaf struct {
	Icon, Name, Text string
	Unlocked         time.Time
}

// A branch is skills that build on one another.
type branch struct {
	Name   string
	Leaves []leaf
}

func (v *visit) branch(name string, milestones ...puppal.Milestone) branch {
	b := branch{Name: name}
	for _, m := range milestones {
		s, unlocked := skillsByMilestone[m], v.pet.Unlocked[m]
		text := s.gives
		if unlocked.IsZero() {
			text = s.how
		}
		b.Leaves = append(b.Leaves, leaf{s.icon, s.name.In(v.l), text.In(v.l), unlocked})
	}
	return b
}

func (v *visit) skillTree() error {
	return v.show("skills", data{"Unlocked": len(v.pet.Unlocked), "Skills": len(skillsByMilestone), "Branches": []branch{
		v.branch(v.l.Pick("Watching", "观察"), puppal.FirstCheckIn, puppal.FirstHealth, puppal.FirstTrend, puppal.FirstBaseline, puppal.FirstActivity),
		v.branch(v.l.Pick("Routine", "日常"), puppal.FirstFeeding, puppal.FirstWeight),
		v.branch(v.l.Pick("Every day", "每一天"), puppal.FirstReview, puppal.FirstVoice),
		v.branch(v.l.Pick("Sharing care", "托付照看"), puppal.FirstHandbook, puppal.FirstSitter),
	}})
}
