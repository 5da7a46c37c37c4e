package gate

import (
	"fmt"
	"slices"
	"strings"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/ledger"
)

// maxItems is how many of a command's downloads a message names.
const maxItems = 3

const (
	downloadAdvice = "Do not retry it or fetch the same data another way. Use what is already on disk, or something smaller " +
		"(data_forecast sizes a command), or tell the user what you need and its size."
	webAdvice = "Do not retry it or fetch the same data another way. Work with what you have, or tell the user what you need."
)

func aboutDownload(call Call, f *datasaver.Forecast, s budget.Standing, r budget.Reason) string {
	size := f.Total
	if f.Certainty == forecast.Unknown {
		size = "an unknown amount"
	}
	sentences := []string{fmt.Sprintf("Data Saver: `%s` will download %s.", ledger.Excerpt(call.Detail), size), whatIsLeft(s, r)}
	var cheaper, items []string
	for i, item := range f.Items {
		if way := "Cheaper: " + ledger.OneLine(item.Cheaper) + "."; item.Cheaper != "" && len(cheaper) < maxItems && !slices.Contains(cheaper, way) {
			cheaper = append(cheaper, way)
		}
		switch {
		case i == maxItems:
			items = append(items, fmt.Sprintf("And %d more.", len(f.Items)-i))
		case i < maxItems && item.Note != "":
			items = append(items, fmt.Sprintf("%s (%s).", ledger.Excerpt(item.Headline()), ledger.Excerpt(item.Note)))
		case i < maxItems && len(f.Items) > 1:
			items = append(items, ledger.Excerpt(item.Headline())+".")
		}
	}
	return strings.Join(slices.Concat(sentences, cheaper, items), " ")
}

func aboutWeb(call Call, s budget.Standing) string {
	return fmt.Sprintf("Data Saver: %s uses the network. %s A yes covers the web, browser and media tools for the rest of today.",
		ledger.OneLine(call.Source), whatIsLeft(s, budget.OverBudget))
}

func whatIsLeft(s budget.Standing, r budget.Reason) string {
	b, limited := s.Tightest()
	held := ""
	if s.Held > 0 {
		held = fmt.Sprintf(", with %v set aside for other downloads", s.Held)
	}
	switch {
	case !limited:
		return "There is no budget."
	case b.Expired:
		return "The prepaid bundle has ended."
	case b.Left <= 0:
		return fmt.Sprintf("The %v budget for %s is spent%s.", b.Limit, b.Label, held)
	case r == budget.OverBudget:
		return fmt.Sprintf("Only %v of the %v budget for %s is left%s.", b.Left, b.Limit, b.Label, held)
	default:
		return fmt.Sprintf("%v of the %v budget for %s is left%s.", b.Left, b.Limit, b.Label, held)
	}
}

// prompt names the ID too, since some hosts answer no for an absent user and show only this.
func prompt(facts, id string) string {
	if id == "" {
		return facts
	}
	return fmt.Sprintf("%s To allow it later: `satchel data allow %s`.", facts, id)
}

// refusal has no ID to give if the ledger is in trouble.
func refusal(facts, advice, id string, trouble error) string {
	way := fmt.Sprintf("The user can allow it by running `satchel data allow %s` themselves; then repeat exactly the same call.", id)
	if trouble != nil {
		way = fmt.Sprintf("The user can lift the gate with `satchel data pause` (%s).", datasaver.Troubles(trouble)[0])
	}
	return facts + " It was not run. " + advice + " " + way
}

// loosening finishes a sentence that has reached its "would".
func loosening(start string) (prompt, refusal string) {
	facts := start + " loosen the data budget, which is the user's to decide."
	return facts, facts + " It was not run. Do not retry it or work around it. If the user wants it, they can run it themselves."
}
