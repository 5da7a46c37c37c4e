package icc

import "math"

type (
	vector [3]float64
	matrix [3]vector // by rows
)

// d50 is the white of the profile connection space, in XYZ.
var d50 = vector{0.9642, 1, 0.8249}

// bradford takes XYZ to cone responses (annex E.3).
var bradford = matrix{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}

func diagonal(v vector) matrix { return matrix{{v[0], 0, 0}, {0, v[1], 0}, {0, 0, v[2]}} }

func (m matrix) apply(v vector) (out vector) {
	for i, row := range m {
		out[i] = row[0]*v[0] + row[1]*v[1] + row[2]*v[2]
	}
	return out
}

func (m matrix) transposed() (out matrix) {
	for i, row := range m {
		out[0][i], out[1][i], out[2][i] = row[0], row[1], row[2]
	}
	return out
}

func (m matrix) times(n matrix) (out matrix) {
	for i, row := range m {
		out[i] = n.transposed().apply(row)
	}
	return out
}

func (m matrix) inverse() matrix {
	var adjugate matrix
	for i := range 3 {
		for j := range 3 {
			a, b, c, d := (i+1)%3, (i+2)%3, (j+1)%3, (j+2)%3
			adjugate[j][i] = m[a][c]*m[b][d] - m[a][d]*m[b][c]
		}
	}
	scale := 1 / m.times(adjugate)[0][0]
	return diagonal(vector{scale, scale, scale}).times(adjugate)
}

// A chromaticity is a colour's CIE x and y.
type chromaticity struct{ x, y float64 }

func (c chromaticity) xyz() vector { return vector{c.x / c.y, 1, (1 - c.x - c.y) / c.y} }

// A gamut is the primaries and white of an RGB space.
type gamut struct{ red, green, blue, white chromaticity }

// adaptation takes XYZ under the gamut's white to XYZ under D50.
func (g gamut) adaptation() matrix {
	from, to := bradford.apply(g.white.xyz()), bradford.apply(d50)
	gain := vector{to[0] / from[0], to[1] / from[1], to[2] / from[2]}
	return bradford.inverse().times(diagonal(gain)).times(bradford)
}

// toPCS takes the gamut's linear RGB to the connection space.
func (g gamut) toPCS() matrix {
	primaries := matrix{g.red.xyz(), g.green.xyz(), g.blue.xyz()}.transposed()
	return g.adaptation().times(primaries).times(diagonal(primaries.inverse().apply(g.white.xyz())))
}

// encodeSRGB is sRGB's curve from light to signal (IEC 61966-2-1).
func encodeSRGB(linear float64) float64 {
	if linear <= 0.0031308 {
		return 12.92 * linear
	}
	return 1.055*math.Pow(linear, 1/2.4) - 0.055
}

// labInverse undoes the cube root of CIELAB.
func labInverse(t float32) float32 {
	if t > 6.0/29 {
		return t * t * t
	}
	return (t - 4.0/29) * (108.0 / 841)
}
