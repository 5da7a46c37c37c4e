package app

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"satchel/internal/puppal"
	"satchel/internal/puppal/notify/notifytest"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/store"
	"satchel/internal/puppal/web"
)

func (s *site) checkIns(t *testing.T, pet string) []puppal.CheckIn {
	t.Helper()
	return skillstest.Must(s.Home(puppal.HomeID).CheckIns(t.Context(), store.CheckInQuery{PetID: pet}))(t)
}

// sit adds a dog, starts its care and signs the sitter in.
func (s *site) sit(t *testing.T, url string) (*phone, puppal.Care) {
	s.AddPet(puppal.HomeID, "momo")
	care, pin, err := s.Home(puppal.HomeID).StartCare(t.Context(), "", puppal.CarePlan{PetIDs: []string{"momo"}})
	check(t, err)
	p := newPhone(t, url)
	p.open("/c/" + care.Code)
	p.fill("pin", pin)
	p.tap("Open")
	p.sees("Today’s checklist")
	return p, care
}

// dated returns a JPEG with Exif that says when it was taken, and that it lies on its side.
func dated(jpeg []byte, order binary.AppendByteOrder, clock, offset string) []byte {
	tiff := order.AppendUint32(order.AppendUint16([]byte(map[bool]string{true: "II", false: "MM"}[order == binary.LittleEndian]), 42), 8)
	directory := func(entries ...[4]uint32) { // a tag, a type, a count and a value
		tiff = order.AppendUint16(tiff, uint16(len(entries)))
		for _, e := range entries {
			tiff = order.AppendUint32(order.AppendUint16(order.AppendUint16(tiff, uint16(e[0])), uint16(e[1])), e[2])
			if e[1] == 3 {
				tiff = order.AppendUint16(order.AppendUint16(tiff, uint16(e[3])), 0)
			} else {
				tiff = order.AppendUint32(tiff, e[3])
			}
		}
		tiff = order.AppendUint32(tiff, 0)
	}
	directory([4]uint32{0x0112, 3, 1, 6}, [4]uint32{0x8769, 4, 1, 38})
	directory([4]uint32{0x9003, 2, 20, 68}, [4]uint32{0x9011, 2, 7, 88})
	exif := slices.Concat([]byte("Exif\x00\x00"), tiff, fmt.Appendf(nil, "%19s\x00%6s\x00", clock, offset))
	return slices.Concat(jpeg[:2], binary.BigEndian.AppendUint16([]byte{0xff, 0xe1}, uint16(len(exif)+2)), exif, jpeg[2:])
}

// advance moves a page's clock on.
func (p *phone) advance(d time.Duration) {
	ask[bool](p, fmt.Sprintf(`{ const now = Date.now; Date.now = () => now() + %d; true }`, d.Milliseconds()))
}

func TestOfflineQueue(t *testing.T) {
	t.Parallel()
	s := newSite(t, web.Config{})
	p, care := s.sit(t, s.URL)
	home := s.Home(puppal.HomeID)
	p.until(kept + `.includes("/sit/handbook")`)

	s.down.Store(true)
	p.open("/sit/handbook")
	p.sees("Apoquel")
	p.open("/")
	p.sees("Someone may have given a dose since")
	original := dated(phototest.JPEG(1, 3136, 2352), binary.BigEndian, "2027:03:08 14:30:00", "+08:00")
	p.shoot(original)
	p.fill("note", "On the hill")
	p.tap("Send")
	p.sees("Saved on this phone")
	p.tap("Log dose 08:00")
	p.sees("Logged here, waiting to be sent")
	p.open("/sit") // the queue outlives the page
	p.until(`document.querySelectorAll("#queue li").length === 2`)
	p.tap("Dose")
	p.tap("Log dose Apoquel")
	p.sees("You already logged this dose on this phone")
	p.tap("Cancel")
	p.tap("Close")

	// Meanwhile the owner gives the dose too. Then the signal returns, but at first only one way.
	_, _, err := home.Submit(t.Context(), skills.Submission{PetID: "momo", Activities: []puppal.Activity{{Kind: puppal.Dosing}}})
	check(t, err)
	const wait = 3 * time.Hour
	s.SetClock(s.Now().Add(wait))
	p.advance(wait)
	s.mute.Store(true)
	s.down.Store(false)
	// The dose goes ahead of the photo.
	p.until(`document.getElementById("story").innerText.includes("Apoquel") && document.querySelectorAll("#queue li").length === 2`)
	s.mute.Store(false)
	p.until(`document.getElementById("queue").hidden`)
	if size := s.uploaded.Load(); size < 50_000 || size > int64(len(original))/2 {
		t.Errorf("a photo of %d bytes was sent as %d", len(original), size)
	}
	s.Work()

	sent := slices.DeleteFunc(s.checkIns(t, "momo"), func(c puppal.CheckIn) bool { return c.CareID == "" })
	if len(sent) != 2 {
		t.Fatalf("%d check-ins arrived, want 2", len(sent))
	}
	picture, dose := sent[0], sent[1]
	if want := skillstest.Start.Add(30 * time.Minute); !picture.TakenAt.Equal(want) || picture.Photo.Height != photo.PhotoSide || picture.Photo.Width != 1176 {
		t.Errorf("the photo is %+v from %v, want it upright from %v", picture.Photo, picture.TakenAt, want)
	}
	if early := skillstest.Start.Sub(dose.TakenAt); early < 0 || early > 20*time.Minute { // by the real time that the test has taken
		t.Errorf("the dose is from %v, want about %v", dose.TakenAt, skillstest.Start)
	}
	alerts := skillstest.Must(home.Alerts(t.Context(), store.AlertQuery{CheckInID: dose.ID}))(t)
	if len(alerts) != 1 || alerts[0].Kind != puppal.DoubleDoseAlert {
		t.Errorf("the second dose raised %+v", alerts)
	}

	// What is refused stays in sight until it is discarded.
	s.down.Store(true)
	p.tap("Note")
	p.fill("note", "Left the key with you")
	p.tap("Send")
	p.sees("Nobody has seen this yet")
	skillstest.Must(home.EndCare(t.Context(), care.ID, puppal.Manual))(t)
	s.down.Store(false)
	p.until(`document.querySelector(".page-ended #queue li .error")?.innerText.includes("This care has ended")`)
	p.sees("Left the key with you")
	next, pin, err := home.StartCare(t.Context(), "", puppal.CarePlan{PetIDs: care.PetIDs})
	check(t, err)
	p.tap("Enter another care code")
	p.fill("code", next.Code, "pin", pin)
	p.tap("Open")
	p.sees("It belongs to earlier care")
	p.tap("Discard")
	p.until(`document.querySelector("#ask[open]")`)
	p.tap("Discard")
	p.until(`document.getElementById("queue").hidden`)
}

func TestAPageWithoutASignalShutsWhenCareExpires(t *testing.T) {
	t.Parallel()
	s := newSite(t, web.Config{})
	p, care := s.sit(t, s.URL)
	p.until(kept + `.includes("/sit/handbook")`)
	p.open("/sit/handbook")
	s.SetClock(care.EndsAt.Add(-time.Second))
	p.until(`Number((await caches.match("/sit/handbook"))?.headers.get("X-Keep-For") ?? 1) === 1`)
	s.down.Store(true)
	p.sees("this page is not kept on the phone")
	p.lacks("Momo")
	p.until(kept + `.length === 0`)
}

func TestPlainHTTPOnAHomeNetwork(t *testing.T) {
	t.Parallel()
	s := newSite(t, web.Config{})
	p, _ := s.sit(t, strings.Replace(s.URL, "127.0.0.1", lanHost, 1))
	p.until(`!isSecureContext`)
	p.sees("need PupPal to have an https address")
	p.tap("More")
	p.fill("weight", "heavy")
	p.tap("Save")
	p.sees("is not a weight")
	if typed := p.value("weight"); typed != "heavy" {
		t.Errorf("the refused weight became %q", typed)
	}
	p.fill("weight", "9,5")
	p.tap("Save")
	p.sees("Weight 9.5 kg")

	// A camera that names no offset is in the phone's zone.
	p.shoot(dated(phototest.JPEG(1, 320, 240), binary.LittleEndian, "2027:03:08 06:15:00", "  :  "))
	p.tap("Send")
	p.sees("Mon 8 Mar 06:15")
	p.tap("Today")
	p.tap("Urgent")
	p.sees("555-0100")
	p.tap("Alert the owner now")
	p.sees("An alert was raised for the owner")
}

// Chromium's own push service is out of reach, so its subscription is a scripted one,
// and what that receives is handed to the real service worker.
func TestPushBecomesANotification(t *testing.T) {
	t.Parallel()
	s, service := newSite(t, web.Config{}), notifytest.NewBrowser(t)
	p, _ := s.sit(t, s.URL)
	skillstest.Must(chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingGranted, Origin: s.URL,
	}))(t)
	p.open("/sit")
	sub := service.Subscription
	ask[bool](p, fmt.Sprintf(`PushManager.prototype.subscribe = async ({applicationServerKey}) =>
		applicationServerKey === %q && {toJSON: () => ({endpoint: %q, keys: {p256dh: %q, auth: %q}})}; true`, s.Pusher.Keys.Public, sub.Endpoint, sub.P256dh, sub.Auth))
	p.tap("Remind me on this phone")
	p.until(`document.querySelector("[data-push][data-known]")`)
	s.Tick(s.Now().Add(61 * time.Minute))
	push := service.Await(1)[0]

	registrations := chromedp.Events(p.ctx, serviceworker.WorkerRegistrationUpdated)
	skillstest.Must(chromedp.Call(p.ctx, serviceworker.Enable, cdp.Empty{}))(t)
	payload := skillstest.Must(json.Marshal(map[string]string{"title": push.Title, "body": push.Body, "link": push.Link, "tag": push.Tag}))(t)
	message := serviceworker.DeliverPushMessageParams{Origin: s.URL, Data: string(payload)}
	for event, err := range registrations {
		if check(t, err); len(event.Registrations) > 0 {
			message.RegistrationID = event.Registrations[0].RegistrationID
			break
		}
	}
	// Asking for notifications while one is on its way to the screen can lose it, so each try delivers afresh.
	shown := fmt.Sprintf(`navigator.serviceWorker.ready.then((r) => r.getNotifications()).then((all) => all.some((n) => n.title === %q && n.data === "/sit"))`, push.Title)
	for pause := 250 * time.Millisecond; !ask[bool](p, shown); pause *= 2 {
		if pause > time.Minute {
			t.Fatalf("%q never became a notification", push.Title)
		}
		skillstest.Must(chromedp.Call(p.ctx, serviceworker.DeliverPushMessage, message))(t)
		time.Sleep(pause)
	}
}
