// Package chart lays out a line of daily values, for SVG.
//
// A day without a value is a gap: no line crosses it. Coordinates run from 0 to 100
// on both axes, with the origin at the top left, so a plot stretches to any size.
package chart

import (
	"fmt"
	"math"
	"strings"
)

// A Plot holds SVG paths. Each dot is a line of no length, to be drawn with round ends.
type Plot struct {
	Line, Area, Dots string
	// Low, Middle and High are the values at the bottom, the middle and the top.
	Low, Middle, High float64
}

// Draw lays out values, one a day, between low and high.
func Draw(values []*float64, low, high float64) Plot {
	var line, area, dots strings.Builder
	for i := 0; i < len(values); i++ {
		first := i
		var run []string
		for ; i < len(values) && values[i] != nil; i++ {
			point := fmt.Sprintf("%.4g %.4g", X(i, len(values)), math.Round(1000*(high-*values[i])/(high-low))/10)
			run = append(run, point)
			fmt.Fprintf(&dots, "M%sh0", point)
		}
		if len(run) > 1 {
			points := strings.Join(run, "L")
			fmt.Fprintf(&line, "M%s", points)
			fmt.Fprintf(&area, "M%sV100H%.4gz", points, X(first, len(values)))
		}
	}
	return Plot{line.String(), area.String(), dots.String(), low, math.Round(50*(low+high)) / 100, high}
}

// X returns the middle of day i of n.
func X(i, n int) float64 { return 100 * (float64(i) + 0.5) / float64(n) }

// Fit returns round bounds for some positive values, with room around them so that
// a small change does not look like a large one.
func Fit(values []*float64) (low, high float64) {
	low, high = math.Inf(1), 0
	for _, v := range values {
		if v != nil {
			low, high = min(low, *v), max(high, *v)
		}
	}
	if high == 0 {
		return 0, 1
	}
	room, steps := high/20, math.Pow(10, math.Ceil(-math.Log10(high/10))) // steps to the unit
	return max(0, math.Floor((low-room)*steps)/steps), math.Ceil((high+room)*steps) / steps
}
