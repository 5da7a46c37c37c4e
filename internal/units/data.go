package units

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Data is an amount of mobile data, in bytes. Unlike [Bytes] it is spelled as
// the data saver counts: a KB is 1024 bytes and an MB 1024 of those, and a bare
// number means MB.
type Data int64

// The multiples of [Data].
const (
	KB Data = 1 << (10 * (iota + 1))
	MB
	GB
	TB
)

// UnmarshalText reads an amount such as 300, "1.5GB" or "1,5 gb". Zero may be spelled "off".
func (d *Data) UnmarshalText(text []byte) error {
	spelled := strings.ToLower(strings.TrimSpace(string(text)))
	if spelled == "off" || spelled == "none" {
		spelled = "0"
	}
	digits := strings.TrimRightFunc(spelled, unicode.IsLetter)
	multiple, known := dataMultipleOf(spelled[len(digits):])
	digits, err := plainDecimal(digits, multiple == 1)
	if err != nil {
		return err
	}
	number, err := strconv.ParseFloat(digits, 64)
	size := math.Round(number * float64(multiple))
	switch {
	case err != nil:
		return errors.New("it must be a size, such as 300, 500MB or 1.5GB")
	case !known:
		return errors.New("the unit must be KB, MB, GB or TB")
	case size < 0 || size > float64(1000*TB):
		return errors.New("it must be between 0 and 1000 TB")
	case size == 0 && number != 0:
		return errors.New("it is less than one byte")
	}
	*d = Data(size)
	return nil
}

// UnmarshalJSON reads a number of bytes, which is how an amount is written.
func (d *Data) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, (*int64)(d)) }

func dataMultipleOf(unit string) (Data, bool) {
	switch strings.TrimSuffix(unit, "s") {
	case "b", "byte":
		return 1, true
	case "k", "kb", "kib", "kilobyte":
		return KB, true
	case "m", "mb", "mib", "meg", "megabyte":
		return MB, true
	case "g", "gb", "gib", "gig", "gigabyte":
		return GB, true
	case "t", "tb", "tib", "terabyte":
		return TB, true
	}
	return MB, unit == ""
}

// Megabytes returns the amount as a number that reads back as the same.
func (d Data) Megabytes() float64 { return float64(d) / float64(MB) }

// String rounds to about three digits: "412 MB", "3.0 MB", "2.90 GB".
func (d Data) String() string {
	switch mb := d.Megabytes(); {
	case d < KB:
		return Count(int(d), "byte")
	case d < MB-KB/2:
		return fmt.Sprintf("%.0f KB", float64(d)/float64(KB))
	case mb < 99.95:
		return fmt.Sprintf("%.1f MB", mb)
	case d < GB-MB/2:
		return fmt.Sprintf("%.0f MB", mb)
	default:
		return fmt.Sprintf("%.2f GB", float64(d)/float64(GB))
	}
}
