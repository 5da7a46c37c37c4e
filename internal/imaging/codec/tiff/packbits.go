package tiff

import "io"

// maxRun is the most bytes that one PackBits header covers (section 9).
const maxRun = 128

// An unpacker decodes PackBits. Some writers let a run cross from row to row.
type unpacker struct {
	data    []byte
	left    int // of the current run
	literal bool
}

func (u *unpacker) readRow(row []byte) error {
	for len(row) > 0 {
		if len(u.data) == 0 {
			return io.ErrUnexpectedEOF
		}
		if u.left == 0 {
			header := int(int8(u.data[0]))
			if u.data = u.data[1:]; header != -maxRun {
				u.left, u.literal = max(header, -header)+1, header >= 0
			}
			continue
		}
		n := min(u.left, len(row))
		if u.literal {
			n = copy(row[:n], u.data)
			u.data = u.data[n:]
		} else {
			for i := range n {
				row[i] = u.data[0]
			}
			if n == u.left {
				u.data = u.data[1:]
			}
		}
		row, u.left = row[n:], u.left-n
	}
	return nil
}

// appendPackBits appends the coding of one row.
func appendPackBits(out, row []byte) []byte {
	startsRun := func(i int) bool { return i+2 < len(row) && row[i] == row[i+1] && row[i] == row[i+2] }
	for len(row) > 0 {
		n, limit := 1, min(len(row), maxRun)
		if startsRun(0) {
			for n < limit && row[n] == row[0] {
				n++
			}
			out = append(out, byte(1-n), row[0])
		} else {
			for n < limit && !startsRun(n) {
				n++
			}
			out = append(append(out, byte(n-1)), row[:n]...)
		}
		row = row[n:]
	}
	return out
}
