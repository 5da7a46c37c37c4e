package voice

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model/prose"
	"satchel/internal/puppal/rules"
)

// lines are ways of saying one thing, or things to say in one place.
type lines []lang.Text

// template returns a greeting, facts, musings and a farewell. Lines are offered in
// order of importance and taken if they fit. Each is shorter than the gap between
// the least and the most, so the last musings always bring the text into range.
func (d day) template() string {
	want := d.length()
	greeting, farewell := rotate(d.greetings(), d.serial())[0].In(d.Language), d.turn(farewells[d.mood])[0].In(d.Language)
	var told, mused []string
	text := func(extra ...string) string {
		return d.Language.Sentences(slices.Concat([]string{greeting}, told, mused, extra, []string{farewell})...)
	}
	offer := func(to *[]string, line lang.Text) {
		if want.measure(text(line.In(d.Language))) <= want.most {
			*to = append(*to, line.In(d.Language))
		}
	}
	for _, fact := range d.facts[:d.pressing] {
		offer(&told, d.turn(sayings[fact])[0])
	}
	musings := d.musings()
	offer(&mused, musings[0])
	for _, line := range d.smallTalk() {
		offer(&told, line)
	}
	for _, musing := range musings[1:] {
		if want.measure(text()) < want.least {
			offer(&mused, musing)
		}
	}
	return text()
}

// smallTalk returns a few of the facts that are not pressing, since all would make a
// list. On a sombre day they are told without jokes, and after a high alert not at all.
func (d day) smallTalk() (talk lines) {
	const most = 3
	if d.mood == puppal.Unwell {
		return nil
	}
	facts := rotate(d.facts[d.pressing:], d.serial())
	for _, fact := range facts[:min(most, len(facts))] {
		if d.sombre() {
			talk = append(talk, sayings[fact][0])
		} else {
			talk = append(talk, d.turn(sayings[fact])[0])
		}
	}
	return talk
}

// serial rises by one a day, from a different start for each pet.
func (d day) serial() int {
	return int(uint32(d.Date.Since("2000-01-01"))%(1<<20) + crc32.ChecksumIEEE([]byte(d.Name))%1000)
}

// turn returns some lines with today's first. Each has its day before any has another,
// and they are shuffled each time round, so that the same lines do not always meet.
func (d day) turn(all lines) lines {
	round := rand.New(rand.NewPCG(uint64(d.serial()/len(all)), uint64(crc32.ChecksumIEEE([]byte(all[0].EN)))))
	all = slices.Clone(all)
	round.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return rotate(all, d.serial())
}

func rotate[S ~[]E, E any](items S, by int) S {
	if len(items) == 0 {
		return nil
	}
	by %= len(items)
	return slices.Concat(items[by:], items[:by])
}

func (d day) greetings() lines {
	if d.sombre() {
		return sombreGreetings[d.mood]
	}
	return d.tone().greetings
}

// tone returns the first that the owner's words suggest, or else the first to suit the species.
func (d day) tone() tone {
	for _, words := range []string{d.Personality.Tone, strings.Join(d.Personality.Traits, ", ")} {
		if i := slices.IndexFunc(tones, func(t tone) bool { return suggests(words, t.cue) }); i >= 0 {
			return tones[i]
		}
	}
	return tones[slices.IndexFunc(tones, func(t tone) bool { return t.catlike == (d.Species == rules.Cat) })]
}

var negated = prose.Words(`(not|never) (very |at all )?\w+`, `不[太爱]?\p{Han}{2}`)

func suggests(words string, cue prose.Pattern) bool { return cue.In(negated.Remove(words)) }

// musings claim nothing about yesterday. The pet's own come first.
func (d day) musings() lines {
	if d.sombre() {
		if d.mood == puppal.Wistful {
			return slices.Concat(lines{d.tone().longing}, d.turn(longings), d.turn(comforts))
		}
		return slices.Concat(lines{d.tone().confiding}, d.turn(comforts))
	}
	own := d.tone().musings
	character := strings.Join(append([]string{d.Personality.AgeVoice}, d.Personality.Traits...), ", ")
	for _, quirk := range quirks {
		if suggests(character, quirk.cue) {
			own = slices.Concat(own, quirk.musings)
		}
	}
	own, kind := d.turn(own), dogMusings
	if d.Species == rules.Cat {
		kind = catMusings
	}
	return slices.Concat(own[:1], d.turn(kind)[:1], own[1:2], d.turn(daydreams))
}
