//go:build !nodynamic

package heic

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"structs"
	"unsafe"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/heif"
	"satchel/internal/imaging/codec/heif/dynlib"
)

// Values of libheif's enumerations, from libheif/heif.h.
const (
	compressionHEVC = 1

	spaceYCbCr, spaceMonochrome = 0, 2
	chroma420, chroma422        = 1, 2 // as in HEVC
	channelY                    = 0    // Cb and Cr follow

	errorUnsupportedFeature = 4
)

// heifError is struct heif_error.
type heifError struct {
	_       structs.HostLayout
	code    int32
	_       int32 // subcode
	message *byte // owned by the context
}

// The library's opaque pointers.
type (
	heifContext uintptr
	heifHandle  uintptr
	heifImage   uintptr
)

// libheif is the system's library.
type libheif struct {
	path string

	initialise  func(parameters uintptr) heifError
	version     func() string
	haveDecoder func(compression int32) int32

	contextAlloc  func() heifContext
	contextFree   func(heifContext)
	readMemory    func(c heifContext, data *byte, size, options uintptr) heifError
	primaryHandle func(heifContext, *heifHandle) heifError
	handleRelease func(heifHandle)
	decodeImage   func(h heifHandle, m *heifImage, space, chroma int32, options uintptr) heifError

	imageRelease  func(heifImage)
	width, height func(m heifImage, channel int32) int32
	depth         func(m heifImage, channel int32) int32
	plane         func(m heifImage, channel int32, stride *int32) *byte
}

func loadSystem() (library, error) {
	loaded, err := dynlib.Open("SATCHEL_LIBHEIF", "libheif", 1)
	if err != nil {
		return nil, err
	}
	lib := &libheif{path: loaded.Path}
	err = loaded.Bind(map[string]any{
		"heif_get_version":                           &lib.version,
		"heif_have_decoder_for_format":               &lib.haveDecoder,
		"heif_context_alloc":                         &lib.contextAlloc,
		"heif_context_free":                          &lib.contextFree,
		"heif_context_read_from_memory_without_copy": &lib.readMemory,
		"heif_context_get_primary_image_handle":      &lib.primaryHandle,
		"heif_image_handle_release":                  &lib.handleRelease,
		"heif_decode_image":                          &lib.decodeImage,
		"heif_image_release":                         &lib.imageRelease,
		"heif_image_get_width":                       &lib.width,
		"heif_image_get_height":                      &lib.height,
		"heif_image_get_bits_per_pixel_range":        &lib.depth,
		"heif_image_get_plane_readonly":              &lib.plane,
	})
	if err != nil {
		return nil, err
	}
	// Versions before 1.13 have no plugins to load. A plugin that fails matters
	// only if it is the decoder, which is checked next.
	if loaded.Bind(map[string]any{"heif_init": &lib.initialise}) == nil {
		lib.initialise(0)
	}
	if lib.haveDecoder(compressionHEVC) == 0 {
		return nil, fmt.Errorf("%v has no HEVC decoder", lib)
	}
	return lib, nil
}

func (lib *libheif) String() string {
	return fmt.Sprintf("system libheif %s (%s)", lib.version(), lib.path)
}

// decode asks for the planes as they were coded. Later versions of libheif
// convert them to full-range sRGB unless that is what they are, so the file
// that it gets always says so.
func (lib *libheif) decode(s heif.Stream, nclx *heif.NCLX, use func(*heif.Decoded)) error {
	file := s.File(heif.SRGB())
	var pinner runtime.Pinner
	pinner.Pin(&file[0])
	defer pinner.Unpin()
	context := lib.contextAlloc()
	defer lib.contextFree(context)
	if err := lib.readMemory(context, &file[0], uintptr(len(file)), 0).err(); err != nil {
		return err
	}
	var handle heifHandle
	if err := lib.primaryHandle(context, &handle).err(); err != nil {
		return err
	}
	defer lib.handleRelease(handle)
	space, chroma := int32(spaceYCbCr), chromaFormat(s)
	if s.Grey {
		space = spaceMonochrome
	}
	var m heifImage
	if err := lib.decodeImage(handle, &m, space, chroma, 0).err(); err != nil {
		return err
	}
	defer lib.imageRelease(m)
	picture, err := lib.view(m, s, nclx)
	if err == nil {
		use(picture)
	}
	return err
}

// view describes a decoded image, without copying its planes.
func (lib *libheif) view(m heifImage, s heif.Stream, nclx *heif.NCLX) (*heif.Decoded, error) {
	format := heif.Format{Depth: int(lib.depth(m, channelY)), Subsampling: image.Pt(1, 1), NCLX: *nclx}
	switch chromaFormat(s) {
	case chroma420:
		format.Subsampling = image.Pt(2, 2)
	case chroma422:
		format.Subsampling = image.Pt(2, 1)
	}
	channels := int32(3)
	if s.Grey {
		channels = 1
	}
	size := func(channel int32) image.Point {
		return image.Pt(int(lib.width(m, channel)), int(lib.height(m, channel)))
	}
	picture := &heif.Decoded{Format: format, Size: size(channelY)}
	for channel := range channels {
		var stride int32
		samples := lib.plane(m, channel, &stride)
		if samples == nil || size(channel) != format.PlaneSize(int(channel), picture.Size) {
			return nil, errors.New("libheif decoded an incomplete picture")
		}
		if depth := int(lib.depth(m, channel)); depth != format.Depth || depth < 8 || depth > 16 {
			return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("HEVC with %d bits of luma and %d of chroma", format.Depth, depth)}
		}
		picture.AddPlane(samples, int(stride))
	}
	return picture, nil
}

func chromaFormat(s heif.Stream) int32 { return int32(s.Config[chromaFormatAt] & 3) }

func (e heifError) err() error {
	if e.code == 0 {
		return nil
	}
	var message []byte
	for p := e.message; p != nil && *p != 0; p = (*byte)(unsafe.Add(unsafe.Pointer(p), 1)) {
		message = append(message, *p)
	}
	if e.code == errorUnsupportedFeature {
		return &codec.UnsupportedError{Feature: fmt.Sprintf("this kind of HEVC (libheif: %q)", message)}
	}
	return fmt.Errorf("the HEVC data is damaged (libheif: %q)", message)
}

func installAdvice(goos string) string {
	switch goos {
	case "darwin":
		return "To read HEIC, run `brew install libheif`."
	case "windows":
		return "To read HEIC, install libheif with MSYS2 (`pacman -S mingw-w64-ucrt-x86_64-libheif`), or set SATCHEL_LIBHEIF to the path of its DLL."
	default:
		return "To read HEIC, install libheif with its HEVC decoder: libheif1 on Debian or Ubuntu (and libheif-plugin-libde265 where that exists), " +
			"libheif-freeworld from RPM Fusion on Fedora, libheif on Arch."
	}
}
