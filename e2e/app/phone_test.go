package app

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"satchel/internal/puppal/photo/phototest"
	"satchel/internal/puppal/skills/skillstest"
	"satchel/internal/puppal/web"
	"satchel/internal/testenv"
)

func TestMain(m *testing.M) { phototest.Main(m) }

// A site serves a world's app over a link that a test can break.
type site struct {
	*skillstest.World
	URL string
	// down loses every request, and mute only the answers to check-ins.
	down, mute atomic.Bool
	// uploaded is the size of the latest check-in.
	uploaded atomic.Int64
}

func newSite(t *testing.T, config web.Config) *site {
	s := &site{World: skillstest.New(t)}
	config.Service, config.Accounts = s.Service, s.Accounts
	app := web.New(config)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		if strings.HasSuffix(r.URL.Path, "/check-ins") {
			s.uploaded.Store(r.ContentLength)
			if s.mute.Load() {
				app.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
		}
		app.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// lanHost is loopback under a name, which makes it as insecure as any address on a home network.
const lanHost = "pets.lan"

// A phone is a Chromium of its own. A script's error or a breach of the content policy fails its test.
type phone struct {
	t   *testing.T
	ctx context.Context
	url string
}

func newPhone(t *testing.T, url string) *phone {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+lanHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("force-prefers-reduced-motion", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Env("TZ="+skillstest.Zone),
	)
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p := &phone{t, ctx, url}
	console := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for m, err := range console {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" && m.Type == "error" {
				t.Errorf("in %s: %s", m.URL, m.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		listening.Wait()
	})
	p.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile))
	return p
}

func (p *phone) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p *phone, script string) (T, error) {
	ctx, cancel := context.WithTimeout(p.ctx, 2*time.Minute)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise, func(e *runtime.EvaluateParams) { e.UserGesture = new(true) }))
}

// ask returns the value of a script.
func ask[T any](p *phone, script string) T {
	p.t.Helper()
	return skillstest.Must(evaluate[T](p, script))(p.t)
}

// until waits for a condition in a page whose scripts have started, through any navigation.
func (p *phone) until(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(40 * time.Millisecond) {
		met, err := evaluate[bool](p, `(async () => Boolean(document.body?.dataset.ready && (`+condition+`)))()`)
		if met {
			return
		}
		if time.Now().After(deadline) {
			page, _ := evaluate[string](p, `location.href + "\n" + document.body.innerText`)
			p.t.Fatalf("never true: %s (%v)\n%s", condition, err, page)
		}
	}
}

// open goes to a path, and waits for its scripts.
func (p *phone) open(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.url + path))
	p.until("true")
}

func (p *phone) sees(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
}

func (p *phone) lacks(texts ...string) {
	p.t.Helper()
	page := ask[string](p, `document.documentElement.outerHTML`)
	for _, text := range texts {
		if strings.Contains(page, text) {
			p.t.Errorf("%s shows %q", ask[string](p, "location.pathname"), text)
		}
	}
}

// tap presses whatever shows some text, once nothing covers it.
func (p *phone) tap(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`[...document.querySelectorAll("a, button, summary, label")].some((e) => {
		if (!e.checkVisibility() || e.ariaBusy || !(e.ariaLabel ?? e.innerText).replace(/\s+/g, " ").trim().startsWith(%q)) return false;
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) && (e.click(), true);
	})`, text))
}

// fill types into the fields that have some names. Its arguments are pairs of a name and a value.
func (p *phone) fill(pairs ...string) {
	p.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		p.until(fmt.Sprintf(`[...document.getElementsByName(%q)].some((e) => e.checkVisibility() && (e.value = %q, true))`, pairs[i], pairs[i+1]))
	}
}

func (p *phone) value(name string) string {
	p.t.Helper()
	return ask[string](p, fmt.Sprintf(`[...document.getElementsByName(%q)].find((e) => e.checkVisibility()).value`, name))
}

func (p *phone) text(id string) string {
	p.t.Helper()
	p.until(fmt.Sprintf(`document.getElementById(%q)`, id))
	return ask[string](p, fmt.Sprintf(`document.getElementById(%q).textContent`, id))
}

// shoot takes a photo with the camera button, which leaves it in the sheet.
func (p *phone) shoot(jpeg []byte) {
	p.t.Helper()
	p.until(`document.getElementById("camera")`)
	p.do(chromedp.SetUploadFiles(chromedp.ID("camera"), []string{testenv.Write(p.t, "photo.jpg", jpeg)}))
	p.until(`document.querySelector("#compose[open] img:not([hidden])")`)
}

// kept returns the paths of all but the static files that the service worker holds.
const kept = `(await Promise.all((await caches.keys()).filter((name) => name.startsWith("pages")).map(async (name) => (await caches.open(name)).keys())))
	.flat().map((request) => new URL(request.url).pathname)`

func (p *phone) prefer(scheme string) {
	p.t.Helper()
	skillstest.Must(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))(p.t)
}
