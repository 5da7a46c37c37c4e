// Package ceil divides and rounds up, to count the blocks that cover a length.
package ceil

import "image"

// Div returns n divided by a positive size, rounded up. n must be above -size.
func Div(n, size int) int { return (n + size - 1) / size }

// DivPoint is [Div] along each axis.
func DivPoint(p, size image.Point) image.Point { return image.Pt(Div(p.X, size.X), Div(p.Y, size.Y)) }
