package notes

// separateTicks puts a comma between the items of a checklist, so that a tick touches only its own:
// "food ✅ meds ❌" and "✅ food ❌ meds" then say the same. A sentence's first tick decides which it is.
func (v *vocabulary) separateTicks(tokens []token) []token {
	done, missed, open := v.symbols["✅"], v.symbols["❌"], v.symbols["⬜"]
	stop, colon, comma := v.symbols["."], v.symbols[":"], token{shape: mark, word: v.symbols[","]}
	separated := make([]token, 0, len(tokens))
	decided, leading := false, false
	for i, t := range tokens {
		if t.shape != picture || t.word != done && t.word != missed && t.word != open {
			decided = decided && t.word != stop
			separated = append(separated, t)
			continue
		}
		before, after := separated[len(separated)-1], tokens[i+1] // a note starts and ends with a mark
		if !decided {
			decided, leading = true, before.word == stop || before.word == colon
		}
		switch {
		case after.shape == mark || leading && before.shape == mark:
			separated = append(separated, t)
		case leading:
			separated = append(separated, comma, t)
		default:
			separated = append(separated, t, comma)
		}
	}
	return separated
}
