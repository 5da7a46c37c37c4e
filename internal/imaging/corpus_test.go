package imaging_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"satchel/internal/imaging/codec/heic"
	"satchel/internal/testenv"
)

// corpus returns the independently read facts of each public test image.
func corpus(t *testing.T) (files []map[string]string) {
	lines := strings.Split(strings.TrimSpace(string(testenv.Read(t, testenv.Corpus(t, "expected.tsv")))), "\n")
	for _, line := range lines[1:] {
		facts := map[string]string{}
		for i, column := range strings.Fields(lines[0]) {
			facts[column] = strings.Fields(line)[i]
		}
		files = append(files, facts)
	}
	return files
}

func TestTheCorpusIsDescribedAsOtherToolsDescribeIt(t *testing.T) {
	s := newStudio(t)
	for _, facts := range corpus(t) {
		r := s.must("info", `"path": %q`, testenv.Corpus(t, facts["file"]))
		for _, key := range []string{"format", "stored_width", "stored_height", "frames", "has_alpha"} {
			s.want(r, key, facts[key])
		}
		s.want(r, "icc_profile_present", facts["has_icc"])
		if orientation := strconv.Itoa(r.number("exif.orientation")); orientation != facts["exif_orientation"] {
			t.Errorf("%s has orientation %s, want %s", facts["file"], orientation, facts["exif_orientation"])
		}
		// The facts count only a latitude, and we count any GPS tag, as this file has.
		s.want(r, "exif.gps_present", strconv.FormatBool(facts["has_gps"] == "true" || facts["file"] == "apple_gainmap_old.jpg"))
	}
}

// SATCHEL_KEEP names a folder in which to keep the outputs, to look at them.
func TestTheCorpusPassesThroughEveryToolIntoEveryFormat(t *testing.T) {
	if testing.Short() {
		t.Skip("takes minutes")
	}
	for _, facts := range corpus(t) {
		t.Run(facts["file"], func(t *testing.T) {
			t.Parallel()
			s := newStudio(t)
			if keep := os.Getenv("SATCHEL_KEEP"); keep != "" {
				s.dir = filepath.Join(keep, facts["file"])
				if err := os.MkdirAll(s.dir, 0o755); err != nil {
					t.Fatal(err)
				}
			}
			input := testenv.Corpus(t, facts["file"])
			reference := s.reference(input)
			s.passThrough(input, facts)
			s.python(fmt.Sprintf("INPUT, REFERENCE = %q, %q\n%s", input, reference, testenv.Read(t, "testdata/judge_corpus.py")))
			s.judgeContainers()
		})
	}
}

// reference returns a file that Pillow shows as a viewer shows the input.
func (s *studio) reference(input string) string {
	reference := s.path("reference.png")
	switch filepath.Base(input) {
	case "arrow.heic", "RGBA_8__29x100.heif": // heif-convert turns the pixels and yet keeps the tag
		if _, fix := heic.Engine(); fix != "" {
			testenv.Missing(s.T, "libheif")
		}
		testenv.Run(s.T, "heif-convert", "--quiet", input, reference)
		testenv.Run(s.T, "exiftool", "-overwrite_original", "-exif:all=", "-xmp:all=", reference)
	case "paris_icc_exif_xmp.png": // Pillow fails on its EXIF
		testenv.Run(s.T, "exiftool", "-m", "-exif:all=", "-o", reference, input)
	case "dispose_bgnd.gif": // Pillow paints a background where browsers leave a hole
		reference = s.path("reference.webp")
		testenv.Run(s.T, "gif2webp", "-quiet", input, "-o", reference)
	default:
		return input
	}
	return reference
}

func (s *studio) passThrough(input string, facts map[string]string) {
	from := fmt.Sprintf(`"path": %q, `, input)
	for verb, args := range map[string]string{
		"resize": `"percent": 50`, "crop": `"aspect": "2:1"`, "rotate": `"angle": 90`, "optimize": `"max_dimension": 300`,
	} {
		if r := s.must(verb, from+`"output_path": %q, `+args, verb); r.get("written") == "true" {
			s.want(r, "frames_written", facts["frames"])
		}
	}
	for _, format := range formats {
		args := from + fmt.Sprintf(`"format": %q, "output_path": "convert.%[1]s"`, format)
		still := format == "jpg" || format == "bmp"
		if still && facts["has_alpha"] == "true" {
			s.refuse("convert", args, "flatten=true")
			args += `, "flatten": true`
		}
		if r := s.must("convert", args); !still {
			s.want(r, "frames_written", facts["frames"])
		}
	}
}

// judgeContainers has the formats' own tools read what was written.
func (s *studio) judgeContainers() {
	testenv.Run(s.T, "webpinfo", "-quiet", s.path("convert.webp"))
	testenv.Run(s.T, "avifdec", "--info", s.path("convert.avif"))
	outputs, _ := filepath.Glob(s.path("*"))
	if errors := testenv.Run(s.T, "exiftool", append([]string{"-q", "-Error"}, outputs...)...); len(errors) > 0 {
		s.Errorf("exiftool: %s", errors)
	}
}
