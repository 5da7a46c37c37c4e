package b64

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"

	"satchel/internal/ref/show"
)

// An inflation is as much as could be read of compressed data.
type inflation struct {
	format string
	data   []byte
	// capped means that there was more than the limit allowed.
	capped bool
	// err is what ended the data early.
	err      error
	members  int
	trailing int
}

// inflate reads at most limit bytes out of gzip or zlib data.
func inflate(data []byte, limit int) (inflation, bool) {
	switch {
	case isGzip(data):
		return inflateGzip(data, limit), true
	case len(data) > 2 && data[0]&0x8f == 0x08 && data[1]&0x20 == 0 && (int(data[0])<<8|int(data[1]))%31 == 0:
		// One pair of bytes in 2,000 is a header (RFC 1950 §2.2), among them "x^"
		// and "hb", so damaged data counts only with the usual one.
		in := inflateZlib(data, limit)
		return in, in.err == nil || data[0] == 0x78 && !isReadable(string(data))
	default:
		return inflation{}, false
	}
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// inflateGzip joins the members of a file, as gunzip does (RFC 1952 §2.2).
func inflateGzip(data []byte, limit int) inflation {
	in := inflation{format: "gzip"}
	source := bytes.NewReader(data)
	var member gzip.Reader
	for in.err == nil && !in.capped && isGzip(data[len(data)-source.Len():]) {
		if in.err = member.Reset(source); in.err == nil {
			member.Multistream(false)
			in.members++
			in.read(&member, limit)
		}
	}
	in.trailing = source.Len()
	return in
}

func inflateZlib(data []byte, limit int) inflation {
	in := inflation{format: "zlib"}
	source := bytes.NewReader(data)
	var stream io.Reader
	if stream, in.err = zlib.NewReader(source); in.err == nil {
		in.read(stream, limit)
	}
	in.trailing = source.Len()
	return in
}

func (in *inflation) read(stream io.Reader, limit int) {
	out := bytes.NewBuffer(in.data)
	_, in.err = out.ReadFrom(io.LimitReader(stream, int64(limit-len(in.data))+1))
	if in.data = out.Bytes(); len(in.data) > limit {
		in.data, in.capped, in.err = in.data[:limit], true, nil
	}
}

func (in *inflation) summary() string {
	size := show.Count(len(in.data), "byte")
	switch {
	case in.capped:
		return in.format + " data, inflates to more than " + size
	case in.err != nil:
		return in.format + " data, inflates to " + size + " before it fails"
	default:
		return in.format + " data, inflates to " + size
	}
}

func (in *inflation) addNotes(r *show.Report) {
	switch {
	case in.capped:
		r.Notef("inflating stopped at the limit of 1 MiB, which all layers share; only that much is described")
	case errors.Is(in.err, io.ErrUnexpectedEOF):
		r.Notef("the %s data is truncated: it was cut short, so what it held may be incomplete and is unchecked", in.format)
	case errors.Is(in.err, gzip.ErrChecksum) || errors.Is(in.err, zlib.ErrChecksum):
		r.Notef("the %s checksum does not match: the data was damaged or edited", in.format)
	case in.err != nil:
		r.Notef("the %s data is damaged, and cannot be inflated any further", in.format)
	case in.trailing > 0:
		r.Notef("after the %s data, %s remained and went unread", in.format, show.Count(in.trailing, "byte"))
	}
	if in.members > 1 {
		r.Notef("the gzip data has %s, joined here as gunzip joins them", show.Count(in.members, "member"))
	}
}
