package b64

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"strings"
	"testing"

	"satchel/internal/ref/reftest"
	"satchel/internal/testenv"
)

// headers are the first bytes of formats that no test program writes.
var headers = map[string]string{
	"7z\xbc\xaf\x27\x1c\x00\x04":       "7-Zip archive",
	"\x28\xb5\x2f\xfd\x04\x58":         "zstd data",
	"\x7fELF":                          "ELF binary",
	"\xcf\xfa\xed\xfe\x0c\x00\x00\x01": "Mach-O binary",
	"\xca\xfe\xba\xbe\x00\x00\x00\x02": "Mach-O universal binary",
	"\xca\xfe\xba\xbe\x00\x00\x00\x41": "Java class file",
	"MZ\x90\x00":                       "Windows PE or DOS executable",
	"\x00asm\x01\x00\x00\x00":          "WebAssembly module",
	"OggS\x00\x02":                     "Ogg media",
	"ID3\x04\x00":                      "MP3 audio with an ID3 tag",
	"\xff\xfb\x90\x00":                 "MP3 audio",
	"\x00\x00\x00\x10ftypisom\x00\x00": "MP4 media",
	"\x00\x00\x00\x10ftypheic\x00\x00": "HEIC image",
	"\x30\x03\x02\x01\x00":             "DER (ASN.1) data",
	"\x30\x82\x04\xa4\x02\x01\x00":     "DER (ASN.1) data",
	"%PDF-1.7\n1 0 obj":                "PDF document, version 1.7",
	"\xff\xd8\xff\xe0\x00\x10JFIF\x00": "JPEG image\n",
	"RIFF\x00\x00\x00\x00WEBPVP8X":     "WebP image\n",
	"\x89PNG\r\n\x1a\n":                "PNG image\n",
	"MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00": "Windows PE executable",

	"ID3 tags hold titles": "text",
	"BZh is how it starts": "text",
	"OggS and ham":         "text",
	"MZ is Mozambique":     "text",
	"GIF89a is a format":   "text",
	"the ftyp box is here": "text",
}

func TestHeaders(t *testing.T) {
	for header, want := range headers {
		reftest.Says(t, explain(t, "base64:"+std(header)), "Content: "+want)
	}
}

func TestRealFiles(t *testing.T) {
	out := testenv.Python(t, `
import base64, bz2, gzip, io, lzma, sqlite3, wave, zipfile, zlib
from PIL import Image

def emit(want, data):
    print(want, base64.b64encode(data[:40000]).decode(), sep="\t")

def image(want, format, mode="RGB", **options):
    out = io.BytesIO()
    Image.new(mode, (301, 258)).save(out, format, **options)
    emit(want, out.getvalue())

size = " image, 301x258 pixels"
image("PNG" + size, "PNG")
image("GIF" + size, "GIF")
image("JPEG" + size, "JPEG")
image("JPEG" + size, "JPEG", progressive=True, comment=b"\xff\xc0" * 99)
image("WebP" + size, "WEBP")
image("WebP" + size, "WEBP", lossless=True)
image("WebP" + size, "WEBP", "RGBA")
image("AVIF image", "AVIF")
image("TIFF image", "TIFF")
image("PDF document, version 1.4", "PDF")
emit("bzip2 data", bz2.compress(b"a"))
emit("xz data", lzma.compress(b"a"))
emit("gzip data, inflates to 3 bytes", gzip.compress(b"abc"))
emit("zlib data, inflates to 3 bytes", zlib.compress(b"abc", wbits=9))
db = sqlite3.connect(":memory:")
db.execute("create table t (a)")
emit("SQLite database", db.serialize())
out = io.BytesIO()
with zipfile.ZipFile(out, "w") as archive:
    archive.writestr("a", "a")
emit("ZIP archive", out.getvalue())
out = io.BytesIO()
with wave.open(out, "wb") as sound:
    sound.setparams((1, 2, 8000, 0, "NONE", ""))
emit("WAV audio", out.getvalue())`)
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if len(lines) != 17 {
		t.Fatalf("Python made %d files", len(lines))
	}
	for _, line := range lines {
		want, value, _ := strings.Cut(strings.TrimSpace(line), "\t")
		reftest.Says(t, explain(t, value), "Content: "+want+"\n")
	}
}

// newCertificate returns one that starts the given years from now and lasts for one.
func newCertificate(tb testing.TB, name string, years int) []byte {
	tb.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	start := reftest.Now().AddDate(years, 0, 0)
	leaf := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: start, NotAfter: start.AddDate(1, 0, 0),
		Subject: pkix.Name{CommonName: name, Country: []string{"NZ"}},
	}
	issuer := &x509.Certificate{Subject: pkix.Name{Organization: []string{"Example, Inc."}}}
	der, err := x509.CreateCertificate(rand.Reader, leaf, issuer, key.Public(), key)
	if err != nil {
		tb.Fatal(err)
	}
	return der
}

func TestCertificates(t *testing.T) {
	armored := func(der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	current := newCertificate(t, "café.example", 0)
	for _, value := range []string{
		std(string(current)),
		std(armored(current)),
		std(strings.ReplaceAll(armored(current), "\n", "\r\n")),
		strings.ReplaceAll(armored(current), "\n", " "),
		std(std(string(current))),
	} {
		reftest.Says(t, explain(t, value), "Certificate\n  subject   C=NZ, CN=café.example\n  issuer    O=\"Example, Inc.\"\n",
			"expires   2027-03-01 12:00:00 UTC\n", "not verified")
	}
	chain := armored(newCertificate(t, "old", -2)) + armored([]byte("junk")) + armored(newCertificate(t, "a, O=Bank", 30))
	reftest.Says(t, explain(t, std(chain)), "Certificate 2 of 2", "2025-03-01 12:00:00 UTC (expired)", "2057-03-01 12:00:00 UTC (not valid yet)", `CN="a, O=Bank"`)
	reftest.Says(t, explain(t, std(string(current[:100]))), "DER (ASN.1) data", "!subject")
}
