package web

import (
	"slices"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// Tests contact other services, which may charge for it.
var testsByHousehold = account.Limit{Name: "test", Uses: 30, Window: 10 * time.Minute}

func (v *visit) settings() error {
	return v.showSettings(filled("name", v.household.Name, "language", string(v.household.Language)))
}

func (v *visit) showSettings(f form) error {
	var r reader
	d := data{
		"Form": f, "Name": v.who.User.Name, "Login": v.who.User.Login, "Hermes": v.Hermes != nil && v.household.ID == puppal.HomeID,
		"HasModel": get(v.home.HasModel(v.ctx))(&r), "Unreachable": get(v.unreachable())(&r),
	}
	if r.err != nil {
		return r.err
	}
	return v.show("settings", d)
}

func (v *visit) rename() error {
	if err := v.home.Rename(v.ctx, v.value("name"), lang.Language(v.value("language"))); err != nil {
		return v.again(err, v.showSettings)
	}
	return v.goTo("/settings?done=saved", nil)
}

func (v *visit) hermes() error {
	if v.Hermes == nil {
		return v.notFound()
	}
	status, err := v.Hermes(v.ctx)
	if err != nil {
		v.Service.Log.Warn("cannot read Hermes's state", "error", err)
	}
	return v.show("hermes", data{"Status": status, "Failed": err != nil})
}

// settingUp reports whether the page is a step of the first run.
func (v *visit) settingUp() bool { return v.query("setup") != "" }

func (v *visit) modelPage() error {
	return v.showModel(filled("url", v.household.Model.URL, "name", v.household.Model.Name))
}

func (v *visit) showModel(f form) error {
	return v.show("model", data{
		"Form": f, "SetUp": v.settingUp(), "Works": v.value("do") == "test" && !f.Refused(),
		"Own": v.household.Model.URL != "", "HasKey": v.household.Model.Key != "", "Shared": v.Service.Model.Name,
	})
}

func (v *visit) saveModel() error {
	if err := v.refuseInDemo(); err != nil {
		return v.again(err, v.showModel)
	}
	if v.value("do") == "remove" {
		return v.goTo("/settings/model?done=removed", v.home.SetModel(v.ctx, puppal.Model{}))
	}
	m, err := skills.CleanModel(puppal.Model{URL: v.value("url"), Name: v.value("name"), Key: v.value("key")})
	if err != nil {
		return v.again(err, v.showModel)
	}
	if m.Key == "" && m.URL == v.household.Model.URL { // a saved key goes to no other address
		m.Key = v.household.Model.Key
	}
	if v.value("do") == "test" {
		if err = v.Accounts.Spend(v.ctx, testsByHousehold, v.household.ID); err == nil {
			err = v.home.TestModel(v.ctx, m)
		}
		if err != nil {
			return v.again(err, v.showModel)
		}
		return v.showModel(v.typed())
	}
	if err := v.home.SetModel(v.ctx, m); err != nil {
		return v.again(err, v.showModel)
	}
	if v.settingUp() {
		return v.goTo("/settings/notifications?setup=1", nil)
	}
	return v.goTo("/settings/model?done=saved", nil)
}

// A relative is a member as the others see them.
type relative struct {
	ID, Name, Login string
	Admin, You      bool
}

func (v *visit) family() error { return v.showFamily(filled(), nil) }

func (v *visit) showFamily(f form, invitation *link) error {
	var r reader
	var members []relative
	for _, u := range get(v.home.Users(v.ctx))(&r) {
		members = append(members, relative{u.ID, u.Name, u.Login, u.Admin, u.ID == v.who.UserID})
	}
	pending := slices.DeleteFunc(get(v.home.Credentials(v.ctx, puppal.Invitation))(&r), func(c puppal.Credential) bool { return !v.now.Before(c.ExpiresAt) })
	if r.err != nil {
		return r.err
	}
	return v.show("family", data{"Form": f, "Members": members, "Pending": pending, "Link": invitation})
}

func (v *visit) invite() error {
	token, err := v.Accounts.Invite(v.ctx, v.household.ID, v.value("name"), v.value("admin") != "")
	if err != nil {
		return v.again(err, func(f form) error { return v.showFamily(f, nil) })
	}
	return v.showFamily(filled(), new(v.link(SetUpPath(token))))
}

func (v *visit) removeMember() error {
	if err := v.refuseInDemo(); err != nil {
		return err
	}
	return v.goTo("/settings/family?done=removed", v.Accounts.Remove(v.ctx, v.household.ID, v.r.PathValue("id")))
}

func (v *visit) revokeInvitation() error {
	return v.goTo("/settings/family?done=removed", v.revoke(puppal.Invitation))
}

func (v *visit) revokeToken() error {
	return v.goTo("/settings/tokens?done=removed", v.revoke(puppal.APIToken))
}

// revoke ends the credential of a kind whose digest is in the path.
func (v *visit) revoke(kind puppal.CredentialKind) error {
	credentials, err := v.home.Credentials(v.ctx, kind)
	if err != nil {
		return err
	}
	digest := v.r.PathValue("id")
	if !slices.ContainsFunc(credentials, func(c puppal.Credential) bool { return c.Digest == digest }) {
		return store.ErrNotFound
	}
	return v.Accounts.Revoke(v.ctx, v.household.ID, digest)
}

func (v *visit) tokens() error { return v.showTokens(filled(), "") }

func (v *visit) showTokens(f form, fresh string) error {
	tokens, err := v.home.Credentials(v.ctx, puppal.APIToken)
	if err != nil {
		return err
	}
	return v.show("tokens", data{"Form": f, "Tokens": tokens, "Fresh": fresh, "Name": strings.TrimSpace(v.value("name"))})
}

func (v *visit) issueToken() error {
	token, err := v.Accounts.IssueAPIToken(v.ctx, v.household.ID, v.value("name"))
	if err != nil {
		return v.again(err, func(f form) error { return v.showTokens(f, "") })
	}
	return v.showTokens(filled(), token)
}
