package web

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/store"
)

//go:embed templates
var templateFiles embed.FS

var templates sync.Map // by language and page, each parsed when it is first shown

func pageTemplate(l lang.Language, page string) (*template.Template, error) {
	key := string(l) + " " + page
	if parsed, ok := templates.Load(key); ok {
		return parsed.(*template.Template), nil
	}
	parsed, err := template.New("layout.html").Funcs(words(l)).ParseFS(templateFiles, "templates/*.html", "templates/pages/"+page+".html")
	if err == nil {
		templates.Store(key, parsed)
	}
	return parsed, err
}

// data is what a page's template is given. Rendering adds its Frame.
type data map[string]any

// A frame is what surrounds every page.
type frame struct {
	Lang    lang.Language
	Page    string
	Path    string // which shows the page again
	Version string
	Sample  bool
	Notice  string

	Who            string // the ID of a member or of a sitter's session, for the queue
	Member, Sitter bool
	Admin          bool
	Base           string
	Pet            puppal.Pet
	Pets           []puppal.Pet
	Unread         int
}

// notices are what a page says after a redirect, by the parameter "done".
var notices = map[string]lang.Text{
	"saved":    lang.T("Saved.", "已保存。"),
	"deleted":  lang.T("Deleted.", "已删除。"),
	"imported": lang.T("Welcome home! Check the time zone, the vet and the emergency contact.", "欢迎回家！请核对时区、兽医和紧急联系人。"),
	"removed":  lang.T("Removed.", "已移除。"),
	"undone":   lang.T("Taken back.", "已撤销。"),
	"sent":     lang.T("A test message is on its way.", "测试消息已发出。"),
	"ended":    lang.T("Care has ended. The link and the PIN no longer work.", "寄养已结束，链接和 PIN 已失效。"),
}

func (v *visit) frame(page string) (f frame, err error) {
	f = frame{
		Lang: v.l, Page: page, Version: v.version, Sample: v.Demo || v.household.Sample, Notice: notices[v.query("done")].In(v.l),
		Who: v.whoID(), Member: v.who.Kind == puppal.MemberSession, Admin: v.who.User.Admin,
		Sitter: v.isSitter() && v.care.Status(v.now) != puppal.CareEnded, Base: v.base(), Pet: v.pet, Pets: v.pets,
	}
	here := *v.r.URL
	query := here.Query()
	query.Del("done")
	here.RawQuery = query.Encode()
	f.Path = localPath(here.RequestURI())
	if f.Member && page != "problem" {
		f.Unread, err = v.home.CountAlerts(v.ctx, store.AlertQuery{Inbox: puppal.OwnerInbox, Unread: true})
	}
	return f, err
}

func (v *visit) whoID() string { return cmp.Or(v.who.UserID, v.who.CareID) }

// show renders a page. A refused Form sets its status, and a page that answers a
// form names its own Path.
func (v *visit) show(page string, d data) error {
	status := http.StatusOK
	if f, ok := d["Form"].(form); ok && f.refusal != nil {
		status = f.refusal.Kind.Status()
	}
	return v.render(status, page, d)
}

func (v *visit) render(status int, page string, d data) error {
	f, err := v.frame(page)
	if err != nil {
		return err
	}
	if path, ok := d["Path"].(string); ok {
		f.Path = path
	}
	d["Frame"] = f
	parsed, err := pageTemplate(v.l, page)
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := parsed.Execute(&html, d); err != nil {
		return err
	}
	if id := v.r.PathValue("pet"); id != "" && id == v.pet.ID && id != v.cookie(petCookie) && v.r.Header.Get(versionHeader) == "" {
		v.setCookie(petCookie, id)
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // the visitor has gone
	return nil
}

// keepOffline lets the phone show this page without a signal, though never past the end of care.
func (v *visit) keepOffline() {
	keep := 7 * 24 * time.Hour
	if v.isSitter() {
		keep = min(keep, v.care.EndsAt.Sub(v.now))
	}
	v.w.Header().Set(keepHeader, fmt.Sprint(int(keep.Seconds())))
}

// forget makes the phone drop the pages that it kept for a kind of session.
func (v *visit) forget(kind puppal.CredentialKind) { v.w.Header().Set(forgetHeader, string(kind)) }

// goTo sends the browser on, unless there is an error, which it returns.
func (v *visit) goTo(path string, err error) error {
	if err == nil {
		http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	}
	return err
}

func (v *visit) reply(status int, answer any) error {
	v.w.Header().Set("Content-Type", "application/json")
	v.w.WriteHeader(status)
	_ = json.NewEncoder(v.w).Encode(answer) // the visitor has gone
	return nil
}

// fail tells the visitor of an error, and the log of an internal one.
func (v *visit) fail(needed access, err error) {
	kind := puppal.KindOf(err)
	if kind == 0 && v.ctx.Err() == nil {
		v.Service.Log.Error("cannot serve a page", "route", v.r.Pattern, "error", err)
	}
	signedOut, shutOut := errors.Is(err, errSignedOut), needed == sitter && kind == puppal.Ended
	if signedOut || shutOut {
		v.forget(needed.session())
	}
	if shutOut { // a browser that is cut off in mid-upload reports no signal, not our answer
		_, _ = io.CopyN(io.Discard, v.r.Body, photo.MaxBytes)
	}
	v.w.Header().Del(keepHeader)
	signIn := "/sign-in?next=" + url.QueryEscape(v.r.URL.RequestURI())
	if needed == sitter {
		signIn = "/c"
	}
	switch {
	case strings.Contains(v.r.Header.Get("Accept"), "application/json"):
		err = v.reply(kind.Status(), map[string]any{
			"error": puppal.Explain(v.l, err), "unconfirmed": kind == puppal.Unconfirmed, "ended": shutOut,
			"retry": kind == 0 || signedOut || kind == puppal.TooMany || kind == puppal.Full || errors.Is(err, errBroken),
		})
	case signedOut && v.r.Method == http.MethodGet && v.r.Header.Get(versionHeader) == "":
		err = v.goTo(signIn, nil)
	case shutOut:
		err = v.render(kind.Status(), "ended", data{"Path": "/sit"})
	default:
		err = v.render(kind.Status(), "problem", data{"Text": puppal.Explain(v.l, err), "Missing": kind == puppal.NotFound})
	}
	if err != nil {
		v.Service.Log.Error("cannot show an error", "error", err)
		http.Error(v.w, puppal.Explain(v.l, err), http.StatusInternalServerError)
	}
}

func (*visit) notFound() error {
	return puppal.NotFound.Refuse("", "There is no page at this address. Check the link.", "这个地址没有页面，请核对链接。")
}
