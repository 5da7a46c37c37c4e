//go:build linux

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"satchel/internal/testenv"
)

// A hermesUser also has real Hermes Agent, set up to talk to a scripted model.
type hermesUser struct {
	*user
	model *model
	shown string // by the last chat
}

func newHermesUser(t *testing.T) *hermesUser {
	hermes := testenv.Installed(t, "hermes/bin/hermes")
	u := &hermesUser{user: newUser(t), model: newModel(t)}
	u.must(os.Symlink(hermes, u.path("bin/hermes")))
	// Whatever else Hermes might fetch goes to the scripted model, which has none of it.
	u.env = append(u.env, "HERMES_DISABLE_LAZY_INSTALLS=1", "HTTPS_PROXY="+u.model.URL, "HTTP_PROXY="+u.model.URL, "NO_PROXY=127.0.0.1,10.1.0.2")
	u.write(".hermes/config.yaml", fmt.Sprintf(`
model: {provider: custom, default: scripted, base_url: "%s/v1", api_key: unused, context_length: 200000}
security: {tirith_enabled: false, allow_lazy_installs: false}
model_catalog: {enabled: false}
approvals: {mode: manual, timeout: 5}
`, u.model.URL))
	return u
}

// chat runs one turn in which the model makes the given calls, and returns its last request.
func (u *hermesUser) chat(message string, calls ...toolCall) chatRequest {
	u.Helper()
	return u.turn([]string{"chat", "-Q", "-q"}, message, calls...)
}

func (u *hermesUser) turn(args []string, message string, calls ...toolCall) chatRequest {
	u.Helper()
	u.model.script(calls)
	u.shown = u.run(0, "hermes", append(args, message)...)
	request := u.model.last()
	if !strings.Contains(u.shown, "Done.") || len(request.said("tool")) != len(calls) {
		u.Fatalf("the turn ended early:\n%s", u.shown)
	}
	return request
}

func TestHermesResizesAPhoto(t *testing.T) {
	u := newHermesUser(t)
	u.want(u.run(0, "satchel", "install", "hermes"), "loads it and offers image_utils, data_saver, references", "gateway restart", "Switched on")
	u.write("album/photo.jpg", u.read("sample.jpg"))
	request := u.chat("Make my photo 800 wide.",
		toolCall{"skill_view", `{"name": "satchel:image-utils"}`},
		toolCall{"terminal", `{"command": "cd album"}`},
		toolCall{"image_resize", `{"path": "photo.jpg", "width": "800", "why": "asked"}`},
		toolCall{"image_resize", `{"path": "photo.jpg", "width": 800}`},
		toolCall{"chmod_explain", `{"value": 640}`},
	)
	results := request.said("tool")
	u.want(results[0], "MEDIA:")
	u.want(results[2], `"output":"`+u.path("album/photo_resize.jpg")+`"`, `"dimensions":[800,`, "ignored the unknown argument")
	u.want(results[3], "output already exists", "how_to_fix")
	u.want(results[4], "rw-r-----")
	testenv.WantFiles(t, u.path("album"), "photo.jpg", "photo_resize.jpg")
	testenv.Python(t, `import sys; from PIL import Image; assert Image.open(sys.argv[1]).convert("RGB").width == 800`, u.path("album/photo_resize.jpg"))
	testenv.Eventually(t, "satchel has ended with Hermes", func() bool { return u.processes("hermes-bridge") == nil && u.processes("worker") == nil })
	u.want(u.run(0, "satchel", "doctor"), "profile default: the plugin loads")
}

func TestHermesResizesACameraPhotoThatIsStoredOnItsSide(t *testing.T) {
	photo := testenv.Corpus(t, "dog_exif_extended_xmp_icc.jpg")
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes")
	request := u.chat("Resize it.", toolCall{"image_resize", fmt.Sprintf(`{"path": %q, "width": 800, "output_path": "~/dog.jpg"}`, photo)})
	u.want(request.said("tool")[0], `"dimensions":[800,1067]`)
	testenv.Python(t, `
import sys
import numpy as np
from PIL import Image, ImageOps
before, after = map(Image.open, sys.argv[1:])
assert after.info["icc_profile"] == before.info["icc_profile"]
tags = lambda picture: {**picture.getexif(), **picture.getexif().get_ifd(0x8769)}
pointers_and_sizes = {256, 257, 0x8769, 0x8825, 0xA002, 0xA003, 0xA005}
assert {tag for tag in tags(before) if tags(before)[tag] != tags(after).get(tag)} <= pointers_and_sizes
expected = ImageOps.exif_transpose(before).resize((800, 1067), Image.LANCZOS)
error = np.mean((np.asarray(ImageOps.exif_transpose(after), float) - np.asarray(expected, float)) ** 2)
assert 10 * np.log10(255**2 / error) >= 40, 10 * np.log10(255**2 / error)
`, photo, u.path("dog.jpg"))
}

func TestHermesSurvivesAKilledChild(t *testing.T) {
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes")
	slow := u.slowJob()
	u.model.script([]toolCall{{"image_convert", slow}, {"image_info", `{"path": "sample.jpg"}`}})
	turn := u.command("hermes", "chat", "-Q", "-q", "Convert it.")
	u.must(turn.Start())
	u.slowJobIs(true)
	u.must(syscall.Kill(u.processes("hermes-bridge")[0], syscall.SIGKILL))
	u.must(turn.Wait())
	u.want(strings.Join(u.model.last().said("tool"), "\n"), "the satchel process ended", "how_to_fix", `"decode_ok":true`)
	u.slowJobIs(false)
}

func TestHermesCarriesOnWithoutTheProgram(t *testing.T) {
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes")
	u.must(os.Remove(u.path("bin/satchel")))
	request := u.chat("What is @chmod:755?",
		toolCall{"image_info", `{"path": "sample.jpg"}`},
		toolCall{"image_resize", `{"path": "sample.jpg", "width": 10}`},
		toolCall{"terminal", `{"command": "echo still here"}`},
	)
	results := request.said("tool")
	u.want(results[0], `"engine_available": false`, "how_to_fix")
	u.want(results[1], "satchel is unavailable", "satchel install hermes")
	u.want(results[2], "still here")
	u.want(request.said("user")[0], "--- Context Warnings ---", "satchel is unavailable")
	if strings.Count(u.shown, "Data Saver: calls pass without a check") != 1 {
		t.Errorf("want one warning in:\n%s", u.shown)
	}
}

func TestReferencesReachTheModel(t *testing.T) {
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes", "--only", "refs")
	const deployed = "What happened here? @b64:H4sIAAAAAAAC/6tWSi1LzStRslJQSkktyMmvVNJRUMrPBvLTEnOKU2sBCu+5NiAAAAA=."
	request := u.chat(deployed)
	u.want(request.said("user")[0], deployed+"\n\n--- Attached Context ---", `base64: 67 characters -> 50 bytes
Content: gzip data, inflates to 32 bytes
Inflated: JSON object, 2 keys
JSON
  {
    "event": "deploy",
    "ok": false
  }`)
	if offered := request.offered(); slices.Contains(offered, "image_info") || !slices.Contains(offered, "jwt_decode") {
		t.Errorf("with only references, the model is offered %q", offered)
	}

	request = u.chat(`git says the mode changed: @chmod:"100644 100755" and I ran @chmod:u+x,go-w but not @chmod:788`)
	u.want(request.said("user")[0], "Mode 644 -> 755\n  before    rw-r--r--  (644)", "chmod u+x,go-w\n  u+x       add execute for the owner",
		"--- Context Warnings ---\n- @chmod:788")

	long := func(letter string) string { return " @b64:hex:" + strings.Repeat(letter, 2900) }
	message := "Long ones:" + long("61") + long("62") + long("63") + long("64") + long("65")
	attached := strings.TrimPrefix(u.chat(message).said("user")[0], message)
	if u.want(attached, strings.Repeat("a", 500), strings.Repeat("e", 500)); len([]rune(attached)) > 10_002 {
		t.Errorf("%d characters were attached", len([]rune(attached)))
	}
}

// The installable release has no native references, so the script adds a
// stand-in for them, modelled on the source of later releases.
func TestNativeReferencesAreNotAttachedTwice(t *testing.T) {
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes")
	u.want(u.run(0, testenv.Installed(t, "hermes/bin/python"), testenv.Repo("e2e/testdata/native_references.py")), "all as expected")
}

func TestThePluginCopesWithImpostorsAndInterruptions(t *testing.T) {
	u := newHermesUser(t)
	u.run(0, "satchel", "install", "hermes")
	u.want(u.run(0, testenv.Installed(t, "hermes/bin/python"), testenv.Repo("e2e/testdata/plugin_child.py"), u.slowJob()), "all as expected")
}
