package web

import (
	"cmp"
	"net/url"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/demo"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/secret"
)

var (
	joinsByClient = account.Limit{Name: "join client", Uses: 20, Window: 15 * time.Minute}
	pinsByClient  = account.Limit{Name: "PIN client", Uses: 20, Window: 15 * time.Minute}
)

// start is where the installed app opens: with a member's pet, or a sitter's.
func (v *visit) start() error {
	err := v.admit(member)
	if puppal.KindOf(err) == puppal.Unauthorized {
		if _, err := v.identify(puppal.SitterSession); err == nil {
			return v.goTo("/sit", nil)
		}
		return v.goTo("/sign-in", nil)
	}
	if err != nil {
		return err
	}
	if err := v.resolve(); err != nil || len(v.pets) == 0 {
		return v.goTo("/new-pet", err)
	}
	return v.goTo("/pets/"+v.pet.ID, nil)
}

func (v *visit) setLanguage() error {
	l, _ := lang.Parse(v.value("language"))
	v.setCookie(languageCookie, string(l))
	return v.goTo(localPath(v.value("next")), nil)
}

func (v *visit) signInPage() error {
	if _, err := v.identify(puppal.MemberSession); err == nil {
		return v.goTo(localPath(v.query("next")), nil)
	}
	return v.showSignIn(filled("next", v.query("next")))
}

func (v *visit) showSignIn(f form) error {
	v.forget(puppal.MemberSession)
	users, err := v.Service.Home(puppal.HomeID).Users(v.ctx)
	if err != nil {
		return err
	}
	return v.show("sign-in", data{"Form": f, "Path": "/sign-in?next=" + url.QueryEscape(f.Get("next")), "Demo": v.Demo, "Fresh": len(users) == 0})
}

func (v *visit) signIn() error { return v.signInAs(v.value("login"), v.value("password")) }

func (v *visit) enterDemo() error {
	if !v.Demo {
		return v.notFound()
	}
	return v.signInAs(demo.Login, demo.Password)
}

func (v *visit) signInAs(login, password string) error {
	token, err := v.Accounts.SignIn(v.ctx, login, password, v.client())
	if err != nil {
		return v.again(err, v.showSignIn)
	}
	v.setCookie(string(puppal.MemberSession), token)
	return v.goTo(localPath(v.value("next")), nil)
}

func (v *visit) joinPage() error { return v.showJoin(filled()) }

// invitation returns the invitation in the path, and whether it is for a household's first member.
func (v *visit) invitation() (invited account.Identity, first bool, err error) {
	if invited, err = v.Accounts.Identify(v.ctx, v.r.PathValue("token"), puppal.Invitation); err != nil {
		return invited, false, err
	}
	users, err := v.Service.Home(invited.Household).Users(v.ctx)
	return invited, len(users) == 0, err
}

func (v *visit) showJoin(f form) error {
	invited, first, err := v.invitation()
	if err != nil {
		return err
	}
	if !f.Refused() {
		f.Set("name", invited.Name)
	}
	v.forget(puppal.MemberSession)
	return v.show("join", data{"Form": f, "First": first, "MinPassword": account.MinPassword})
}

func (v *visit) join() error {
	if err := v.Accounts.Spend(v.ctx, joinsByClient, v.client()); err != nil {
		return v.again(err, v.showJoin)
	}
	invited, first, err := v.invitation()
	if err != nil {
		return err
	}
	token, err := v.Accounts.Join(v.ctx, v.r.PathValue("token"), v.value("name"), v.value("login"), v.value("password"))
	if err != nil {
		return v.again(err, v.showJoin)
	}
	v.setCookie(string(puppal.MemberSession), token)
	home := v.Service.Home(invited.Household)
	household, err := home.Household(v.ctx)
	switch {
	case err != nil || household.Language == v.l:
	case first:
		err = home.Rename(v.ctx, household.Name, v.l)
	default:
		v.setCookie(languageCookie, string(v.l))
	}
	return v.goTo("/", err)
}

func (v *visit) pinPage() error {
	code := secret.Tidy(v.r.PathValue("code"))
	if who, err := v.identify(puppal.SitterSession); err == nil && who.Care.Code == code {
		return v.goTo("/sit", nil)
	} else if err != nil {
		v.forget(puppal.SitterSession)
	}
	return v.showPIN(filled("code", code))
}

func (v *visit) showPIN(f form) error { return v.show("pin", data{"Form": f}) }

func (v *visit) admitSitter() error {
	if err := v.Accounts.Spend(v.ctx, pinsByClient, v.client()); err != nil {
		return v.again(err, v.showPIN)
	}
	care, err := v.Service.AdmitSitter(v.ctx, v.value("code"), v.value("pin"))
	if err != nil {
		return v.again(err, v.showPIN)
	}
	token, err := v.Accounts.IssueSitterSession(v.ctx, care.Household, care.Record.ID)
	if err != nil {
		return err
	}
	v.setCookie(string(puppal.SitterSession), token)
	return v.goTo("/sit", nil)
}

func (v *visit) signOut() error { return v.goTo("/sign-in", v.endSession(puppal.MemberSession)) }

func (v *visit) signOutSitter() error { return v.goTo("/c", v.endSession(puppal.SitterSession)) }

// endSession ends this browser's session of a kind, if it has one, and its notifications.
func (v *visit) endSession(kind puppal.CredentialKind) error {
	who, err := v.identify(kind)
	if err == nil {
		home := v.Service.Home(who.Household)
		if phone, missing := home.Phone(v.ctx, v.cookie(string(kind)+phoneCookie)); missing == nil && owns(who, phone) {
			err = home.Unsubscribe(v.ctx, phone.ID)
		}
		err = cmp.Or(err, v.Accounts.Revoke(v.ctx, who.Household, who.Digest))
	}
	if err != nil && puppal.KindOf(err) == 0 {
		return err
	}
	v.setCookie(string(kind), "")
	v.setCookie(string(kind)+phoneCookie, "")
	v.forget(kind)
	return nil
}

func owns(who account.Identity, phone puppal.Phone) bool {
	return phone.UserID == who.UserID && phone.CareID == who.CareID
}

func (v *visit) passwordPage() error { return v.showPassword(filled()) }

func (v *visit) showPassword(f form) error {
	return v.show("password", data{"Form": f, "Login": v.who.User.Login, "MinPassword": account.MinPassword})
}

func (v *visit) changePassword() error {
	login := v.who.User.Login
	if err := v.refuseInDemo(); err != nil {
		return v.again(err, v.showPassword)
	}
	if _, err := v.Accounts.Verify(v.ctx, login, v.value("current"), v.client()); err != nil {
		return v.again(at("current", err), v.showPassword)
	}
	if err := v.Accounts.SetPassword(v.ctx, login, v.value("password")); err != nil {
		return v.again(err, v.showPassword)
	}
	token, err := v.Accounts.SignIn(v.ctx, login, v.value("password"), v.client())
	v.setCookie(string(puppal.MemberSession), token)
	return v.goTo("/settings?done=saved", err)
}

// refuseInDemo keeps the visitors of a shared demo, who are all admins, from locking
// each other out and from making the server contact addresses of their choice.
func (v *visit) refuseInDemo() error {
	local := reachOf("http://"+v.r.RemoteAddr) == thisComputer && v.link("").Reach == thisComputer
	if v.Demo && !local {
		return puppal.Forbidden.Refuse("", "A shared demo cannot change this. Run your own PupPal to try it.", "共享的演示不能修改此项。请运行你自己的 PupPal 来试用。")
	}
	return nil
}
