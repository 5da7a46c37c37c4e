package simd

// A Grid addresses rows of samples: (x, y) is Pix[Origin+y*Stride+x].
type Grid[T any] struct {
	Pix            []T
	Origin, Stride int
}

// From returns the grid whose top left corner is g's (x, y).
func (g Grid[T]) From(x, y int) Grid[T] {
	g.Origin += y*g.Stride + x
	return g
}

// UpsideDown returns the first rows of g in reverse order.
func (g Grid[T]) UpsideDown(rows int) Grid[T] {
	g = g.From(0, rows-1)
	g.Stride = -g.Stride
	return g
}

// Transpose writes the columns of src, which has the given size, as the rows of dst.
func Transpose[T uint8 | uint16 | float32](dst, src Grid[T], width, height int) {
	for y := range height {
		for x, v := range src.Pix[src.Origin+y*src.Stride:][:width] {
			dst.Pix[dst.Origin+x*dst.Stride+y] = v
		}
	}
}
