package demo

import (
	"bytes"
	"image/jpeg"

	"satchel/internal/puppal/rules"
)

// A scene is what one of the demo's pictures shows. They are drawn, so that nobody
// takes them for a real pet.
type scene struct {
	species     rules.Species
	posture     rules.Posture
	expression  rules.Expression
	environment rules.Environment
}

const (
	ink   paint = 0x3b2f2a
	cream paint = 0xfff6e8
	pink  paint = 0xf08f8f
)

// coat returns the pet's colour, and that of its limbs that are further away.
func (s scene) coat() (near, far paint) {
	if s.species == rules.Cat {
		return 0x8d97a6, 0x737d8d
	}
	return 0xe59a4d, 0xcb7f36
}

func (s scene) draw() ([]byte, error) {
	c := newCanvas()
	if s.environment == rules.Outdoor {
		drawPark(c)
	} else {
		drawRoom(c)
	}
	s.drawPet(c.at(200, 256))
	var file bytes.Buffer
	err := jpeg.Encode(&file, c.image, &jpeg.Options{Quality: 88})
	return file.Bytes(), err
}

func drawPark(c canvas) {
	c.box(0xcfe8f3, 0, 0, canvasWidth, canvasHeight)
	c.oval(0xffe08a, 332, 56, 26, 26)
	c.line(0xffffff, 22, 130, 52, 186, 52)
	c.oval(0xffffff, 160, 42, 19, 17)
	c.oval(0xb5d9a0, 330, 215, 170, 70)
	c.oval(0xa3cf8e, 60, 220, 170, 60)
	c.line(0x9a7050, 12, 50, 130, 50, 200)
	c.oval(0x6fae72, 50, 108, 40, 46)
	c.box(0x8cc47c, 0, 200, canvasWidth, 100)
	c.oval(0x79b26b, 200, 258, 104, 13)
}

func drawRoom(c canvas) {
	c.box(0xf6e7d3, 0, 0, canvasWidth, canvasHeight)
	c.box(0xffffff, 24, 30, 92, 100)
	for _, pane := range []point{{30, 36}, {73, 36}, {30, 83}, {73, 83}} {
		c.box(0xcfe8f3, pane.x, pane.y, 37, 41)
	}
	c.box(0xdcb98f, 0, 205, canvasWidth, 95)
	for _, leaf := range []point{{330, 130}, {352, 108}, {374, 134}} {
		c.line(0x6fae72, 15, 352, 178, leaf.x, leaf.y)
	}
	c.polygon(0xcf7a5a, point{330, 176}, point{374, 176}, point{368, 218}, point{336, 218})
	c.oval(0x7fb3ad, 200, 254, 146, 32)
	c.oval(0x98c4bf, 200, 254, 124, 24)
}

// drawPet draws the pet on the ground at the origin.
func (s scene) drawPet(c canvas) {
	near, far := s.coat()
	switch s.posture {
	case rules.Sitting:
		s.drawTail(c.at(50, -28))
		c.oval(far, 0, -28, 56, 30)
		c.oval(near, 0, -54, 42, 54)
		c.oval(cream, 0, -60, 23, 38)
		for _, x := range []float64{-19, 19} {
			c.line(near, 20, x, -48, x, -8)
			c.oval(cream, x, -3, 13, 8)
		}
		s.drawHead(c.at(0, -128))
	case rules.Lying, rules.Sleeping:
		s.drawTail(c.at(88, -40))
		c.oval(near, 18, -32, 80, 35)
		c.oval(far, 58, -20, 32, 22)
		c.line(cream, 17, -90, -5, -58, -5)
		c.line(cream, 17, -38, -3, -10, -3)
		s.drawHead(c.at(-48, -50))
	default:
		s.drawUpright(c)
	}
}

func (s scene) drawUpright(c canvas) {
	near, far := s.coat()
	stride, back, head := 0.0, 32.0, -118.0
	switch s.posture {
	case rules.Walking:
		stride = 14
	case rules.Running, rules.Playing:
		stride = 30
		c.oval(0xe2574c, -128, -12, 13, 13)
	case rules.Hunched:
		back, head = 44, -78
	}
	s.drawTail(c.at(72, -92))
	for _, hip := range []float64{-26, 52} {
		c.line(far, 18, hip+8, -60, hip+10+stride, -8)
	}
	c.oval(near, 14, -42-back, 66, back)
	for _, hip := range []float64{-26, 52} {
		c.line(near, 19, hip, -62, hip-6-stride, -8)
		c.oval(cream, hip-9-stride, -3, 13, 8)
	}
	s.drawHead(c.at(-48, head))
}

func (s scene) drawTail(c canvas) {
	near, far := s.coat()
	if s.species == rules.Cat {
		c.arc(far, 13, -4, -26, 32, -0.12, 0.25)
		return
	}
	c.oval(near, 6, -8, 22, 22)
	c.arc(cream, 7, 6, -8, 10, 0.45, 1.15)
}

func (s scene) drawHead(c canvas) {
	near, far := s.coat()
	for _, side := range []float64{-1, 1} {
		c.polygon(near, point{side * 46, -12}, point{side * 42, -64}, point{side * 8, -36})
		c.polygon(0xf7c9b8, point{side * 39, -24}, point{side * 38, -53}, point{side * 19, -36})
	}
	c.oval(near, 0, 0, 51, 43)
	c.oval(cream, 0, 20, 33, 23)
	low := s.expression == rules.Dull || s.expression == rules.Anxious
	for _, side := range []float64{-1, 1} {
		switch x := side * 21; {
		case s.posture == rules.Sleeping:
			c.arc(ink, 3, x, -9, 7, 0.08, 0.42)
		case s.expression == rules.Relaxed:
			c.arc(ink, 3, x, -2, 7, 0.58, 0.92)
		default:
			c.oval(ink, x, -6, 5, 6)
			c.oval(0xffffff, x+1.5, -8, 1.6, 1.6)
		}
		if low {
			c.line(ink, 2.5, side*14, -21, side*28, -15)
		}
		if s.species == rules.Cat {
			c.line(ink, 1.2, side*30, 13, side*62, 8)
			c.line(ink, 1.2, side*30, 19, side*61, 22)
			c.line(far, 5, side*7, -38, side*6, -25)
		}
	}
	s.drawMouth(c.at(0, 10), low)
}

func (s scene) drawMouth(c canvas, low bool) {
	if s.species == rules.Cat {
		c.oval(pink, 0, 0, 5, 3.5)
	} else {
		c.oval(ink, 0, -1, 7.5, 5.5)
	}
	if low {
		c.arc(ink, 2.2, 0, 21, 10, 0.63, 0.87)
		return
	}
	if s.species == rules.Dog && s.expression == rules.Happy {
		c.line(pink, 12, 0, 15, 0, 21)
	}
	c.arc(ink, 2.2, -6.5, 5, 6.5, 0, 0.4)
	c.arc(ink, 2.2, 6.5, 5, 6.5, 0.1, 0.5)
}
