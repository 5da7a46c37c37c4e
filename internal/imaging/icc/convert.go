package icc

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"sync"

	"satchel/internal/imaging/bands"
	"satchel/internal/imaging/raster"
)

// linearBits is the precision at which light is looked up in sRGB's curve.
// Where that is steepest, a step is a fifth of an 8-bit level.
const (
	linearBits = 14
	linearMax  = 1<<linearBits - 1
)

var (
	encodeTable = sync.OnceValue(func() table { return curve(encodeSRGB).sample(linearMax + 1) })
	encodeBytes = sync.OnceValue(func() *[linearMax + 1]uint8 {
		var levels [linearMax + 1]uint8
		for i, level := range encodeTable() {
			levels[i] = uint8(level*math.MaxUint8 + 0.5)
		}
		return &levels
	})
)

// IsSRGB reports whether the profile's colours are those of sRGB, whatever its
// name, so that converting would move no sample by more than 2 in 255.
func (p *Profile) IsSRGB() bool {
	if p.Space == raster.CMYK {
		return false
	}
	unmoved := func(r, g, b float64) bool {
		linear := p.evaluate([4]float64{r, g, b})
		for i, want := range []float64{r, g, b} {
			if math.Abs(encodeSRGB(float64(unit(linear[i])))-want) > 2.0/255 {
				return false
			}
		}
		return true
	}
	const greys, side = 64, 5
	for i := range greys {
		if level := float64(i) / (greys - 1); !unmoved(level, level, level) {
			return false
		}
	}
	level := func(i int) float64 { return float64(i%side) / (side - 1) }
	for i := 0; i < side*side*side && p.Space == raster.RGB; i++ {
		if !unmoved(level(i), level(i/side), level(i/side/side)) {
			return false
		}
	}
	return true
}

// ToSRGB returns the picture in sRGB, with its alpha and depth. Grey, Bilevel
// and Indexed pictures keep their model, and the others become RGB.
func (p *Profile) ToSRGB(m *raster.Image) (*raster.Image, error) {
	if spaceFor(m.Model) != p.Space {
		return nil, fmt.Errorf("a colour profile for %s cannot describe %s pixels", raster.Layout{Model: p.Space}.Mode(), m.Mode())
	}
	switch m.Model {
	case raster.Bilevel:
		return m, nil
	case raster.Indexed:
		return p.convertPalette(m), nil
	case raster.YCbCr:
		rgb := m.Convert(raster.Layout{Model: raster.RGB, Alpha: m.Alpha})
		p.convert(rgb.Planes[:3], rgb.Planes[:3]) // in place, as these planes are new
		return rgb, nil
	}
	out := *m
	if m.Model == raster.CMYK {
		out.Model = raster.RGB
	}
	out.Planes = nil
	for range out.Model.Channels() {
		out.Planes = append(out.Planes, raster.NewPlane(m.Width, m.Height, m.Deep))
	}
	p.convert(out.Planes, m.Planes[:m.Model.Channels()])
	if alpha, ok := m.AlphaPlane(); ok {
		out.Planes = append(out.Planes, alpha)
	}
	return &out, nil
}

func (p *Profile) convertPalette(m *raster.Image) *raster.Image {
	out := *m
	out.Palette = slices.Clone(m.Palette)
	level := func(linear float32) uint8 { return encodeBytes()[int(unit(linear)*linearMax+0.5)] }
	for i, c := range m.Palette {
		linear := p.evaluate([4]float64{float64(c.R) / 255, float64(c.G) / 255, float64(c.B) / 255})
		out.Palette[i] = color.NRGBA{R: level(linear[0]), G: level(linear[1]), B: level(linear[2]), A: c.A}
	}
	return &out
}

// convert fills the colour planes dst from src.
func (p *Profile) convert(dst, src []raster.Plane) {
	var rows func(top, bottom int)
	switch deep := src[0].Pix16 != nil; {
	case p.Space == raster.Grey && deep:
		rows = greyRows[uint16](p, dst[0], src[0])
	case p.Space == raster.Grey:
		rows = greyRows[uint8](p, dst[0], src[0])
	case deep:
		rows = colourRows[uint16](p, dst, src)
	case len(p.stages) == 0:
		rows = matrixRows(p, dst, src)
	default:
		rows = colourRows[uint8](p, dst, src)
	}
	bands.Rows(src[0].Height, src[0].Width*len(src), rows)
}

// greyRows needs one look-up a sample.
func greyRows[T raster.Sample](p *Profile, dst, src raster.Plane) func(top, bottom int) {
	maxLevel, encode := ^T(0), encodeTable()
	pixels := make([]pixel, int(maxLevel)+1)
	for i, x := range p.input[0].sample(len(pixels)) {
		pixels[i][0] = x
	}
	p.finish(pixels)
	levels := make([]T, len(pixels))
	for i, c := range pixels {
		levels[i] = T(encode.at(c[1])*float32(maxLevel) + 0.5)
	}
	return func(top, bottom int) {
		for y := top; y < bottom; y++ {
			out := raster.Row[T](dst, y)
			for x, sample := range raster.Row[T](src, y) {
				out[x] = levels[sample]
			}
		}
	}
}

// colourRows is the general way: every stage in turn on a row of floats.
func colourRows[T raster.Sample](p *Profile, dst, src []raster.Plane) func(top, bottom int) {
	maxLevel, encode := ^T(0), encodeTable()
	var input []table
	for _, c := range p.input {
		input = append(input, c.sample(int(maxLevel)+1))
	}
	return func(top, bottom int) {
		row := make([]pixel, src[0].Width)
		for y := top; y < bottom; y++ {
			for i, levels := range input {
				for x, sample := range raster.Row[T](src[i], y) {
					row[x][i] = levels[sample]
				}
			}
			p.finish(row)
			for i, plane := range dst {
				out := raster.Row[T](plane, y)
				for x := range out {
					out[x] = T(encode.at(row[x][i])*float32(maxLevel) + 0.5)
				}
			}
		}
	}
}

// A shares table holds what each level of one channel adds to linear red, green
// and blue, packed in one word so that a matrix costs three loads and two sums.
type shares [256]uint64

const (
	shareBits = 21
	// shareBias keeps each part positive. Shares are clamped to it, which is 16
	// times white, so three of them fit in shareBits.
	shareBias = 1 << 18
)

// matrixRows is the fast way for the usual case, an 8-bit photo in Display P3
// or Adobe RGB.
func matrixRows(p *Profile, dst, src []raster.Plane) func(top, bottom int) {
	tables := new([3]shares)
	for in, c := range p.input {
		for level, x := range c.sample(256) {
			for out := range 3 {
				share := math.Round((p.last.matrix[out][in]*float64(x) + p.last.offset[out]/3) * linearMax)
				tables[in][level] |= uint64(min(max(share, -shareBias), shareBias)+shareBias) << (out * shareBits)
			}
		}
	}
	return func(top, bottom int) {
		for y := top; y < bottom; y++ {
			matrixRow(tables, dst[0].Row(y), dst[1].Row(y), dst[2].Row(y), src[0].Row(y), src[1].Row(y), src[2].Row(y))
		}
	}
}

func matrixRow(tables *[3]shares, outR, outG, outB, r, g, b []uint8) {
	encode := encodeBytes()
	level := func(part uint64) uint8 {
		return encode[min(max(int(part&(1<<shareBits-1))-3*shareBias, 0), linearMax)]
	}
	g, b, outR, outG, outB = g[:len(r)], b[:len(r)], outR[:len(r)], outG[:len(r)], outB[:len(r)]
	for x := range r {
		sum := tables[0][r[x]] + tables[1][g[x]] + tables[2][b[x]]
		outR[x], outG[x], outB[x] = level(sum), level(sum>>shareBits), level(sum>>(2*shareBits))
	}
}
