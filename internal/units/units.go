// Package units reads and writes quantities as people spell them.
package units

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Bytes is a size. KB, MB and GB are powers of 1000; KiB, MiB and GiB of 1024.
type Bytes int64

// The binary multiples.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// UnmarshalText reads a positive size such as 300000, "500 KB", "1.5MiB" or "1,5 mb".
func (b *Bytes) UnmarshalText(text []byte) error {
	spelled := strings.ToLower(strings.TrimSpace(string(text)))
	digits := strings.TrimRightFunc(spelled, unicode.IsLetter)
	multiple, known := multipleOf(spelled[len(digits):])
	if !known {
		return errors.New("the unit must be B, KB, MB, GB, KiB, MiB or GiB")
	}
	digits, err := plainDecimal(digits, multiple == 1)
	if err != nil {
		return err
	}
	number, err := strconv.ParseFloat(digits, 64)
	size := math.Round(number * float64(multiple))
	switch {
	case err != nil:
		return errors.New("it must be a size, such as 500000 or 500KB")
	case multiple == 1 && size != number:
		return errors.New("a number without a unit counts bytes, so it must be whole")
	case size < 1 || size > 1<<53:
		return errors.New("it must be between 1 byte and 8 PiB")
	}
	*b = Bytes(size)
	return nil
}

func multipleOf(unit string) (Bytes, bool) {
	switch unit {
	case "", "b", "byte", "bytes":
		return 1, true
	case "k", "kb":
		return 1e3, true
	case "m", "mb":
		return 1e6, true
	case "g", "gb":
		return 1e9, true
	case "kib":
		return KiB, true
	case "mib":
		return MiB, true
	case "gib":
		return GiB, true
	}
	return 0, false
}

// plainDecimal removes digit grouping and turns a decimal comma into a point.
// "1,500" could be either, unless the number has to be whole.
func plainDecimal(digits string, whole bool) (string, error) {
	digits = strings.Join(strings.Fields(digits), "")
	groups := strings.Split(digits, ",")
	switch last := groups[len(groups)-1]; {
	case len(groups) == 1:
		return digits, nil
	case len(groups) > 2 || strings.Contains(last, ".") || whole && len(last) == 3:
		return strings.Join(groups, ""), nil
	case len(last) == 3:
		return "", fmt.Errorf("the comma is ambiguous; write %s or %s", strings.Join(groups, ""), strings.Join(groups, "."))
	default:
		return strings.Join(groups, "."), nil
	}
}

// String gives a whole number of MiB or GiB as that, and any other size to
// three digits in decimal units.
func (b Bytes) String() string {
	switch {
	case b < 1000:
		return Count(int(b), "byte")
	case b%GiB == 0:
		return fmt.Sprintf("%d GiB", b/GiB)
	case b%MiB == 0:
		return fmt.Sprintf("%d MiB", b/MiB)
	case b < 999_500:
		return fmt.Sprintf("%.3g KB", float64(b)/1e3)
	case b < 999_500_000:
		return fmt.Sprintf("%.3g MB", float64(b)/1e6)
	default:
		return fmt.Sprintf("%.2f GB", float64(b)/1e9)
	}
}

// Count returns "1 frame" or "2 frames".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
