package loose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// A time in the profile makes PupPal remind a sitter every day. So one is taken only
// from a field that holds nothing but times of day, and never from prose.

var (
	clockSeparator = regexp.MustCompile(`(?i)[,;&/，、；和]|\band\b`)
	// "times": 2 is not two o'clock, nor is "schedule": "12h" noon.
	countOrInterval = regexp.MustCompile(`(?i)^(?:\d\d? ?h?|\d\.\d+)$`)
	meantAsClock    = regexp.MustCompile(`^\d\d?:\d\d$`)

	howOften = regexp.MustCompile(`frequency|interval|repeat|every|days|week|month|needed|^prn$|^day$`) // of a key
	everyDay = regexp.MustCompile(`(?i)daily|(a|per|each|every|/) ?day|morning|evening|night|\b[sbtq]id\b|(every |q)(4|6|8|12|24) ?h|[每一][天日]`)
	someDays = regexp.MustCompile(`(?i)other|second|third|alternate|except|week|month|fortnight|year|need|\bprn\b|every \w+ days|` +
		`(mon|tues|wednes|thurs|fri|satur|sun)day|\b(mon|tue|wed|thu|fri|sat|sun)\b|隔|周|星期|月|必要|需要|每\S{1,2}天`)
	course = regexp.MustCompile(`(?i)\bfor \w+ \w+`) // "for two weeks" says how long, not how often

	nothing = []string{"none", "no", "n/a", "false", "无", "没有"}
)

// clocks returns the times of day that a value lists, or nil if it says anything else too.
func (v Value) clocks(check *puppal.Checker) (clocks []rules.Clock) {
	if v.Kind == Object {
		return nil
	}
	for _, word := range clockSeparator.Split(v.Words(), -1) {
		if word = strings.TrimSpace(word); word == "" {
			continue
		}
		clock, err := puppal.ParseClock(v.Path, word)
		if meantAsClock.MatchString(word) {
			check.Fail(err)
		}
		if err != nil || countOrInterval.MatchString(word) {
			return nil
		}
		clocks = append(clocks, clock)
	}
	return clocks
}

// daily reports whether each member that says how often the thing is done says every day.
func (o *opened) daily() bool {
	return !slices.ContainsFunc(o.rest, func(v Value) bool {
		words := course.ReplaceAllString(v.Words(), "")
		if howOften.MatchString(fold(v.Key)) && !strings.HasPrefix(fold(v.Key), "duration") {
			return words != "false" && (!everyDay.MatchString(words) || someDays.MatchString(words))
		}
		return v.is("schedule", "when") && v.Kind == Scalar && someDays.MatchString(words)
	})
}

// takeClocks removes the members that are daily times, and returns them.
func (o *opened) takeClocks(check *puppal.Checker) (all []rules.Clock) {
	if !o.daily() {
		return nil
	}
	o.takeIf(func(v Value) bool {
		if !v.is("time", "times", "at", "schedule", "meal_times") {
			return false
		}
		clocks := v.clocks(check)
		all = append(all, clocks...)
		return clocks != nil
	})
	return all
}

func (o *opened) takeNotes() string { return o.take("notes", "note", "instructions") }

func meals(check *puppal.Checker, v Value) []puppal.Meal { return mealsLike(check, v, puppal.Meal{}) }

// mealsLike reads meals, which have the time and the food of like unless they give their own.
func mealsLike(check *puppal.Checker, v Value, like puppal.Meal) (meals []puppal.Meal) {
	for _, item := range v.list() {
		if item.Kind == Object {
			meals = append(meals, mealsOf(check, item.open(), like)...)
		} else if clocks := item.clocks(check); clocks != nil && like.Time == "" {
			meals = append(meals, at(clocks, like)...)
		} else {
			meal := like
			meal.Notes = join(like.Notes, item.Words())
			meals = append(meals, meal)
		}
	}
	return meals
}

func mealsOf(check *puppal.Checker, o *opened, like puppal.Meal) (meals []puppal.Meal) {
	meal := puppal.Meal{Time: like.Time, Food: cmp.Or(o.take("food", "brand", "food_type"), like.Food)}
	if meal.Amount = o.take("amount", "portion", "quantity"); meal.Amount != "" {
		meal.Amount = strings.TrimSpace(meal.Amount + " " + o.take("unit"))
	}
	daily, clocks, notes := o.daily(), o.takeClocks(check), o.takeNotes()
	o.takeIf(func(v Value) bool { // the meals inside it: by their time, in a list, or by a name such as breakfast
		inner := puppal.Meal{Food: meal.Food}
		hasObjects := slices.ContainsFunc(v.list(), func(item Value) bool { return item.Kind == Object })
		switch keyed := Field(v.Path, v.Key).clocks(check); {
		case !daily:
			return false
		case len(keyed) == 1:
			inner.Time = keyed[0]
		case !hasObjects:
			return false
		case !v.is("meals", "schedule", "times"):
			inner.Notes = v.Key
		}
		meals = append(meals, mealsLike(check, v, inner)...)
		return true
	})
	meal.Notes = join(like.Notes, notes, o.words())
	switch {
	case clocks != nil:
		return append(at(clocks, meal), meals...)
	case len(meals) == 0 || meal.Amount+meal.Notes != "" || meal.Time != "" ||
		!slices.ContainsFunc(meals, func(m puppal.Meal) bool { return m.Food == meal.Food }):
		return append(meals, meal)
	}
	return meals
}

func at(clocks []rules.Clock, meal puppal.Meal) (meals []puppal.Meal) {
	for _, meal.Time = range clocks {
		meals = append(meals, meal)
	}
	return meals
}

var (
	medicineKeys = []string{"name", "medication", "medicine", "drug"}
	dosageKeys   = []string{"dosage", "dose", "amount"}
	detailKeys   = slices.Concat(medicineKeys, dosageKeys, []string{"time", "times", "frequency", "schedule", "notes", "note", "instructions"})
)

func medications(check *puppal.Checker, v Value) (all []puppal.Medication) {
	for _, item := range v.list() {
		switch {
		case item.Kind != Object:
			if name, notes, _ := strings.Cut(item.Words(), "\n"); !slices.Contains(nothing, strings.ToLower(item.Words())) {
				all = append(all, puppal.Medication{Name: name, Notes: notes})
			}
		case slices.ContainsFunc(item.Items, func(member Value) bool { return member.is(detailKeys...) }):
			all = append(all, medication(check, item.open(), ""))
		default:
			all = append(all, medicationsByName(check, item)...)
		}
	}
	return all
}

// medicationsByName reads an object such as {"Apoquel": "5.4 mg"}.
func medicationsByName(check *puppal.Checker, object Value) (all []puppal.Medication) {
	for _, v := range object.open().rest {
		if v.Kind == Object {
			all = append(all, medication(check, v.open(), v.Key))
		} else {
			all = append(all, puppal.Medication{Name: v.Key, Notes: v.Words()})
		}
	}
	return all
}

func medication(check *puppal.Checker, o *opened, key string) puppal.Medication {
	m := puppal.Medication{Name: aside(o.take(medicineKeys...), key), Dosage: o.take(dosageKeys...)}
	if m.Dosage != "" {
		m.Dosage = strings.TrimSpace(m.Dosage + " " + o.take("unit"))
	}
	m.Times = o.takeClocks(check)
	m.Notes = join(o.takeNotes(), o.words())
	return m
}
