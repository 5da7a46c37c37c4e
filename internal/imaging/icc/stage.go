package icc

import "errors"

// A pixel is a colour on its way through a transform. Only CMYK has a fourth channel.
type pixel [4]float32

// A stage transforms a row of pixels in place.
type stage func(row []pixel)

// evaluate takes one device colour, with channels in [0, 1], through the whole transform.
func (p *Profile) evaluate(device [4]float64) pixel {
	var row [1]pixel
	for i, c := range p.input {
		row[0][i] = unit(float32(c(device[i])))
	}
	p.finish(row[:])
	return row[0]
}

// finish takes pixels from the input curves through the rest of the transform.
func (p *Profile) finish(row []pixel) {
	for _, stage := range p.stages {
		stage(row)
	}
	p.last.apply(row)
}

// An affine is a matrix followed by an offset.
type affine struct {
	matrix matrix
	offset vector
}

func (a affine) then(next affine) affine {
	offset := next.matrix.apply(a.offset)
	for i := range offset {
		offset[i] += next.offset[i]
	}
	return affine{next.matrix.times(a.matrix), offset}
}

func (a affine) apply(row []pixel) {
	var m [3][4]float32
	for i, r := range a.matrix {
		m[i] = [4]float32{float32(r[0]), float32(r[1]), float32(r[2]), float32(a.offset[i])}
	}
	for i := range row {
		c := &row[i]
		x, y, z := c[0], c[1], c[2]
		c[0] = m[0][0]*x + m[0][1]*y + m[0][2]*z + m[0][3]
		c[1] = m[1][0]*x + m[1][1]*y + m[1][2]*z + m[1][3]
		c[2] = m[2][0]*x + m[2][1]*y + m[2][2]*z + m[2][3]
	}
}

// labToRelativeXYZ takes encoded CIELAB to XYZ as a fraction of white.
func labToRelativeXYZ(scale float32) stage {
	return func(row []pixel) {
		for i := range row {
			c := &row[i]
			y := (c[0]*scale*100 + 16) * (1.0 / 116)
			x := y + (c[1]*scale*255-128)*(1.0/500)
			z := y - (c[2]*scale*255-128)*(1.0/200)
			c[0], c[1], c[2] = labInverse(x), labInverse(y), labInverse(z)
		}
	}
}

// A grid is a colour look-up table with one, three or four inputs and three outputs.
type grid struct {
	axes  []axis
	nodes table
}

type axis struct{ points, stride int }

// readGrid reads a grid with the given points along each axis, and returns the
// bytes after it.
func readGrid(b, points []byte, width int) (grid, []byte, error) {
	g := grid{axes: make([]axis, len(points))}
	size := uint64(3)
	for i := len(points) - 1; i >= 0; i-- {
		if points[i] < 2 {
			return grid{}, nil, errors.New("its grid has fewer than two points")
		}
		g.axes[i] = axis{int(points[i]), int(size)}
		size *= uint64(points[i])
	}
	var err error
	g.nodes, b, err = readSamples(b, size, width)
	return g, b, err
}

// A step is the way along one axis from a cell's first node: to the next node,
// and the fraction of that at which the pixel lies.
type step struct {
	stride   int
	fraction float32
}

// locate returns the offset of the cell that holds x.
func (a axis) locate(x float32) (int, step) {
	x = unit(x) * float32(a.points-1)
	cell := min(int(x), a.points-2)
	return cell * a.stride, step{a.stride, x - float32(cell)}
}

// interpolate is tetrahedral in the last three axes and linear in any before.
func (g grid) interpolate(row []pixel) {
	linear, solid := len(g.axes) != 3, max(0, len(g.axes)-3)
	for i := range row {
		c := &row[i]
		var cell int
		var u, v, w step
		if len(g.axes) >= 3 {
			var atU, atV, atW int
			atU, u = g.axes[solid].locate(c[solid])
			atV, v = g.axes[solid+1].locate(c[solid+1])
			atW, w = g.axes[solid+2].locate(c[solid+2])
			cell = atU + atV + atW
			u, v = ordered(u, v)
			v, w = ordered(v, w)
			u, v = ordered(u, v)
		}
		if !linear {
			c[0], c[1], c[2] = tetrahedron(g.nodes[cell:], u, v, w)
			continue
		}
		at, t := g.axes[0].locate(c[0])
		x0, y0, z0 := tetrahedron(g.nodes[cell+at:], u, v, w)
		x1, y1, z1 := tetrahedron(g.nodes[cell+at+t.stride:], u, v, w)
		c[0], c[1], c[2] = x0+t.fraction*(x1-x0), y0+t.fraction*(y1-y0), z0+t.fraction*(z1-z0)
	}
}

func ordered(a, b step) (larger, smaller step) {
	if a.fraction < b.fraction {
		return b, a
	}
	return a, b
}

// tetrahedron weighs the four nodes met by taking steps in order of falling fraction.
func tetrahedron(nodes table, u, v, w step) (x, y, z float32) {
	a, b := nodes[:3], nodes[u.stride:][:3]
	c, d := nodes[u.stride+v.stride:][:3], nodes[u.stride+v.stride+w.stride:][:3]
	wa, wb, wc, wd := 1-u.fraction, u.fraction-v.fraction, v.fraction-w.fraction, w.fraction
	return wa*a[0] + wb*b[0] + wc*c[0] + wd*d[0],
		wa*a[1] + wb*b[1] + wc*c[1] + wd*d[1],
		wa*a[2] + wb*b[2] + wc*c[2] + wd*d[2]
}
