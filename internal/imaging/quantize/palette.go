package quantize

import (
	"slices"
)

// refinements is the number of k-means rounds. Further ones gain little.
const refinements = 3

// A sample is a bin of the histogram, taken as one weighted colour.
type sample struct {
	point
	*tally
}

// choosePalette returns at most the given number of colours, sorted.
func choosePalette(h *histogram, colors int) []Pixel {
	var palette []Pixel
	if h.transparent {
		palette = append(palette, Transparent)
	}
	samples := make([]sample, len(h.bins))
	for i := range h.bins {
		samples[i] = sample{h.bins[i].mean(), &h.bins[i].tally}
	}
	centres := cut(samples, colors-len(palette))
	for range refinements {
		centres = refine(centres, samples)
	}
	for _, c := range centres {
		palette = append(palette, c.pixel())
	}
	sortPalette(palette)
	return slices.Compact(palette)
}

// A box is a group of samples that one palette entry would stand for.
type box struct {
	samples []sample
	mean    point
	axis    int   // the channel that varies most
	limit   int32 // the floor of that channel's mean
	spread  int64 // that channel's sum of squared errors
}

func newBox(samples []sample) box {
	var total tally
	var sums, squares [4]int64
	for _, s := range samples {
		total.add(*s.tally)
		for i, v := range s.channels() {
			sums[i] += s.count * int64(v)
			squares[i] += s.count * int64(v*v)
		}
	}
	b := box{samples: samples, mean: total.mean()}
	for i, sum := range sums {
		// This is squares - sum²/count, arranged so as not to overflow.
		floor, rest := sum/total.count, sum%total.count
		if spread := squares[i] - floor*(sum+rest) - rest*rest/total.count; spread > b.spread {
			b.axis, b.limit, b.spread = i, int32(floor), spread
		}
	}
	return b
}

// split parts a box that has some spread at its mean.
func (b box) split() (low, high box) {
	n := 0
	for i, s := range b.samples {
		if s.channels()[b.axis] <= b.limit {
			b.samples[i], b.samples[n] = b.samples[n], s
			n++
		}
	}
	return newBox(b.samples[:n]), newBox(b.samples[n:])
}

// cut splits the box with the largest spread until there are n, and returns
// their means.
func cut(samples []sample, n int) []point {
	boxes := []box{newBox(samples)}
	for len(boxes) < n {
		widest := 0
		for i := range boxes {
			if boxes[i].spread > boxes[widest].spread {
				widest = i
			}
		}
		if boxes[widest].spread == 0 {
			break
		}
		low, high := boxes[widest].split()
		boxes[widest] = low
		boxes = append(boxes, high)
	}
	means := make([]point, len(boxes))
	for i, b := range boxes {
		means[i] = b.mean
	}
	return means
}

// refine moves each centre to the mean of the samples that are nearest to it.
// A centre for opaque pixels is made opaque, and one for no pixels is dropped.
func refine(centres []point, samples []sample) []point {
	type cluster struct {
		tally
		opaque bool
	}
	clusters := make([]cluster, len(centres))
	finder := newFinder(centres, func(point) bool { return true })
	for _, s := range samples {
		c := &clusters[finder.nearest(s.point)]
		c.add(*s.tally)
		c.opaque = c.opaque || s.point.a == 255
	}
	centres = centres[:0]
	for _, c := range clusters {
		if c.count == 0 {
			continue
		}
		mean := c.mean()
		if c.opaque {
			mean.a = 255
		}
		centres = append(centres, mean)
	}
	return centres
}
