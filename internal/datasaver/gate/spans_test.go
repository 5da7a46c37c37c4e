package gate

import (
	"os"
	"strings"
	"testing"

	"satchel/internal/datasaver/ledger"
	"satchel/internal/datasaver/meter"
)

func TestModelRequestsThatEatTheBudgetAreReportedOnceADay(t *testing.T) {
	b := newBench(t)
	b.Meter = meter.New(os.Getpid())
	spans := NewSpans(b.Gate)
	defer spans.Close()
	warning := func() string {
		defer spans.Stop("1", false)
		return strings.Join(spans.Start(t.Context(), Call{ID: "1", Kind: Model, Source: "big"}, Ticket{}), "")
	}
	b.Spend(ledger.Tool, "", 200*mb)
	b.Spend(ledger.Model, "", 200*mb)
	before := warning()
	b.Spend(ledger.Model, "", 60*mb)
	if first, second := warning(), warning(); before != "" || !strings.Contains(first, "alone have used 260 MB of the 500 MB") || second != "" {
		t.Errorf("got %q, %q and %q", before, first, second)
	}
}
