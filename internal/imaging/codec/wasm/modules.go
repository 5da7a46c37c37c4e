package wasm

import (
	_ "unsafe" // for go:linkname

	_ "github.com/gen2brain/avif" // holds avifDecoder and avifEncoder
	_ "github.com/gen2brain/webp" // holds webp

	"satchel/internal/imaging/codec/wasm/stepaside"
)

func init() { stepaside.Return() }

// The libraries. Each exports malloc and free, and the functions of the C files
// in its Go module's lib folder.
var (
	AVIFDecoder = &Module{name: "avif-decoder", gzipped: &avifDecoder} // decode.c
	AVIFEncoder = &Module{name: "avif-encoder", gzipped: &avifEncoder} // encode.c
	WebP        = &Module{name: "webp", gzipped: &webp}                // webp.c
)

// The Go modules do not export their binaries, and go:embed cannot reach into
// another module. A test pins the binaries, so an upgrade that renames or
// changes one does not pass unseen.

//go:linkname avifDecoder github.com/gen2brain/avif.decodeWasm
var avifDecoder []byte

//go:linkname avifEncoder github.com/gen2brain/avif.encodeWasm
var avifEncoder []byte

//go:linkname webp github.com/gen2brain/webp.webpWasm
var webp []byte
