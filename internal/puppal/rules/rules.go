// Package rules turns labels into numbers, findings and alerts.
//
// [Assess] scores one check-in against its [History]. [Summarize] makes a [Day]
// of a date's readings, and [ReviewDay] climbs the alert ladder over days.
// [Overdue] and [Silent] say when a sitter has left something too long.
//
// Everything here takes values and returns values. A number that was not measured
// is nil: never zero, and never interpolated.
package rules

import "math"

// Round rounds half up to four decimals, as every number is before a comparison.
func Round(x float64) float64 {
	const slack = 1e-9 // lifts a half that binary fractions left just short
	return math.Floor(x*1e4+0.5+slack) / 1e4
}

func rounded(x *float64) *float64 {
	if x == nil {
		return nil
	}
	return new(Round(*x))
}

func below(x *float64, limit float64) bool { return x != nil && Round(*x) < limit }
func above(x *float64, limit float64) bool { return x != nil && Round(*x) > limit }

// measured returns the values that exist, in order.
func measured[T any](items []T, value func(T) *float64) (values []float64) {
	for _, item := range items {
		if v := value(item); v != nil {
			values = append(values, *v)
		}
	}
	return values
}

func mean(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	var sum float64
	for _, v := range values {
		sum += v
	}
	return new(sum / float64(len(values)))
}

// last returns the final n items, or all if there are fewer.
func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

// endsInRun reports whether the final n items exist and all pass a test.
func endsInRun[T any](items []T, n int, test func(T) bool) bool {
	for _, item := range last(items, n) {
		if !test(item) {
			return false
		}
	}
	return len(items) >= n
}
