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
	undefined       = 99 // a colour space or chroma format: leave it as it was coded

	spaceRGB, spaceMonochrome = 1, 2
	chroma420, chroma422      = 1, 2

	channelY, channelCb, channelCr = 0, 1, 2
	channelR, channelG, channelB   = 3, 4, 5

	errorUnsupportedFeature = 4
)

// heifError is struct heif_error.
type heifError struct {
	_       structs.HostLayout
	code    int32
	_       int32 // subcode
	message *byte // owned by the context
}

// heifNCLX is the start of struct heif_color_profile_nclx.
type heifNCLX struct {
	_         structs.HostLayout
	_         uint8 // version
	primaries int32
	_         int32 // transfer_characteristics
	matrix    int32
	fullRange uint8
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
	space, chroma func(heifImage) int32
	width, height func(m heifImage, channel int32) int32
	depth         func(m heifImage, channel int32) int32
	plane         func(m heifImage, channel int32, stride *int32) *byte
	nclx          func(heifImage, **heifNCLX) heifError
	nclxFree      func(*heifNCLX)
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
		"heif_image_get_colorspace":                  &lib.space,
		"heif_image_get_chroma_format":               &lib.chroma,
		"heif_image_get_width":                       &lib.width,
		"heif_image_get_height":                      &lib.height,
		"heif_image_get_bits_per_pixel_range":        &lib.depth,
		"heif_image_get_plane_readonly":              &lib.plane,
		"heif_image_get_nclx_color_profile":          &lib.nclx,
		"heif_nclx_color_profile_free":               &lib.nclxFree,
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

func (lib *libheif) decode(file []byte, use func(*heif.Decoded)) error {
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
	var m heifImage
	if err := lib.decodeImage(handle, &m, undefined, undefined, 0).err(); err != nil {
		return err
	}
	defer lib.imageRelease(m)
	picture, err := lib.view(m)
	if err == nil {
		use(picture)
	}
	return err
}

// view describes a decoded image, without copying its planes.
func (lib *libheif) view(m heifImage) (*heif.Decoded, error) {
	format := heif.Format{Subsampling: image.Pt(1, 1), Matrix: heif.MatrixBT601, FullRange: true}
	var nclx *heifNCLX
	if lib.nclx(m, &nclx).err() == nil && nclx != nil {
		format.Matrix, format.Primaries, format.FullRange = int(nclx.matrix), int(nclx.primaries), nclx.fullRange != 0
		lib.nclxFree(nclx)
	}
	channels := []int32{channelY, channelCb, channelCr}
	switch space, chroma := lib.space(m), lib.chroma(m); {
	case space == spaceMonochrome:
		channels = channels[:1]
	case space == spaceRGB:
		channels, format.Matrix, format.FullRange = []int32{channelG, channelB, channelR}, heif.MatrixIdentity, true
	case chroma == chroma420:
		format.Subsampling = image.Pt(2, 2)
	case chroma == chroma422:
		format.Subsampling = image.Pt(2, 1)
	}
	size := func(channel int32) image.Point {
		return image.Pt(int(lib.width(m, channel)), int(lib.height(m, channel)))
	}
	format.Depth = int(lib.depth(m, channels[0]))
	picture := &heif.Decoded{Format: format, Size: size(channels[0])}
	for i, channel := range channels {
		var stride int32
		samples := lib.plane(m, channel, &stride)
		if samples == nil || size(channel) != format.PlaneSize(i, picture.Size) {
			return nil, errors.New("libheif decoded an incomplete picture")
		}
		if depth := int(lib.depth(m, channel)); depth != format.Depth || depth < 8 || depth > 16 {
			return nil, &codec.UnsupportedError{Feature: fmt.Sprintf("HEVC with %d bits of luma and %d of chroma", format.Depth, depth)}
		}
		picture.AddPlane(samples, int(stride))
	}
	return picture, nil
}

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
