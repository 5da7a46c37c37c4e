package modeltest

import (
	"encoding/json"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
)

// Sight returns an answer to [Photo], for a photo with some writing in it.
// A visible pet passes for a dog and for a cat.
func Sight(o rules.Observation, writing string) string {
	subject, concern, food := "room", "none", "none"
	if o.PetVisible {
		subject = "dog_and_cat"
	}
	if len(o.Signs) > 0 {
		concern = "visible"
	}
	if o.Eating {
		food = "eating"
	}
	var confidence any = o.Confidence
	if o.Confidence == Healthy().Confidence {
		confidence = "high"
	}
	return encode(object{
		"caption": "A scripted scene.", "writing": writing, "subject": subject, "posture": o.Posture, "expression": o.Expression,
		"environment": o.Environment, "concern": concern, "signs": o.Signs, "food": food, "quality": o.Quality, "confidence": confidence,
	})
}

// Monologue returns an answer to [Voice].
func Monologue(text string) string { return encode(object{"monologue": text}) }

// Prose returns an answer to [Handbook].
func Prose(p puppal.Prose) string {
	return encode(object{"behavior_tips": p.Tips, "checkin_instructions": p.Instructions, "closing": p.Closing})
}

func (s *Server) answer(r Request) string {
	s.mu.Lock()
	see, quotes, scripted := s.see, s.quotes, s.answers[r.Task]
	if len(scripted) > 1 {
		s.answers[r.Task] = scripted[1:]
	}
	if r.Task == Photo && len(scripted) == 0 && len(s.next) > 0 {
		next := s.next[0]
		see, s.next = func([]byte) rules.Observation { return next }, s.next[1:]
	}
	s.mu.Unlock()

	var brief struct {
		Language string
		Mood     puppal.Mood
	}
	_ = json.Unmarshal([]byte(r.Data), &brief) // only prose has either
	language := lang.English
	if strings.Contains(brief.Language, "Chinese") {
		language = lang.Chinese
	}
	switch {
	case len(scripted) > 0:
		return scripted[0]
	case r.Task == Photo:
		return Sight(see(r.Image), "")
	case r.Task == Note:
		return encode(object{"signs": append([]rules.Quote{}, quotes...)})
	case r.Task == Voice:
		return Monologue(monologue(language, brief.Mood))
	case r.Task == Handbook:
		return Prose(advice(language))
	}
	return encode(object{"square": "yellow", "background": "green"})
}

// monologue claims nothing, so it is true of any day.
func monologue(l lang.Language, mood puppal.Mood) string {
	ending := l.Pick("Come and find me when you have a moment.", "等你有空了，就来找我吧。")
	if mood == puppal.Unwell {
		ending = l.Pick("I was not myself, so please call my vet.", "昨天的事让人担心，请帮我问问兽医。")
	}
	return l.Sentences(l.Pick(
		"Morning, my person. I have been thinking about you, which is how I spend most of my time. "+
			"I know the sound of your steps and the smell of your sleeves, and I would know them anywhere. "+
			"There is a place beside me that is just your size, and I am keeping it warm until you come and sit in it.",
		"早上好，我的家人。我又在想你了，我的大部分时间都是这样度过的。我认得你的脚步声，也认得你袖口的味道，不管走到哪里都不会认错。"+
			"我身边有一个位置，大小刚好适合你，我会一直把它焐得暖暖的，等你过来坐下。你不用说什么特别的话，只要叫一声我的名字，我就会抬起头来望着你，把心里的话慢慢说给你听。"),
		ending)
}

func advice(l lang.Language) puppal.Prose {
	return puppal.Prose{
		Tips: []string{
			l.Pick("Speak softly and let your guest come to you.", "说话轻一些，等小家伙自己靠近你。"),
			l.Pick("Keep a familiar blanket in a quiet corner.", "在安静的角落放上熟悉的毯子。"),
		},
		Instructions: l.Pick("Send a clear photo in the morning and in the evening, with a short note.", "早晚各发一张清晰的照片，并附上简短的留言。"),
		Closing:      l.Pick("Thank you for being such a kind friend.", "谢谢你这么用心地照顾。"),
	}
}
