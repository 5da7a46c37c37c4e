// Package forecasttest holds what the tests of several ecosystems share.
package forecasttest

import (
	"testing"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
)

// Downloads returns what an ecosystem recognises in shell text, which must parse.
func Downloads(tb testing.TB, ecosystem forecast.Ecosystem, terminal command.Terminal, text string) (found []forecast.Download) {
	tb.Helper()
	invocations, err := command.Parse(text, terminal)
	if err != nil {
		tb.Fatal(err)
	}
	for _, invocation := range invocations {
		found = append(found, ecosystem.Recognize(invocation)...)
	}
	return found
}
