package meta

import (
	"bytes"
	"slices"
	"strings"
)

// XMP namespaces.
const (
	nsRDF       = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	nsXMP       = "http://ns.adobe.com/xap/1.0/"
	nsNote      = "http://ns.adobe.com/xmp/note/"
	nsTIFF      = "http://ns.adobe.com/tiff/1.0/"
	nsEXIF      = "http://ns.adobe.com/exif/1.0/"
	nsPhotoshop = "http://ns.adobe.com/photoshop/1.0/"
	nsGCamera   = "http://ns.google.com/photos/1.0/camera/"
)

// attachmentSpaces start the namespaces that describe data after the picture.
var attachmentSpaces = []string{
	"http://ns.adobe.com/hdr-gain-map/",
	"http://ns.apple.com/HDRGainMap/",
	"http://ns.google.com/photos/1.0/container/",
	"http://ns.google.com/photos/dd/1.0/", // Dynamic Depth
}

// pictureSpaces start the namespaces that hold a second picture and its description.
var pictureSpaces = []string{
	"http://ns.adobe.com/xap/1.0/g/img/",
	"http://ns.google.com/photos/1.0/image/",
	"http://ns.google.com/photos/1.0/depthmap/",
}

// base64Pictures are how JPEG, PNG, GIF and TIFF files start in base64.
var base64Pictures = []string{base64JPEG, "iVBORw0KGg", "R0lGOD", "SUkqA", "TU0AK"}

const base64JPEG = "/9j/"

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func pointsAtAttachment(n name) bool {
	return hasAnyPrefix(n.space, attachmentSpaces...) ||
		n.space == nsGCamera && hasAnyPrefix(n.local, "MotionPhoto", "MicroVideo")
}

func isPictureData(n name) bool {
	return hasAnyPrefix(n.space, pictureSpaces...) || n == name{nsXMP, "Thumbnails"}
}

// holdsPicture reports whether the node's text is a picture file in base64.
func (n *node) holdsPicture() bool {
	const shortest = 40 // less than any picture
	text := bytes.TrimLeft(n.text(), xmlSpace)
	return n.name.space != nsXMLNS && len(text) >= shortest && hasAnyPrefix(string(text[:shortest]), base64Pictures...)
}

// isDescription reports whether n is one of the elements that list the
// picture's properties (XMP part 1, section 7.4).
func (n *node) isDescription() bool {
	return n != nil && n.name == name{nsRDF, "Description"} && n.parent != nil && n.parent.name == name{nsRDF, "RDF"}
}

// isProperty reports whether n is a property of the picture itself, and not a
// field of another property or a piece of syntax.
func (n *node) isProperty() bool {
	return n.parent.isDescription() && n.name.space != nsRDF && n.name.space != nsXMLNS && n.name.space != ""
}
