package resample

import "math"

// An axis says how each new sample along one side is made from a window of old
// ones. Windows never move backwards.
type axis []window

// A window weighs consecutive old samples. Its weights add up to one.
type window struct {
	first   int
	weights []float64
}

func (w window) end() int { return w.first + len(w.weights) }

// newAxis makes n samples from the stretch [from, to) of a side of the given
// length. The curve widens when reducing, and may reach beyond the stretch.
func newAxis(c curve, length int, from, to float64, n int) axis {
	scale := (to - from) / float64(n)
	widening := max(scale, 1)
	reach := float64(c.radius) * widening
	a := make(axis, n)
	for i := range a {
		centre := from + (float64(i)+0.5)*scale
		first, end := max(int(centre-reach+0.5), 0), min(int(centre+reach+0.5), length)
		a[i] = window{first, make([]float64, end-first)}
		c.sample(a[i].weights, (float64(first)+0.5-centre)/widening, 1/widening)
	}
	return a
}

// forChroma adapts a to a chroma plane of the given length, whose samples cover
// oldStep pixels before resizing and newStep after. The result does in one pass
// what upsampling, resizing and downsampling would do in three.
func (a axis) forChroma(length, oldStep, newStep int) axis {
	if newStep == 2 {
		a = a.halved()
	}
	if oldStep == 2 {
		a = a.fromHalved(length)
	}
	return a
}

// halved averages the new samples in pairs.
func (a axis) halved() axis {
	pairs := make(axis, (len(a)+1)/2)
	for i := range pairs {
		left, right := a[2*i], a[min(2*i+1, len(a)-1)]
		pair := window{left.first, make([]float64, right.end()-left.first)}
		for _, w := range [...]window{left, right} {
			for j, weight := range w.weights {
				pair.weights[w.first+j-pair.first] += weight / 2
			}
		}
		pairs[i] = pair
	}
	return pairs
}

// fromHalved reads each old pixel as 3/4 of its own chroma sample and 1/4 of
// the next nearest, as package raster does.
func (a axis) fromHalved(length int) axis {
	folded := make(axis, len(a))
	for i, w := range a {
		first, last := max(w.first-1, 0)/2, min(w.end()/2, length-1)
		weights := make([]float64, last-first+1)
		for j, weight := range w.weights {
			pixel := w.first + j
			near, far := pixel/2, min(max(pixel/2-1+pixel%2*2, first), last)
			weights[near-first] += weight * 3 / 4
			weights[far-first] += weight / 4
		}
		folded[i] = window{first, weights}
	}
	return folded
}

// A table is an axis in the form that the kernels read. Every window has the
// same even number of taps, made up with weights of zero.
type table struct {
	first  []int32
	taps   int
	fixed  []int16 // weights times 1<<shift, for bytes
	shift  int
	floats []float32 // weights for floats
}

func (a axis) emptyTable() *table {
	t := &table{first: make([]int32, len(a))}
	for i, w := range a {
		t.first[i], t.taps = int32(w.first), max(t.taps, len(w.weights))
	}
	t.taps += t.taps % 2
	return t
}

func (a axis) floatTable() *table {
	t := a.emptyTable()
	t.floats = make([]float32, len(a)*t.taps)
	for i, w := range a {
		for j, weight := range w.weights {
			t.floats[i*t.taps+j] = float32(weight)
		}
	}
	return t
}

// fixedTable rounds the running total of each window instead of each weight, so
// that the weights add up exactly and a flat area stays flat.
func (a axis) fixedTable() *table {
	t := a.emptyTable()
	t.fixed, t.shift = make([]int16, len(a)*t.taps), a.finestShift()
	one := float64(int(1) << t.shift)
	for i, w := range a {
		total, rounded := 0.0, 0.0
		for j, weight := range w.weights {
			total += weight
			next := math.Floor(total*one + 0.5)
			t.fixed[i*t.taps+j], rounded = int16(next-rounded), next
		}
	}
	return t
}

// finestShift returns the most fraction bits with which a weight fits in 16
// bits and a weighted sum of bytes, overshoot included, in 32.
func (a axis) finestShift() int {
	largest := 0.0
	for _, w := range a {
		for _, weight := range w.weights {
			if weight > largest {
				largest = weight
			}
		}
	}
	shift := 22
	for math.Ldexp(largest, shift) >= math.MaxInt16-1 {
		shift--
	}
	return shift
}

// reads returns the old samples [first, end) under the windows [from, to),
// padding included.
func (t *table) reads(from, to int) (first, end int) {
	return int(t.first[from]), int(t.first[to-1]) + t.taps
}
