package datasaver

import (
	"satchel/internal/datasaver/budget"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/ledger"
	"satchel/internal/tool"
	"satchel/internal/units"
)

// Forecast is the result of data_forecast.
type Forecast struct {
	TotalBytes int64              `json:"total_bytes"`
	Total      string             `json:"total"` // in words, with its certainty
	Certainty  forecast.Certainty `json:"certainty"`
	// LowerBound means that the real total may be any amount more.
	LowerBound bool `json:"lower_bound"`
	// OverheadBytes is what the forecast's own lookups cost.
	OverheadBytes int64 `json:"overhead_bytes"`
	// BudgetLeftBytes is null without a budget.
	BudgetLeftBytes *int64 `json:"budget_left_bytes"`
	// FitsBudget is null if only the unknown part of the total could fail to fit.
	FitsBudget *bool  `json:"fits_budget"`
	Items      []Item `json:"items"`
	tool.Notes
}

// An Item is one download.
type Item struct {
	Kind       string             `json:"kind"`
	Target     string             `json:"target"`
	Ecosystem  forecast.Name      `json:"ecosystem"`
	Bytes      *int64             `json:"bytes"` // null if unknown
	Certainty  forecast.Certainty `json:"certainty"`
	LowerBound bool               `json:"lower_bound"`
	Note       string             `json:"note"`
	Files      int                `json:"files"`
	Heaviest   []File             `json:"heaviest,omitempty"`
	Cheaper    string             `json:"cheaper,omitempty"`

	oftenLarge bool // the part of it that is not known
}

// Headline names the item and gives its size.
func (i Item) Headline() string {
	var bytes int64
	if i.Bytes != nil {
		bytes = *i.Bytes
	}
	return ledger.OneLine(i.Kind+" "+i.Target) + ": " + Amount(bytes, i.Certainty)
}

// A File is one package, layer or file of an item.
type File struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

func summarize(items []Item, overhead int64) *Forecast {
	f := &Forecast{Certainty: forecast.Exact, OverheadBytes: overhead, Items: append([]Item{}, items...)}
	for _, item := range items {
		f.Certainty = f.Certainty.And(item.Certainty)
		if item.Bytes != nil {
			f.TotalBytes += *item.Bytes
		}
	}
	if f.LowerBound = f.Certainty == forecast.AtLeast; !f.LowerBound {
		f.FitsBudget = new(true)
	} else if f.TotalBytes == 0 {
		f.Certainty = forecast.Unknown
	}
	f.Total = Amount(f.TotalBytes, f.Certainty)
	return f
}

// Demand returns what the budget needs to know.
func (f *Forecast) Demand() budget.Demand {
	d := budget.Demand{Bytes: units.Data(f.TotalBytes), Unbounded: f.LowerBound}
	for _, item := range f.Items {
		d.OftenLarge = d.OftenLarge || item.oftenLarge
	}
	return d
}

func (f *Forecast) weigh(standing budget.Standing) {
	if b, limited := standing.Tightest(); limited {
		f.BudgetLeftBytes = new(int64(max(b.Left, 0)))
	}
	if standing.Judge(f.Demand()) == budget.OverBudget {
		f.FitsBudget = new(false)
	}
}

// Amount puts a size and its certainty in words.
func Amount(bytes int64, certainty forecast.Certainty) string {
	size := units.Data(bytes).String()
	switch certainty {
	case forecast.Unknown:
		return "unknown"
	case forecast.Estimate:
		return "about " + size
	case forecast.AtLeast:
		return "at least " + size
	case forecast.AtMost:
		return "at most " + size
	default:
		return size
	}
}
