package rules

import "slices"

// A Direction says which way a measure is going.
type Direction string

// The directions. With too few days it is [Unknown].
const (
	Rising    Direction = "rising"
	Steady    Direction = "steady"
	Declining Direction = "declining"
)

// A Trend describes one measure over some days.
type Trend struct {
	Direction Direction `json:"direction"`
	// Change is the rise of the best straight line, from the first day with data to the last.
	Change *float64 `json:"change"`
	Mean   *float64 `json:"mean"`
	Days   int      `json:"days_with_data"`
}

// Trends describes the measures that owners ask about.
type Trends struct {
	Health    Trend `json:"health"`
	Happiness Trend `json:"happiness"`
	Energy    Trend `json:"energy"`
}

// TrendsOf describes consecutive days, as [Span] gives them.
func TrendsOf(days []Day) Trends {
	return Trends{healthTrend(days), trendOf(days, dayHappiness), trendOf(days, dayEnergy)}
}

// healthTrend weighs the trends of the terms, so that one which comes or goes,
// as feeding does when meals are not logged, is not taken for a change.
func healthTrend(days []Day) Trend {
	trend := trendOf(days, dayHealth)
	if trend.Change == nil || slices.ContainsFunc(days, Day.stated) {
		return trend
	}
	var changes [len(termWeights)]*float64
	for i := range changes {
		changes[i] = trendOf(days, func(d Day) *float64 { return d.values()[i] }).Change
	}
	trend.Change = weigh(changes)
	trend.Direction = direction(trend.Change)
	return trend
}

func trendOf(days []Day, value func(Day) *float64) Trend {
	var xs, ys []float64
	for i, day := range days {
		if y := value(day); y != nil {
			xs, ys = append(xs, float64(i)), append(ys, *y)
		}
	}
	trend := Trend{Direction: Unknown, Mean: rounded(mean(ys)), Days: len(ys)}
	if len(ys) < TrendMinDays {
		return trend
	}
	var covariance, variance float64
	meanX, meanY := *mean(xs), *mean(ys)
	for i, x := range xs {
		covariance += (x - meanX) * (ys[i] - meanY)
		variance += (x - meanX) * (x - meanX)
	}
	trend.Change = new(Round(covariance / variance * (xs[len(xs)-1] - xs[0])))
	trend.Direction = direction(trend.Change)
	return trend
}

func direction(change *float64) Direction {
	switch {
	case change == nil:
		return Unknown
	case above(change, TrendAbove):
		return Rising
	case below(change, -TrendAbove):
		return Declining
	}
	return Steady
}
