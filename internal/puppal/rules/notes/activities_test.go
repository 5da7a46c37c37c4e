package notes

import (
	"os"
	"strings"
	"testing"
)

func describe(done []Activity) string {
	var parts []string
	for _, a := range done {
		parts = append(parts, strings.TrimSuffix(a.Kind+":"+a.Outcome, ":"))
	}
	return strings.Join(parts, " ")
}

func wantActivities(t *testing.T, table map[string]string) {
	t.Helper()
	for want, notes := range table {
		for note := range strings.SplitSeq(notes, "|") {
			if got := describe(Activities(note)); got != want {
				t.Errorf("%q: got [%s], want [%s]", strings.TrimSpace(note), got, want)
			}
		}
	}
}

func TestActivities(t *testing.T) {
	wantActivities(t, map[string]string{
		"meal:eaten": `ate all his breakfast | fed | Fed him at 8 | dinner done | she ate well | licked the bowl clean | had breakfast | he ate | Breakfast ✅ | just fed Max | wolfed down his dinner |
			饭吃完了 | 吃了早饭 | 吃得很香 | 喂过饭了 | 吃飽了 | 喂了`,
		"meal:partial": "ate half his dinner | only ate a few bites | picked at her food | didn't finish breakfast | barely ate | ate about 1/2 of it | 只吃了一半 | 饭没吃完 | 狗粮剩了一半",
		"meal:refused": "wouldn't touch her dinner | didn't eat | refused breakfast | food untouched | fed him but he didn't eat | 不吃饭 | 晚饭一口都没吃",
		"medication:given": `gave his pill | Meds given | gave Max his evening tablets | she took her antibiotic | insulin done at 8:15 | 💊✅ | gave his seizure tablets | had his meds | pill went down fine |
			gave the pill in cheese | gave his pill and he threw up | gave his pill, is that ok? | 药喂了 | 已喂药 | 吃过药了 | 打了胰岛素 | 藥已經餵了 | 喂了 pill`,
		"medication:missed": "forgot his pill | didn't give the insulin | refused her tablet | gave the pill but he spat it out | Gave his pill. He spat it out | 忘了喂药 | 药没喂 | 喂了药又吐出来了",
		"walk":              "walked him | went for a long walk | 30 min walk | took her for a walk | back from our walk | walk done | 遛完了 | 散步了半小时 | 刚遛了狗",
		"toilet":            "peed and pooped | did his business | used the litter box | poop was normal | 拉了 | 大小便正常",
		"play":              "played fetch | we had a game of tug | 玩了一会儿球",
		"water":             "drank lots of water | refilled her water | 喝了很多水",
		"sleep":             "napping | slept all night | 睡着了",
		"grooming":          "brushed her | gave him a bath | trimmed his nails | 洗了澡",
		"training":          "practiced recall | did some training | 训练了十分钟",
		"vet":               "took him to the vet | back from the vet | 去了宠物医院",

		"meal:eaten medication:given walk": "Ate breakfast, had his pill and we went for a walk | 吃了早饭，喂了药，遛完了",
		"meal:eaten meal:refused":          "ate breakfast but refused dinner",
		"walk toilet":                      "walked him, he pooped, will feed him later",
		"meal:eaten walk":                  "had dinner and a walk | fed and walked",
	})
}

func TestWhatWasNotDoneIsNoActivity(t *testing.T) {
	wantActivities(t, map[string]string{
		"": `hasn't eaten yet | not fed yet | no walk today | didn't poop | going for a walk later | about to feed him | will take him to the vet | did he eat? | has she been fed? |
			I had dinner | I slept badly | if he ate his dinner | walked him yesterday | needs a bath | never played | I'm fed up | 还没吃饭 | 等下去遛狗 | 吃饭了吗 | 没有洗澡 | 我吃了晚饭 | 明天去医院`,
	})
}

func TestNoDoseIsLoggedInDoubt(t *testing.T) {
	const notes = `hasn't had his pill yet | will give his pill at 8 | pill will be given at 8 | about to give the insulin | did you give his pill? | has he had his meds | meds given? |
		I think I gave his pill | not sure if he took his pill | he should have had his pill | gave his pill yesterday | gave his meds last night | tried to give the tablet | pill not given |
		no meds given | almost gave him his pill twice | I took my pills | I had my meds | picked up his meds | got his meds from the vet | his pills are finished | pills to be given with food |
		meds are given twice a day | he usually takes his pill | gave him ibuprofen | thought you gave his pill | nobody gave him his pill | make sure he's had his pill | once he's had his pill we'll go |
		I never gave his pill | haven't given the meds | can't remember if I gave the pill | gave his pill but found it on the floor later | took his pill and spat it out |
		gave him dinner but not his pill | gave him a treat instead of his pill | had dinner, pill next | if he took his pill | pill needs to be given | he may have swallowed the pill | I got his pills ready |
		forgot whether I gave his pill | I doubt he swallowed the pill | gave his pill a miss | was the pill given | took a great shot of him | did my meditation | he ate the cheese and left the pill |
		还没喂药 | 等下喂药 | 药喂了吗 | 药喂了没 | 准备喂药了 | 该吃药了 | 药好像吃了 | 昨天喂了药 | 我吃了药 | 记得喂药 | 药还没吃 | 吃了药再睡 | 不知道吃了药没有 | 药吃完了，要再买 | 没有喂过药 | 要喂药了 | 药快吃完了 | 偷吃了药`
	for note := range strings.SplitSeq(notes, "|") {
		if got := describe(Activities(note)); strings.Contains(got, "given") {
			t.Errorf("%q: got [%s]", strings.TrimSpace(note), got)
		}
	}
}

func TestTerseLogs(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/activities/logs.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[2:] {
		want, note, _ := strings.Cut(strings.TrimSpace(line), " | ")
		got := describe(Activities(strings.ReplaceAll(note, `\n`, "\n")))
		if want == "no dose" && !strings.Contains(got, "given") {
			continue
		}
		if got != strings.Trim(want, "-") {
			t.Errorf("%q: got [%s], want [%s]", note, got, want)
		}
	}
}
