//go:build !nodynamic

package avif

import (
	"fmt"
	"strings"
	"structs"

	"satchel/internal/imaging/codec/heif/dynlib"
)

// The C structures, from avif/avif.h. libavif allocates them and only adds
// fields at their ends within version 1, so each is declared as far as it is used.

type avifImage struct {
	_                    structs.HostLayout
	width, height, depth uint32
	yuvFormat            pixelFormat
	yuvRange             int32
	_                    int32 // yuvChromaSamplePosition
	yuvPlanes            [3]*byte
	yuvRowBytes          [3]uint32
	_                    int32   // imageOwnsYUVPlanes
	_                    uintptr // alphaPlane
	_                    [3]int32
	_                    avifRWData // icc
	colorPrimaries       uint16
	transfer, matrix     uint16
}

type avifRWData struct {
	_    structs.HostLayout
	data *byte
	size uintptr
}

type avifDecoder struct {
	_                   structs.HostLayout
	_                   int32 // codecChoice
	maxThreads          int32
	_                   [5]int32 // requestedSource to ignoreXMP
	imageSizeLimit      uint32
	imageDimensionLimit uint32
	imageCountLimit     uint32
	strictFlags         uint32
	image               *avifImage
}

type avifEncoder struct {
	_            structs.HostLayout
	codecChoice  int32
	maxThreads   int32
	speed        int32
	_            int32 // keyframeInterval
	timescale    uint64
	_            [2]int32 // repetitionCount, extraLayerCount
	quality      int32
	_            [2]int32 // qualityAlpha, minQuantizer
	maxQuantizer int32
	_            [4]int32 // minQuantizerAlpha to tileColsLog2
	autoTiling   int32
}

type avifResult int32

// Values of libavif's enumerations.
const (
	resultOK             avifResult = 0
	codecAuto, codecAOM             = 0, 1
	canDecode, canEncode            = 1, 2
	rangeFull                       = 1
)

// libavif is the system's library.
type libavif struct {
	path string

	version        func() string
	codecName      func(choice, flags int32) string
	resultToString func(avifResult) string

	decoderCreate      func() *avifDecoder
	decoderDestroy     func(*avifDecoder)
	decoderSetIOMemory func(d *avifDecoder, data *byte, size uintptr) avifResult
	decoderParse       func(*avifDecoder) avifResult
	decoderNextImage   func(*avifDecoder) avifResult

	imageCreate    func(width, height, depth uint32, format pixelFormat) *avifImage
	imageDestroy   func(*avifImage)
	encoderCreate  func() *avifEncoder
	encoderDestroy func(*avifEncoder)
	encoderWrite   func(*avifEncoder, *avifImage, *avifRWData) avifResult
	dataFree       func(*avifRWData)
}

func loadSystem() (engine, error) {
	const abiOfVersion1 = 16
	library, err := dynlib.Open("SATCHEL_LIBAVIF", "libavif", abiOfVersion1)
	if err != nil {
		return nil, err
	}
	lib := &libavif{path: library.Path}
	err = library.Bind(map[string]any{
		"avifVersion":            &lib.version,
		"avifCodecName":          &lib.codecName,
		"avifResultToString":     &lib.resultToString,
		"avifDecoderCreate":      &lib.decoderCreate,
		"avifDecoderDestroy":     &lib.decoderDestroy,
		"avifDecoderSetIOMemory": &lib.decoderSetIOMemory,
		"avifDecoderParse":       &lib.decoderParse,
		"avifDecoderNextImage":   &lib.decoderNextImage,
		"avifImageCreate":        &lib.imageCreate,
		"avifImageDestroy":       &lib.imageDestroy,
		"avifEncoderCreate":      &lib.encoderCreate,
		"avifEncoderDestroy":     &lib.encoderDestroy,
		"avifEncoderWrite":       &lib.encoderWrite,
		"avifRWDataFree":         &lib.dataFree,
	})
	switch {
	case err != nil:
		return nil, err
	case !strings.HasPrefix(lib.version(), "1."):
		return nil, fmt.Errorf("%s is libavif %s, not version 1", lib.path, lib.version())
	case !lib.hasKnownLayout():
		return nil, fmt.Errorf("%s does not have the structures of libavif 1", lib.path)
	case lib.codecName(codecAOM, canEncode) == "" || lib.codecName(codecAuto, canDecode) == "":
		return nil, fmt.Errorf("%s lacks the libaom encoder or a decoder", lib.path)
	}
	return lib, nil
}

// hasKnownLayout looks for the documented defaults where the declarations put them.
func (lib *libavif) hasKnownLayout() bool {
	d, e, m := lib.decoderCreate(), lib.encoderCreate(), lib.imageCreate(3, 5, 10, yuv422)
	if d == nil || e == nil || m == nil {
		return false
	}
	defer lib.decoderDestroy(d)
	defer lib.encoderDestroy(e)
	defer lib.imageDestroy(m)
	const unspecified = 2
	return d.maxThreads == 1 && d.imageSizeLimit == 16384*16384 && d.imageDimensionLimit == maxSide &&
		e.speed == -1 && e.timescale == 1 && e.maxQuantizer == 63 &&
		m.height == 5 && m.yuvFormat == yuv422 && m.yuvRange == rangeFull &&
		m.colorPrimaries == unspecified && m.matrix == unspecified
}

func installAdvice(goos string) string {
	switch goos {
	case "darwin":
		return "For faster AVIF, run `brew install libavif`."
	case "windows":
		return "For faster AVIF, install libavif with MSYS2 (`pacman -S mingw-w64-ucrt-x86_64-libavif`), or set SATCHEL_LIBAVIF to the path of its DLL."
	default:
		return "For faster AVIF, install libavif 1.0 or later: libavif16 on Debian 13 or Ubuntu 24.04 and later, libavif on Fedora or Arch. " +
			"Elsewhere, install conda-forge's libavif and set SATCHEL_LIBAVIF to the path of its libavif.so.16."
	}
}
