package meta_test

import (
	"math"
	"testing"

	"satchel/internal/imaging/meta"
)

func TestWholeResolutionsSurviveMetres(t *testing.T) {
	for n := 1.0; n <= 9600; n++ {
		want := meta.DPI{X: n, Y: 2 * n}
		if got := meta.DPIFromMetres(want.PerMetre()); got != want {
			t.Fatalf("%v came back as %v", want, got)
		}
	}
}

func TestDPIFromMetres(t *testing.T) {
	for _, test := range []struct {
		name string
		x, y int
		want meta.DPI
	}{
		{"rounded", 2835, 3780, meta.DPI{X: 72, Y: 96}},
		{"truncated", 2834, 3779, meta.DPI{X: 72, Y: 96}},
		{"not whole", 2800, 1, meta.DPI{X: 71.12, Y: 0.0254}},
		{"half stated", 2835, 0, meta.DPI{}},
		{"negative", -2835, 2835, meta.DPI{}},
	} {
		if got := meta.DPIFromMetres(test.x, test.y); math.Hypot(got.X-test.want.X, got.Y-test.want.Y) > 1e-9 {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestPerMetreFitsItsField(t *testing.T) {
	for dpi, want := range map[meta.DPI][2]int{{}: {0, 0}, {X: 72}: {0, 0}, {X: 1e-9, Y: 1e30}: {1, math.MaxInt32}} {
		if x, y := dpi.PerMetre(); [2]int{x, y} != want {
			t.Errorf("%v: got %d by %d, want %v", dpi, x, y, want)
		}
	}
}
