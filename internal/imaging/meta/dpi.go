package meta

import "math"

const metresPerInch = 0.0254

// DPIFromMetres returns the resolution of x by y pixels per metre, as PNG and BMP
// state it. Unless both are positive, none is stated.
func DPIFromMetres(x, y int) DPI {
	if x <= 0 || y <= 0 {
		return DPI{}
	}
	return DPI{perInch(x), perInch(y)}
}

// perInch takes anything within one pixel per metre of a whole resolution to
// stand for it, because some writers round and others truncate.
func perInch(perMetre int) float64 {
	exact := float64(perMetre) * metresPerInch
	if whole := math.Round(exact); whole > 0 && math.Abs(whole-exact) < metresPerInch {
		return whole
	}
	return exact
}

// PerMetre returns the resolution in pixels per metre, from 1 to the most that a
// signed 32-bit field holds, or zeros if none is stated.
func (d DPI) PerMetre() (x, y int) {
	if d.X > 0 && d.Y > 0 {
		return perMetre(d.X), perMetre(d.Y)
	}
	return 0, 0
}

func perMetre(dpi float64) int { return int(max(1, min(math.Round(dpi/metresPerInch), math.MaxInt32))) }
