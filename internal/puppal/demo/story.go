package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/skills"
)

// The story, in days before today: a weekend with no check-in, the dog off colour
// for three days, and later three days with a sitter, one of which has a scare.
const (
	days                 = 30
	gapFrom, gapTo       = 22, 21
	unwellFrom, unwellTo = 15, 13
	careFrom, careTo     = 5, 3
	scare                = 4
)

const dog, cat = "momo", "miso"

func dogProfile(l lang.Language) puppal.Profile {
	kibble := l.Pick("Salmon kibble", "三文鱼狗粮")
	return puppal.Profile{
		Name: l.Pick("Momo", "毛毛"), Species: rules.Dog, Breed: l.Pick("Shiba Inu", "柴犬"), Age: l.Pick("4 years", "4 岁"),
		WeightKg: 9.6, Timezone: puppal.LocalZone(),
		Feeding: []puppal.Meal{{Time: "08:00", Food: kibble, Amount: "80 g"}, {Time: "18:00", Food: kibble, Amount: "90 g"}},
		Medications: []puppal.Medication{{
			Name: l.Pick("Joint chew", "关节咀嚼片"), Dosage: l.Pick("1 chew", "1 片"), Times: []rules.Clock{"08:00"}, Notes: l.Pick("With breakfast", "随早饭喂"),
		}},
		Allergies:   []string{l.Pick("Chicken", "鸡肉")},
		Behavior:    l.Pick("Pulls towards squirrels. Shy for the first few minutes, then your best friend.", "见到松鼠会猛冲。刚见面有点害羞，熟了就很黏人。"),
		Vet:         sampleVet(l),
		Personality: puppal.Personality{Tone: l.Pick("playful", "活泼"), Traits: []string{l.Pick("curious", "好奇"), l.Pick("food-loving", "贪吃")}},
	}
}

func catProfile(l lang.Language) puppal.Profile {
	return puppal.Profile{
		Name: l.Pick("Miso", "米团"), Species: rules.Cat, Breed: l.Pick("British Shorthair", "英国短毛猫"), Age: l.Pick("7 years", "7 岁"),
		WeightKg: 4.4, Timezone: puppal.LocalZone(), Vet: sampleVet(l),
		Feeding:     []puppal.Meal{{Time: "08:00", Food: l.Pick("Wet food", "猫罐头"), Amount: l.Pick("1 pouch", "1 包")}},
		Behavior:    l.Pick("Indoor cat. Keep the balcony door shut.", "不出门，请关好阳台门。"),
		Personality: puppal.Personality{Tone: l.Pick("dignified", "高冷"), Traits: []string{l.Pick("sleepy", "爱睡觉")}},
	}
}

func sampleVet(l lang.Language) puppal.Contact {
	return puppal.Contact{Name: l.Pick("Sample Vet Clinic", "示例宠物医院"), Phone: "555-0100"}
}

// month returns everything that happens up to the end of a day.
func (p *player) month(end time.Time) (events []event) {
	profile := dogProfile(p.lang)
	for ago := days; ago >= 0; ago-- {
		date := profile.Date(end).Add(-ago)
		at := func(clock rules.Clock, happen func(context.Context) error) {
			events = append(events, event{date.At(clock, profile.Zone()), happen})
		}
		at(rules.VoiceAt, p.Sweep)
		at(rules.ReviewAt, p.Sweep)
		switch ago {
		case gapFrom, gapTo:
			continue
		case careFrom:
			at("07:30", p.startCare)
		case careTo:
			at("21:30", p.endCare)
		}
		for clock, m := range p.day(ago) {
			at(clock, func(ctx context.Context) error { return p.checkIn(ctx, m) })
		}
	}
	return events
}

// A moment is one check-in.
type moment struct {
	scene
	note       string
	activities []puppal.Activity
}

// day returns a day's check-ins by their time.
func (p *player) day(ago int) map[rules.Clock]moment {
	pick := func(postures ...rules.Posture) rules.Posture { return postures[ago*7%11%len(postures)] }
	face := func(faces ...rules.Expression) rules.Expression { return faces[ago*5%13%len(faces)] }
	meal := puppal.Activity{Kind: puppal.Feeding}
	breakfast := moment{
		scene:      scene{rules.Dog, pick(rules.Sitting, rules.Standing), face(rules.Happy, rules.Alert, rules.Happy), rules.Indoor},
		activities: []puppal.Activity{meal, {Kind: puppal.Dosing}},
	}
	walk := moment{
		scene:      scene{rules.Dog, pick(rules.Running, rules.Walking, rules.Playing), rules.Happy, rules.Outdoor},
		activities: []puppal.Activity{{Kind: "walk"}, {Kind: "toilet"}},
	}
	dinner := moment{
		scene:      scene{rules.Dog, pick(rules.Lying, rules.Sitting, rules.Sleeping), face(rules.Relaxed, rules.Happy), rules.Indoor},
		activities: []puppal.Activity{meal},
	}
	kitty := moment{
		scene:      scene{rules.Cat, pick(rules.Sitting, rules.Lying, rules.Standing), face(rules.Relaxed, rules.Alert, rules.Happy), rules.Indoor},
		activities: []puppal.Activity{meal},
	}
	if ago%7 == 2 {
		breakfast.activities = append(breakfast.activities, puppal.Activity{Kind: puppal.Weighing, WeightKg: []float64{9.6, 9.5, 9.3, 9.6, 9.5}[ago/7]})
	}
	switch ago {
	case unwellFrom:
		dinner.scene, dinner.activities[0].Outcome = scene{rules.Dog, rules.Lying, rules.Dull, rules.Indoor}, puppal.Partial
	case unwellFrom - 1:
		walk.posture, walk.expression = rules.Walking, rules.Neutral
		breakfast.expression = rules.Neutral
		dinner.scene, dinner.activities[0].Outcome = scene{rules.Dog, rules.Lying, rules.Dull, rules.Indoor}, puppal.Partial
	case unwellTo:
		breakfast.scene, breakfast.activities[0].Outcome = scene{rules.Dog, rules.Hunched, rules.Dull, rules.Indoor}, puppal.Partial
		walk.posture, walk.expression = rules.Standing, rules.Dull
		dinner.scene = scene{rules.Dog, rules.Sleeping, rules.Unknown, rules.Indoor}
		dinner.note = p.lang.Pick("Back from the vet. Resting now.", "看完兽医回来了，正在休息。")
	case careFrom:
		walk.note = p.lang.Pick("Made friends with every dog in the park!", "和公园里的每只狗都交上了朋友！")
	case scare:
		walk.note = p.lang.Pick("Threw up a bit of grass, seems cheerful now.", "刚才吐了一点草，现在看着挺精神。")
	case careTo:
		dinner.note = p.lang.Pick("No vomiting today, and the bowl is spotless.", "今天没有呕吐，饭也吃得干干净净。")
	}
	return map[rules.Clock]moment{"08:04": breakfast, "08:11": kitty, "12:40": walk, "18:06": dinner}
}

func (p *player) checkIn(ctx context.Context, m moment) (err error) {
	if p.pictures[m.scene] == nil {
		if p.pictures[m.scene], err = m.draw(); err != nil {
			return err
		}
	}
	labels := rules.Witnessed()
	labels.Posture, labels.Expression, labels.Environment = m.posture, m.expression, m.environment
	sub := skills.Submission{
		PetID: dog, By: p.member, Note: m.note, Activities: m.activities, Labels: &labels,
		// The same bytes would count once, and a JPEG's reader stops at its end mark.
		Photo: fmt.Append(slices.Clip(p.pictures[m.scene]), p.now.Unix()),
	}
	if m.species == rules.Cat {
		sub.PetID = cat
	}
	if p.care.Covers(sub.PetID) && p.care.Status(p.now) == puppal.CareActive {
		sub.By, sub.CareID = puppal.Person{}, p.care.ID
	}
	_, _, err = p.home.Submit(ctx, sub)
	return err
}

func (p *player) startCare(ctx context.Context) (err error) {
	p.care, _, err = p.home.StartCare(ctx, "", puppal.CarePlan{PetIDs: []string{dog}, Sitter: p.lang.Pick("Sample sitter", "示例照看人")})
	return err
}

func (p *player) endCare(ctx context.Context) (err error) {
	p.care, err = p.home.EndCare(ctx, p.care.ID, puppal.Manual)
	return err
}
