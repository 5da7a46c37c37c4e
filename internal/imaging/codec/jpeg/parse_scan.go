package jpeg

import (
	"errors"
	"fmt"
	"slices"

	"satchel/internal/imaging/codec/jpeg/dct"
	"satchel/internal/imaging/codec/jpeg/entropy"
	"satchel/internal/imaging/codec/jpeg/segment"
)

// maxScans bounds the passes over the picture that a file can demand, each of
// which may cost it only a few bytes. Encoders write about ten.
const maxScans = 256

// A codedScan is a scan with all that is needed to decode it.
type codedScan struct {
	scan
	huffman         [2][entropy.MaxComponents]*entropy.Spec // by class and component
	restartInterval int                                     // in MCUs, or zero
	coded           []byte
}

// parseScan reads a scan header (B.2.3).
func (p *parser) parseScan(s segment.Segment) error {
	body := s.Body
	switch {
	case p.components == nil:
		return errors.New("a scan comes before the frame header")
	case len(body) < 6 || len(body) != 4+2*int(body[0]):
		return errors.New("a scan header is malformed")
	case len(p.scans) == maxScans:
		return unsupported(fmt.Sprintf("JPEG with more than %d scans", maxScans))
	}
	next := codedScan{scan: scan{frame: &p.frame, band: wholeBlock}, restartInterval: p.restartInterval, coded: s.Coded}
	if p.progressive {
		tail := body[len(body)-3:]
		high, low := nibbles(tail[2])
		next.band = entropy.Band{Start: uint(tail[0]), End: uint(tail[1]), High: uint(high), Low: uint(low)}
		if !validBand(next.band, int(body[0])) {
			return fmt.Errorf("scan %d claims the impossible band %+v", len(p.scans)+1, next.band)
		}
	}
	for entry := range slices.Chunk(body[1:len(body)-3], 2) {
		if err := p.addComponent(&next, entry[0], entry[1]); err != nil {
			return fmt.Errorf("scan %d %w", len(p.scans)+1, err)
		}
	}
	if !p.progress.advance(next.scan) {
		return fmt.Errorf("scan %d does not follow from the scans before it", len(p.scans)+1)
	}
	p.scans = append(p.scans, next)
	return nil
}

// validBand applies the rules of G.1.1.1 and Table B.3.
func validBand(b entropy.Band, components int) bool {
	dc := b.Start == 0 && b.End == 0
	ac := 0 < b.Start && b.Start <= b.End && b.End <= wholeBlock.End && components == 1
	return (dc || ac) && b.Low <= 13 && (b.High == 0 || b.High == b.Low+1)
}

// addComponent adds a component to a scan, with the tables now in force.
func (p *parser) addComponent(s *codedScan, id, slots byte) error {
	// Some writers give all components one id, so those already taken are passed over.
	i := 0
	for i < len(p.components) && (p.components[i].id != id || slices.Contains(s.components, i)) {
		i++
	}
	if i == len(p.components) {
		return fmt.Errorf("names the unknown component %d", id)
	}
	s.components = append(s.components, i)

	if c := &p.components[i]; c.steps == nil {
		if c.steps = p.quantisation[p.stepsSlot[i]]; c.steps == nil {
			return errors.New("lacks its quantisation table")
		}
	}
	dcSlot, acSlot := nibbles(slots)
	for class, slot := range [...]int{entropy.DC: dcSlot, entropy.AC: acSlot} {
		if !s.uses(entropy.Class(class)) {
			continue
		}
		if slot >= tableSlots || p.huffman[class][slot] == nil || !p.huffman[class][slot].Valid(entropy.Class(class)) {
			return errors.New("lacks a valid Huffman table")
		}
		s.huffman[class][i] = p.huffman[class][slot]
	}
	return nil
}

// uses reports whether the scan needs Huffman tables of a class.
func (s scan) uses(class entropy.Class) bool {
	if class == entropy.DC {
		return s.band.Start == 0 && s.band.High == 0
	}
	return s.band.End > 0
}

// progress holds how far each coefficient of each component has been coded.
type progress [entropy.MaxComponents][len(dct.Block{})]struct {
	started bool
	low     uint // the lowest bit so far
}

// advance records a scan if it takes up where earlier ones stopped (G.1.1.1.2).
func (p *progress) advance(s scan) bool {
	next := *p
	for _, c := range s.components {
		for k := s.band.Start; k <= s.band.End; k++ {
			state := &next[c][k]
			if state.started != (s.band.High > 0) || state.low != s.band.High {
				return false
			}
			state.started, state.low = true, s.band.Low
		}
	}
	*p = next
	return true
}

// started reports whether every component has at least the top of its DC coefficients.
func (p *progress) started(components int) bool {
	for c := range components {
		if !p[c][0].started {
			return false
		}
	}
	return true
}

// complete reports whether every bit of every coefficient has been coded.
func (p *progress) complete(components int) bool {
	for c := range components {
		for _, state := range p[c] {
			if !state.started || state.low > 0 {
				return false
			}
		}
	}
	return true
}
