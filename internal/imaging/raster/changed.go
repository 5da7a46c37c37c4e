package raster

import (
	"bytes"
	"image"
)

// ChangedSince returns the bounds of the pixels whose samples differ from those
// of before, which must have m's size, layout and subsampling. They are empty if
// none does. Palettes are not compared.
func (m *Image) ChangedSince(before *Image) image.Rectangle {
	var changed image.Rectangle
	for i, plane := range m.Planes {
		step := m.Step(i)
		for y := range plane.Height {
			var left, right int
			if m.Deep {
				left, right = changedSpan(Row[uint16](before.Planes[i], y), Row[uint16](plane, y))
			} else if a, b := before.Planes[i].Row(y), plane.Row(y); !bytes.Equal(a, b) {
				left, right = changedSpan(a, b)
			}
			changed = changed.Union(image.Rect(left*step.X, y*step.Y, right*step.X, (y+1)*step.Y))
		}
	}
	return changed.Intersect(m.bounds())
}

func changedSpan[T Sample](a, b []T) (left, right int) {
	right = len(a)
	for left < right && a[left] == b[left] {
		left++
	}
	for left < right && a[right-1] == b[right-1] {
		right--
	}
	return left, right
}
