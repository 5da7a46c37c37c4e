package imaging

import (
	"cmp"

	"satchel/internal/imaging/codec"
	"satchel/internal/imaging/codec/gif"
	"satchel/internal/imaging/codec/jpeg"
	"satchel/internal/imaging/codec/png"
	"satchel/internal/imaging/codec/webp"
	"satchel/internal/tool"
	"satchel/internal/units"
)

var convertSpec = tool.Spec{
	Name: "image_convert",
	Description: "Convert an image to another format and write it to a new file. Reads HEIC too. " +
		"Keeps every frame and the metadata wherever the format can, and the notes name what was lost. " +
		"JPEG and BMP have no transparency and need flatten for a picture that has it. Use max_bytes to meet a size limit.",
}

type convertArgs struct {
	input
	Format     format  `arg:"format,required" enum:"PNG,JPEG,WEBP,TIFF,GIF,AVIF,BMP" help:"The format to write."`
	Flatten    bool    `arg:"flatten" help:"Put a picture that has transparency on the background colour."`
	Background *colour `arg:"background" help:"The colour for flatten: a name, #rrggbb or [r,g,b]. By default white."`
	coding
	output
}

// coding is the arguments that image_convert and image_optimize share.
// Its zero value means that none was given.
type coding struct {
	Quality        int         `arg:"quality,clamp" min:"1" max:"100" help:"The quality of JPEG, lossy WebP and AVIF. By default 85."`
	Effort         *int        `arg:"effort,clamp" min:"0" max:"9" help:"More takes longer and gives a smaller file. By default the encoder favours time."`
	Lossless       *bool       `arg:"lossless" help:"Write WebP without loss. By default only a lossless WebP stays lossless."`
	Colours        int         `arg:"colors" min:"2" max:"256" help:"Reduce a PNG or GIF to a palette of this many colours."`
	Dither         bool        `arg:"dither" help:"With colors, trade bands in smooth areas for grain and a larger file."`
	MaxBytes       units.Bytes `arg:"max_bytes" type:"integer" help:"The most bytes that the file may have; the best quality that fits is used. A unit may follow, as in 500KB."`
	AllowDownscale bool        `arg:"allow_downscale" help:"Let max_bytes make the picture smaller rather than ruin its quality."`
	StripMetadata  bool        `arg:"strip_metadata" help:"Remove EXIF, XMP, the colour profile and DPI. The picture looks the same."`
	StripLocation  bool        `arg:"strip_location" help:"Remove GPS data and keep the other metadata. Alone, it leaves the pixels untouched."`
}

const (
	defaultQuality = 85
	// bestUsefulQuality caps the search of max_bytes; above it only the size grows.
	bestUsefulQuality = 95
	// thriftyEffort gives JPEG optimised tables and TIFF deflate, which cost little time.
	thriftyEffort = 6
)

func planConvert(args convertArgs, j *job) error {
	j.aimAt(args.Format.Codec)
	j.result.Timing = &Timing{}
	if args.Flatten {
		background := args.Background.fill(false)
		if background.A != 255 {
			return tool.Problemf("cannot flatten onto %s, which is not opaque", colourName(background)).Fixf("pass an opaque background, such as white")
		}
		j.flatten = &background
	}
	j.locationOnly = args.onlyLocation() && j.target == j.source.codec && !args.Flatten
	return args.apply(j)
}

func (c coding) onlyLocation() bool { return c == coding{StripLocation: true} }

// apply sets how the job's picture is coded.
func (c coding) apply(j *job) error {
	if err := c.check(j.target); err != nil {
		return err
	}
	j.colours, j.dither = c.Colours, c.Dither
	j.stripMetadata, j.stripLocation = c.StripMetadata, c.StripLocation
	j.maxBytes, j.allowDownscale = c.MaxBytes, c.AllowDownscale
	if j.options.Quality = cmp.Or(c.Quality, defaultQuality); c.MaxBytes > 0 {
		j.options.Quality = cmp.Or(c.Quality, bestUsefulQuality)
	}
	if c.Effort != nil {
		j.options.Effort = *c.Effort
	}
	if c.Lossless != nil && j.target == webp.Codec {
		j.options.Lossless = *c.Lossless
	}
	// Coding a JPEG again at a quality above its own only adds loss and bytes.
	j.keepCoding = c.Quality == 0 && j.source.codec == jpeg.Codec && jpeg.Quality(j.source.data) <= defaultQuality
	if c.Dither && c.Colours == 0 {
		j.notef("dither was ignored, because it needs colors")
	}
	switch {
	case c.Quality > 0 && j.options.Lossless:
		j.notef("quality was ignored, because the WebP is lossless; lossless=false makes it count")
	case c.Quality > 0 && !hasQuality(j.target, j.options):
		j.notef("quality was ignored, because %s has no such setting", j.target.Name)
	}
	return nil
}

func (c coding) check(target *codec.Codec) error {
	alwaysLossy := hasQuality(target, codec.Options{Lossless: true}) || target == gif.Codec
	switch {
	case c.Lossless != nil && *c.Lossless && alwaysLossy:
		return tool.Problemf("%s cannot be written without loss", target.Name).Fixf("convert to WEBP or PNG, or leave lossless out")
	case c.Colours > 0 && target != png.Codec && target != gif.Codec:
		return tool.Problemf("colors makes a palette, which is for PNG and GIF, not %s", target.Name).Fixf("convert to PNG, or leave colors out")
	}
	return nil
}
