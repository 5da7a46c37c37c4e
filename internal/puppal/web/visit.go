package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/photo"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// A visit is one request, and what is known about it.
type visit struct {
	Config
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	l   lang.Language
	now time.Time

	// These are set once the visitor is known.
	who       account.Identity
	home      skills.Home
	household puppal.Household
	version   string       // changes whenever a page may have
	pets      []puppal.Pet // those that the visitor may see

	// These are the records that the path names. Without one, pet is the last one looked at.
	pet     puppal.Pet
	checkIn puppal.CheckIn
	care    puppal.Care
}

// The headers that the scripts and the server exchange.
const (
	versionHeader = "X-Version"  // an open page's, which asks whether there is a newer one
	keepHeader    = "X-Keep-For" // the seconds for which a page may be shown offline
	forgetHeader  = "X-Forget"   // whose kept pages must go
)

// maxForm is far above the longest profile. A stranger's form is too small to hold up an upload.
const maxForm, maxStrangersForm = 4 << 20, 32 << 10

var (
	errSignedOut = puppal.Unauthorized.Refuse("", "You are signed out. Sign in, then try again.", "你已退出登录，请登录后重试。")
	errNotAdmin  = puppal.Forbidden.Refuse("", "Only someone who manages this household can do that. Ask them.", "只有家庭的管理者才能这样做，请联系管理者。")
)

func (c Config) handler(route route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Config: c, w: w, r: r, ctx: r.Context(), now: c.Service.Now()}
		v.speak("")
		if err := v.follow(route); err != nil {
			v.fail(route.access, err)
		}
	})
}

func (v *visit) follow(route route) error {
	if route.access != anyone {
		if err := v.admit(route.access); err != nil {
			return err
		}
		if v.r.Method == http.MethodGet && v.r.Header.Get(versionHeader) == v.version {
			v.w.WriteHeader(http.StatusNoContent)
			return nil
		}
		if err := v.resolve(); err != nil {
			return err
		}
	}
	if v.r.Method == http.MethodPost {
		if err := v.readForm(route); err != nil {
			return err
		}
	}
	return route.serve(v)
}

// identify returns whoever holds the cookie for a kind of session.
func (v *visit) identify(kind puppal.CredentialKind) (account.Identity, error) {
	token := v.cookie(string(kind))
	if token == "" {
		return account.Identity{}, errSignedOut
	}
	who, err := v.Accounts.Identify(v.ctx, token, kind)
	if errors.Is(err, account.ErrUnknownToken) {
		err = errSignedOut
	}
	return who, err
}

func (a access) session() puppal.CredentialKind {
	if a == sitter {
		return puppal.SitterSession
	}
	return puppal.MemberSession
}

// admit finds out who the visitor is, and refuses one who may not be here.
func (v *visit) admit(needed access) (err error) {
	who, err := v.identify(needed.session())
	if err != nil {
		return err
	}
	v.who, v.home, v.care = who, v.Service.Home(who.Household), who.Care
	revision, err := v.home.Revision(v.ctx)
	if err != nil {
		return err
	}
	if v.household, err = v.home.Household(v.ctx); err != nil {
		return err
	}
	v.version = fmt.Sprint(revision, "-", v.now.Unix()/60)
	v.speak(cmp.Or(who.Care.Language, v.household.Language))
	switch {
	case needed == sitter && who.Care.Status(v.now) == puppal.CareEnded:
		return skills.ErrCareEnded
	case (needed == admin || needed == operator) && !who.User.Admin, needed == operator && who.Household != puppal.HomeID:
		return errNotAdmin
	}
	return nil
}

func (v *visit) isSitter() bool { return v.who.Kind == puppal.SitterSession }

// base begins the paths of the visitor's pets and check-ins.
func (v *visit) base() string {
	if v.isSitter() {
		return "/sit"
	}
	return ""
}

// resolve looks up the records that the path names. Another household's are not
// found, and for a sitter neither is anything outside their session.
func (v *visit) resolve() (err error) {
	if v.pets, err = v.home.Pets(v.ctx); err != nil {
		return err
	}
	if v.isSitter() {
		v.pets = slices.DeleteFunc(v.pets, func(p puppal.Pet) bool { return !v.care.Covers(p.ID) })
		for i := range v.pets {
			v.pets[i].EmergencyContact = puppal.Contact{}
		}
	}
	if id := v.r.PathValue("care"); id != "" {
		if v.care, err = v.home.Care(v.ctx, id); err != nil {
			return err
		}
	}
	named := v.r.PathValue("pet")
	if id := v.r.PathValue("checkIn"); id != "" {
		if v.checkIn, err = v.home.CheckIn(v.ctx, id); err != nil {
			return err
		}
		if v.isSitter() && v.checkIn.CareID != v.care.ID {
			return store.ErrNotFound
		}
		named = v.checkIn.PetID
	}
	v.pet = v.petByID(cmp.Or(named, v.cookie(petCookie)))
	switch {
	case v.pet.ID == "" && named != "":
		return store.ErrNotFound
	case v.pet.ID == "" && len(v.pets) > 0:
		v.pet = v.pets[0]
	}
	return nil
}

// petByID returns one of the visitor's pets, or the zero value.
func (v *visit) petByID(id string) puppal.Pet {
	if i := slices.IndexFunc(v.pets, func(p puppal.Pet) bool { return p.ID == id }); i >= 0 {
		return v.pets[i]
	}
	return puppal.Pet{}
}

// readForm reads a request's body. Only a check-in may carry a photo, and an import reads its own.
func (v *visit) readForm(route route) error {
	limit := int64(maxForm)
	switch path.Base(route.pattern) {
	case "import":
		return nil
	case "check-ins":
		limit = photo.MaxBytes + 1<<20
	}
	if route.access == anyone {
		limit = maxStrangersForm
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	err := cmp.Or(v.r.ParseForm(), v.r.ParseMultipartForm(limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return puppal.TooLarge.Refuse("", "That is over the limit of %.2g MB. Send something smaller.", "超过了 %.2g MB 的上限，请缩小后再试。",
			float64(min(limit, photo.MaxBytes))/(1<<20))
	} else if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return errBroken
	}
	return nil
}

var errBroken = puppal.Invalid.Refuse("", "That did not arrive whole. Please try again.", "内容没有完整送达，请重试。")

// speak picks the language: the one chosen on this phone, the usual one, or the browser's.
func (v *visit) speak(usual lang.Language) {
	wishes := []string{v.cookie(languageCookie), string(usual)}
	for wish := range strings.SplitSeq(v.r.Header.Get("Accept-Language"), ",") {
		tag, _, _ := strings.Cut(wish, ";")
		wishes = append(wishes, tag)
	}
	v.l = lang.English
	for _, wish := range wishes {
		if l, ok := lang.Parse(wish); ok {
			v.l = l
			return
		}
	}
}

// value returns a field of the form that was posted.
func (v *visit) value(name string) string { return v.r.PostForm.Get(name) }

// query returns a parameter of the URL.
func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }
