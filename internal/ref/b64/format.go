package b64

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// identify names the binary format that data starts as, or returns "".
//
// It reads headers by hand because a value is often only the start of a file,
// which image.DecodeConfig refuses, and because importing a decoder registers it
// for the whole program.
func identify(data []byte) string {
	s := string(data[:min(len(data), 32)])
	for _, f := range signatures {
		if strings.HasPrefix(s, f.magic) {
			if f.detail != nil {
				return f.name + f.detail(data)
			}
			return f.name
		}
	}
	switch {
	case len(s) >= 12 && s[:4] == "RIFF":
		return riffFormat(data)
	case len(s) >= 12 && s[4:8] == "ftyp":
		return isoFormat(data)
	case len(s) >= 8 && s[:4] == "\xca\xfe\xba\xbe":
		// Mach-O counts its architectures where Java has a version, from 45 up.
		if binary.BigEndian.Uint32(data[4:]) < 45 {
			return "Mach-O universal binary"
		}
		return "Java class file"
	case strings.HasPrefix(s, "MZ"):
		return windowsFormat(data)
	case isMP3Frame(data):
		return "MP3 audio"
	case isDER(data):
		return "DER (ASN.1) data, such as a key or a certificate"
	}
	return ""
}

var signatures = [...]struct {
	magic, name string
	detail      func([]byte) string
}{
	{"\x89PNG\r\n\x1a\n", "PNG image", pngSize},
	{"GIF87a", "GIF image", gifSize},
	{"GIF89a", "GIF image", gifSize},
	{"\xff\xd8\xff", "JPEG image", jpegSize},
	{"II*\x00", "TIFF image", nil},
	{"MM\x00*", "TIFF image", nil},
	{"%PDF-", "PDF document", pdfVersion},
	{"PK\x03\x04", "ZIP archive", nil},
	{"PK\x05\x06", "ZIP archive, empty", nil},
	{"\x1f\x8b", "gzip data", nil},
	{"BZh", "bzip2 data", nil},
	{"\xfd7zXZ\x00", "xz data", nil},
	{"\x28\xb5\x2f\xfd", "zstd data", nil},
	{"7z\xbc\xaf\x27\x1c", "7-Zip archive", nil},
	{"\x7fELF", "ELF binary", nil},
	{"\xfe\xed\xfa\xce", "Mach-O binary", nil},
	{"\xfe\xed\xfa\xcf", "Mach-O binary", nil},
	{"\xce\xfa\xed\xfe", "Mach-O binary", nil},
	{"\xcf\xfa\xed\xfe", "Mach-O binary", nil},
	{"\x00asm", "WebAssembly module", nil},
	{"SQLite format 3\x00", "SQLite database", nil},
	{"OggS\x00", "Ogg media", nil},
	{"ID3\x02", "MP3 audio with an ID3 tag", nil},
	{"ID3\x03", "MP3 audio with an ID3 tag", nil},
	{"ID3\x04", "MP3 audio with an ID3 tag", nil},
}

func pixels[N uint16 | uint32](width, height N) string {
	return fmt.Sprintf(", %dx%d pixels", width, height)
}

func pngSize(data []byte) string {
	if len(data) < 24 || string(data[12:16]) != "IHDR" {
		return ""
	}
	return pixels(binary.BigEndian.Uint32(data[16:]), binary.BigEndian.Uint32(data[20:]))
}

func gifSize(data []byte) string {
	if len(data) < 10 {
		return ""
	}
	return pixels(binary.LittleEndian.Uint16(data[6:]), binary.LittleEndian.Uint16(data[8:]))
}

// jpegSize walks the segments to the frame header (ITU-T T.81 §B.2.2).
func jpegSize(data []byte) string {
	for i := 2; i+9 <= len(data) && data[i] == 0xff; {
		switch marker := data[i+1]; {
		case marker == 0xff:
			i++
		case marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc:
			return pixels(binary.BigEndian.Uint16(data[i+7:]), binary.BigEndian.Uint16(data[i+5:]))
		default:
			i += 2 + int(binary.BigEndian.Uint16(data[i+2:]))
		}
	}
	return ""
}

// webpSize reads the first chunk (RFC 9649 §2.5 to §2.7).
func webpSize(data []byte) string {
	le := binary.LittleEndian
	switch chunk := string(data[12:min(len(data), 16)]); {
	case chunk == "VP8 " && len(data) >= 30:
		return pixels(le.Uint16(data[26:])&0x3fff, le.Uint16(data[28:])&0x3fff)
	case chunk == "VP8L" && len(data) >= 25:
		size := le.Uint32(data[21:])
		return pixels(size&0x3fff+1, size>>14&0x3fff+1)
	case chunk == "VP8X" && len(data) >= 30:
		return pixels(le.Uint32(data[23:])>>8+1, le.Uint32(data[26:])>>8+1)
	}
	return ""
}

func pdfVersion(data []byte) string {
	if v := string(data[5:min(len(data), 8)]); len(v) == 3 && v[1] == '.' && only(v[:1]+v[2:], digits) {
		return ", version " + v
	}
	return ""
}

func riffFormat(data []byte) string {
	switch string(data[8:12]) {
	case "WEBP":
		return "WebP image" + webpSize(data)
	case "WAVE":
		return "WAV audio"
	case "AVI ":
		return "AVI video"
	}
	return ""
}

// isoFormat goes by the brands in the ftyp box (ISO/IEC 14496-12 §4.3).
func isoFormat(data []byte) string {
	end := max(12, min(int64(binary.BigEndian.Uint32(data)), int64(len(data))))
	name := "MP4 media"
	for i := int64(8); i+4 <= end; i += 4 {
		switch string(data[i : i+4]) {
		case "avif", "avis":
			return "AVIF image"
		case "heic", "heix", "heim", "heis", "hevc", "hevx":
			return "HEIC image"
		case "mif1", "msf1":
			name = "HEIF image"
		case "qt  ":
			name = "QuickTime video"
		}
	}
	return name
}

func windowsFormat(data []byte) string {
	const pointer = 0x3c // e_lfanew, the offset of the PE header
	if len(data) >= pointer+4 {
		at := int64(binary.LittleEndian.Uint32(data[pointer:]))
		if at+4 <= int64(len(data)) && string(data[at:at+4]) == "PE\x00\x00" {
			return "Windows PE executable"
		}
	}
	return "Windows PE or DOS executable"
}

// isMP3Frame checks for the sync bits, layer III, and a valid version and rates.
func isMP3Frame(data []byte) bool {
	return len(data) >= 4 && data[0] == 0xff && data[1]&0xe6 == 0xe2 && data[1]&0x18 != 0x08 &&
		data[2]&0xf0 != 0xf0 && data[2]&0x0c != 0x0c
}

// isDER checks for a SEQUENCE (ITU-T X.690) that spans the data exactly or, with
// the long length of keys and certificates, runs beyond a value that was cut.
func isDER(data []byte) bool {
	if len(data) < 4 || data[0] != 0x30 {
		return false
	}
	switch data[1] {
	case 0x81:
		return data[2] >= 0x80 && int(data[2]) >= len(data)-3
	case 0x82:
		return int(binary.BigEndian.Uint16(data[2:])) >= len(data)-4
	default:
		return data[1] < 0x80 && int(data[1]) == len(data)-2
	}
}
