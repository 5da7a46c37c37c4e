package ifd

// A Tag says what a field means.
type Tag uint16

// Tags of TIFF 6.0 (appendix A) and its technical notes.
const (
	NewSubfileType            Tag = 254
	SubfileType               Tag = 255
	ImageWidth                Tag = 256
	ImageLength               Tag = 257
	BitsPerSample             Tag = 258
	Compression               Tag = 259
	PhotometricInterpretation Tag = 262
	FillOrder                 Tag = 266
	DocumentName              Tag = 269
	ImageDescription          Tag = 270
	Make                      Tag = 271
	Model                     Tag = 272
	StripOffsets              Tag = 273
	Orientation               Tag = 274
	SamplesPerPixel           Tag = 277
	RowsPerStrip              Tag = 278
	StripByteCounts           Tag = 279
	XResolution               Tag = 282
	YResolution               Tag = 283
	PlanarConfiguration       Tag = 284
	PageName                  Tag = 285
	T4Options                 Tag = 292
	ResolutionUnit            Tag = 296
	TransferFunction          Tag = 301
	Software                  Tag = 305
	DateTime                  Tag = 306
	Artist                    Tag = 315
	HostComputer              Tag = 316
	Predictor                 Tag = 317
	WhitePoint                Tag = 318
	PrimaryChromaticities     Tag = 319
	ColorMap                  Tag = 320
	TileWidth                 Tag = 322
	TileLength                Tag = 323
	TileOffsets               Tag = 324
	TileByteCounts            Tag = 325
	SubIFDs                   Tag = 330
	InkSet                    Tag = 332
	ExtraSamples              Tag = 338
	SampleFormat              Tag = 339
	JPEGTables                Tag = 347
	ThumbnailOffset           Tag = 513 // JPEGInterchangeFormat
	ThumbnailLength           Tag = 514 // JPEGInterchangeFormatLength
	YCbCrCoefficients         Tag = 529
	YCbCrSubSampling          Tag = 530
	YCbCrPositioning          Tag = 531
	ReferenceBlackWhite       Tag = 532
)

// Tags of Exif 2.32 (section 4.6).
const (
	ExifIFD                 Tag = 0x8769
	GPSIFD                  Tag = 0x8825
	InteropIFD              Tag = 0xA005
	DateTimeOriginal        Tag = 0x9003
	ComponentsConfiguration Tag = 0x9101
	CompressedBitsPerPixel  Tag = 0x9102
	MakerNote               Tag = 0x927C
	ColorSpace              Tag = 0xA001
	PixelXDimension         Tag = 0xA002
	PixelYDimension         Tag = 0xA003
	Gamma                   Tag = 0xA500
)

// Tags that hold the data of other standards.
const (
	XMP                 Tag = 700
	ModelPixelScale     Tag = 33550 // GeoTIFF
	IPTC                Tag = 33723
	ModelTiepoint       Tag = 33922 // GeoTIFF
	ModelTransformation Tag = 34264 // GeoTIFF
	PhotoshopResources  Tag = 34377
	ICCProfile          Tag = 34675
	GeoKeyDirectory     Tag = 34735 // GeoTIFF
	GeoDoubleParams     Tag = 34736 // GeoTIFF
	GeoASCIIParams      Tag = 34737 // GeoTIFF
	PhotoshopLayers     Tag = 37724
)

// IsLink reports whether the tag's value is the offset of one of Exif's directories.
func (t Tag) IsLink() bool { return t == ExifIFD || t == GPSIFD || t == InteropIFD }
