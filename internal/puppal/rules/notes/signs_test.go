package notes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func ExampleSigns() {
	for _, sign := range Signs("No vomiting, but he WOULDN'T touch his dinner. 还有点瘸", "dog") {
		fmt.Printf("%s: %s\n", sign.Code, sign.Words)
	}
	// Output:
	// not_eating: WOULDN'T touch his dinner
	// limping: 瘸
}

// wantCodes checks exact results. A key is the codes in order, and its value is notes separated by bars.
func wantCodes(t *testing.T, species string, table map[string]string) {
	t.Helper()
	for want, notes := range table {
		for note := range strings.SplitSeq(notes, "|") {
			note = strings.TrimSpace(note)
			if got := codesOf(note, species); !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("%s, %q: got %v, want [%s]", species, note, Signs(note, species), want)
			}
		}
	}
}

func TestTheRulesExamples(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"":           "no signs of vomiting or diarrhea | no longer limping | never skipped a pill | 没有呕吐 | 不吐了",
		"not_eating": "no vomiting but not eating | 没吐，但是不吃饭",
		"vomit":      "hasn't stopped vomiting | barfed on the rug | 不知道有没有呕吐 | 不停呕吐",
		"poison":     "got at my raisins | licked up some antifreeze | 误食了老鼠药",
		"collapse":   "went limp and won't respond | won't wake up",
		"lost":       "the gate was open and he's gone | 跑丢了",
	})
}

func TestNegationReachesOnlyWhatItDenies(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"": `no coughing, vomiting or limping | no vomiting/diarrhea | no vomiting, diarrhea, limping | I didn't notice any blood | he doesn't seem to be in pain |
			not refusing food | vomiting? no. | seizure free | 无呕吐腹泻 | 没有流血 | 未见呕吐、腹泻及抽搐 | 没有不吃饭 | no 呕吐 | he never stops eating`,
		"vomit": `no walk today because he vomited | didn't like the food and vomited | no diarrhea, vomited twice | no he threw up | I can't believe he threw up | didn't notice he had vomited | 特别想吐 | can't stop vomiting |
			never vomited like this before | not just vomiting | stopped vomiting at noon but it started again | no vomiting until this morning | 没拉稀 吐了两次 | 没有腹泻，吐了 | 忍不住吐了 | 是不是吐了`,
		"not_eating vomit":          "not eating and vomiting | not eating, vomiting | not eating/vomiting | 不吃饭、呕吐 | no appetite, vomiting",
		"not_eating lethargy vomit": "not eating, lethargic, vomiting",
		"not_eating":                "No he won't eat | I can't get him to eat | won't play or eat | he stopped eating | still hasn't eaten yet | I haven't seen him eat all day",
		"limping":                   "not limping as much | no vomiting. Limping though | no vomiting\nlimping a bit",
		"breathing":                 "stopped breathing | I don't think he's breathing | not sure if he's breathing | 没有呼吸了",
		"pained":                    "not without pain",
	})
}

func TestDoubtAlertsButSupposingAndHistoryDoNot(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"":        "if he vomits I'll call | let me know if he has diarrhea | he had a seizure two years ago | as a puppy he ate chocolate | 如果它不吃饭怎么办 | 小时候抽搐过",
		"vomit":   "not sure if he vomited | I wonder if he threw up | what do I do if he keeps vomiting | 好像吐了",
		"poison":  "he might have eaten a grape | what should I do if he ate chocolate | not sure whether he ate any raisins | I don't think he ate the chocolate but the wrapper is empty",
		"seizure": "he had a seizure last year and just had another one | just like last year he had a seizure | the seizure has stopped | first seizure since last year",
		"pained":  "acts as if he is in pain",
		"limping": "limping on the leg he had surgery on last year | my 9 year old is limping",
	})
}

func TestOnlyThePetCounts(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"":         "I threw up | my kid ate chocolate | I haven't eaten all day | my neighbour's dog got hit by a car | 我吐了 | 我儿子拉肚子 | my leg is bleeding",
		"vomit":    "I think he vomited | I found vomit | my son saw him vomit | my dog vomited | I got home and vomit was everywhere | 我家狗吐了 | 给我吐了一地 | I have a cold and he is vomiting",
		"poison":   "my kid fed him grapes | I gave him ibuprofen | my son dropped a grape and he ate it | I saw him eat chocolate | I didn't see him eat the chocolate but it's gone",
		"trauma":   "another dog bit him | I stepped on his paw | a car hit Ziggy",
		"lost":     "I lost him | I can't find him | I can't find Ziggy | Ziggy is gone",
		"no_urine": "I haven't seen him pee since yesterday",
	})
}

func TestHarmlessWordsHideNoEmergency(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"missed_medication": "forgot his seizure tablets | didn't give him his evening meds | we're out of meds | 忘了喂癫痫药",
		"seizure":           "gave his seizure tablets but he had a seizure | he had a seizure on the sofa",
		"poison":            "the chocolate lab ate chocolate | ate a brownie off the coffee table | he ate a little bit of chocolate | he bit into an onion | he drank my coffee | ate 2 or 3 grapes | ate what looks like rat poison | 吃了很多巧克力 | 吃了放在桌上的葡萄 | 吃了我的巧克力",
		"collapse":          "collapsed on the kitchen floor | passed out on the sofa and won't wake up | collapsed after the walk",
		"swallowed_object":  "ate his dinner and then ate a sock | 吃完饭又吞了一只袜子",
		"vomit":             "吐舌头，然后吐了 | threw up on the bed",
		"trauma":            "he got bit by a dog | a dog bit her",
		"lost":              "he ran away | she escaped from the garden",
	})
}

func TestAVagueSignYieldsToAnExactOneInTheSameWords(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"pained":          "his tail is swollen",
		"swollen_abdomen": "his belly is swollen",
		"facial_swelling": "his muzzle is swollen",
		"vomit pained":    "he threw up and his tail is swollen",
	})
}

func TestSpecies(t *testing.T) {
	wantCodes(t, "dog", map[string]string{"": "nibbled a lily | he is panting", "dog_panting_at_rest": "panting at rest"})
	wantCodes(t, " Cat", map[string]string{"poison": "nibbled a lily", "cat_open_mouth": "he is panting | panting at rest"})
	wantCodes(t, "", map[string]string{"poison": "nibbled a lily"})
}

func TestSpelling(t *testing.T) {
	wantCodes(t, "dog", map[string]string{
		"":         "he was whispering | mopping the floor | what a blessing | a bit confusing | no vomitting | \xff\xfe | |",
		"vomit":    "vomitting | vomitted | vomitng | pukin | 🤮 | ｖｏｍｉｔ | vo\u200bmit | 嘔吐",
		"diarrhea": "diarrhoea | diarhhea | diarrhae | 拉 肚 子",
		"lethargy": "lethargik | letargic | 沒精神",
		"limping":  "hobbilng | hobling | limpping",
		"urgent":   "helpppp!!! | 🆘",
	})
}

func TestWordsAreAsTyped(t *testing.T) {
	for note, want := range map[string]string{
		"Oh no… Ｈｅ ＴＨＲＥＷ  ＵＰ!!":     "ＴＨＲＥＷ  ＵＰ",
		"He didn’t eat.":            "didn’t eat",
		"牠誤食了老鼠藥，怎麼辦":               "誤食了老鼠藥",
		"🙈 café trip, ate a grape!": "ate a grape",
	} {
		if signs := Signs(note, "dog"); len(signs) != 1 || signs[0].Words != want {
			t.Errorf("%q: got %v, want %q", note, signs, want)
		}
	}
}

func TestEveryCodeIsFoundInBothLanguages(t *testing.T) {
	notes := map[string][2]string{
		"hunched": {"hunched over", "弓着背"}, "pained": {"whimpering", "很疼"}, "prayer": {"in the prayer position", "祈祷姿势"},
		"limb_lifted": {"holding up a paw", "抬着左前腿"}, "limping": {"hobbling", "瘸了"}, "collapse": {"fainted", "昏迷"},
		"dog_panting_at_rest": {"keeps panting", "趴着也喘"}, "cat_open_mouth": {"open-mouth breathing", "张口呼吸"},
		"breathing": {"wheezing", "喘不上气"}, "pale_blue_gums": {"blue gums", "舌头发紫"}, "heavy_drool": {"drooling a lot", "一直流口水"},
		"vomit": {"spewed", "吐了"}, "diarrhea": {"the squirts", "窜稀"}, "not_eating": {"off his food", "厌食"},
		"swollen_abdomen": {"bloated", "腹胀"}, "straining": {"straining to pee", "排尿困难"}, "no_urine": {"can't pee", "尿闭"},
		"skin_patch": {"a rash", "长癣"}, "eye_discharge": {"weepy eyes", "眼屎很多"}, "wound": {"a gash", "划伤了"},
		"bleeding": {"nosebleed", "便血"}, "facial_swelling": {"swollen muzzle", "嘴巴肿了"}, "heavy_bleeding": {"blood everywhere", "血流不止"},
		"head_pressing": {"head pressing", "头顶着墙"}, "seizure": {"convulsing", "癫痫发作"}, "dull": {"seems depressed", "闷闷不乐"},
		"anxious": {"restless", "很焦虑"}, "hiding": {"hiding", "躲起来了"}, "fearful": {"cowering", "很害怕"}, "lethargy": {"listless", "无精打采"},
		"hazard_in_reach": {"pills on the floor", "地上有碎玻璃"}, "missed_medication": {"missed a dose", "漏喂药"}, "poison": {"overdose", "中毒"},
		"swallowed_object": {"ate a coin", "误吞硬币"}, "trauma": {"got run over", "出车祸了"}, "lost": {"went missing", "走失"}, "urgent": {"SOS", "救命"},
	}
	for _, code := range Codes() {
		for _, note := range notes[code] {
			if got := codesOf(note, ""); !slices.Contains(got, code) {
				t.Errorf("%q: got %v, want %s", note, got, code)
			}
		}
	}
}
