package chart

import (
	"math/rand/v2"
	"testing"
)

func TestDraw(t *testing.T) {
	got := Draw([]*float64{new(0.0), new(1.0), nil, new(0.5), nil}, 0, 1)
	want := Plot{Line: "M10 100L30 0", Area: "M10 100L30 0V100H10z", Dots: "M10 100h0M30 0h0M70 50h0", Middle: 0.5, High: 1}
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFitLeavesRoomAroundAnyWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		a := 0.05 + 160*random.Float64()*random.Float64()
		b := a * (1 + random.Float64()/10)
		if low, high := Fit([]*float64{&b, nil, &a}); low < 0 || low >= a || high <= b || high > 2.5*b {
			t.Fatalf("%g to %g is drawn from %g to %g", a, b, low, high)
		}
	}
}
