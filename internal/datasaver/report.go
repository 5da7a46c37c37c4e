package datasaver

import (
	"fmt"

	"satchel/internal/datasaver/forecast"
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
	// FitsBudget is null if the total has no upper bound.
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

// Amount puts a size and its certainty in words. In the data saver
// a KB is 1024 bytes and an MB 1024 of those.
func Amount(bytes int64, certainty forecast.Certainty) string {
	var size string
	switch b := units.Bytes(bytes); {
	case b < units.KiB:
		size = units.Count(int(b), "byte")
	case b < units.MiB:
		size = fmt.Sprintf("%.0f KB", float64(b)/float64(units.KiB))
	case b < units.GiB:
		size = fmt.Sprintf("%.1f MB", float64(b)/float64(units.MiB))
	default:
		size = fmt.Sprintf("%.2f GB", float64(b)/float64(units.GiB))
	}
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
