package web

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
	"satchel/internal/puppal/store"
)

// A destination is a channel or a phone, without its address.
type destination struct {
	Path, Label, Icon string
	// Yours means that the visitor may test it. One that the server's flags add is not Removable.
	Yours, Removable bool
}

func (v *visit) notifications() error { return v.showNotifications(filled()) }

func (v *visit) showNotifications(f form) error {
	var r reader
	var list []destination
	isAdmin := v.who.User.Admin
	for _, phone := range get(v.home.Phones(v.ctx, ""))(&r) {
		label := v.l.Pick("This device", "这台设备")
		if phone.ID != v.cookie(string(v.who.Kind)+phoneCookie) {
			label = v.l.Format("A device of %s", "%s的设备", get(v.home.User(v.ctx, phone.UserID))(&r).Name)
		}
		yours := isAdmin || owns(v.who, phone)
		list = append(list, destination{"/settings/phones/" + phone.ID, label, "device", yours, yours})
	}
	for _, c := range get(v.home.Channels(v.ctx))(&r) {
		list = append(list, destination{"/settings/channels/" + c.ID, skills.ChannelLabel(c.URL), "note", isAdmin, isAdmin && slices.Contains(v.household.Channels, c)})
	}
	if !f.Has("topic") {
		f.Set("topic", "puppal-"+secret.ID())
	}
	d := data{
		"Form": f, "Destinations": list, "Stuck": get(v.stuck())(&r), "SetUp": v.settingUp(), "Path": v.notificationsPath(""),
		"Push": v.push(), "Operator": v.household.ID == puppal.HomeID,
	}
	if r.err != nil {
		return r.err
	}
	return v.show("notifications", d)
}

func (v *visit) notificationsPath(done string) string {
	query := url.Values{}
	if v.settingUp() {
		query.Set("setup", "1")
	}
	if done != "" {
		query.Set("done", done)
	}
	return (&url.URL{Path: "/settings/notifications", RawQuery: query.Encode()}).String()
}

// pushState is what a page needs in order to offer Web Push.
type pushState struct {
	Key   string
	Known bool // this browser's subscription is still on record
}

func (v *visit) push() pushState {
	phone, err := v.home.Phone(v.ctx, v.cookie(string(v.who.Kind)+phoneCookie))
	return pushState{v.Service.Pusher.Keys.Public, err == nil && owns(v.who, phone)}
}

// subscribe makes this browser one of the household's phones, or of the sitter's.
func (v *visit) subscribe() error {
	phone, err := v.home.Subscribe(v.ctx, puppal.Phone{
		UserID: v.who.UserID, CareID: v.who.CareID, Endpoint: v.value("endpoint"), P256dh: v.value("p256dh"), Auth: v.value("auth"),
	})
	if err != nil {
		return err
	}
	v.setCookie(string(v.who.Kind)+phoneCookie, phone.ID)
	return v.reply(http.StatusOK, map[string]string{"id": phone.ID})
}

// ownPhone refuses the phone in the path unless it is the visitor's to manage.
func (v *visit) ownPhone() error {
	phone, err := v.home.Phone(v.ctx, v.r.PathValue("id"))
	if err == nil && !v.who.User.Admin && !owns(v.who, phone) {
		return errNotAdmin
	}
	return err
}

// ownChannel refuses the channel in the path unless it is the household's.
func (v *visit) ownChannel() error {
	channels, err := v.home.Channels(v.ctx)
	if err == nil && !slices.ContainsFunc(channels, func(c puppal.Channel) bool { return c.ID == v.r.PathValue("id") }) {
		return store.ErrNotFound
	}
	return err
}

func (v *visit) testPhone() error {
	if err := v.ownPhone(); err != nil {
		return err
	}
	return v.sendTest(v.r.PathValue("id"))
}

func (v *visit) removePhone() error {
	if err := v.ownPhone(); err != nil {
		return err
	}
	return v.goTo(v.notificationsPath("removed"), v.home.Unsubscribe(v.ctx, v.r.PathValue("id")))
}

func (v *visit) testChannel() error {
	if err := v.ownChannel(); err != nil {
		return err
	}
	return v.sendTest(v.r.PathValue("id"))
}

func (v *visit) removeChannel() error {
	if err := v.ownChannel(); err != nil {
		return err
	}
	return v.goTo(v.notificationsPath("removed"), v.home.RemoveChannel(v.ctx, v.r.PathValue("id")))
}

func (v *visit) sendTest(id string) error {
	err := v.Accounts.Spend(v.ctx, testsByHousehold, v.household.ID)
	if err == nil {
		err = v.home.SendTest(v.ctx, id)
	}
	if err != nil {
		return v.again(at("", err), v.showNotifications)
	}
	return v.goTo(v.notificationsPath("sent"), nil)
}

func (v *visit) addChannel() error {
	if err := v.refuseInDemo(); err != nil {
		return v.again(err, v.showNotifications)
	}
	channel, err := v.home.AddChannel(v.ctx, channelURL(v.typed()))
	if err != nil {
		return v.again(err, v.showNotifications)
	}
	if v.household, err = v.home.Household(v.ctx); err != nil {
		return err
	}
	return v.sendTest(channel.ID)
}

// channelURL writes a service's URL from what its own app shows: a key, or an address with the key in it.
func channelURL(f form) string {
	typed := func(name string) string { return strings.TrimSpace(f.Get(name)) }
	// pasted returns the host of an address and the first part of its path, or else the usual host and the text.
	pasted := func(name, usual string) (host, key string) {
		u, err := url.Parse(typed(name))
		if err != nil || u.Host == "" {
			return usual, path.Base("/" + typed(name))
		}
		key, _, _ = strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		return u.Host, cmp.Or(u.Query().Get("key"), key)
	}
	switch f.Get("service") {
	case "ntfy":
		host, topic := pasted("topic", "ntfy.sh")
		return "ntfy://" + host + "/" + url.PathEscape(strings.Trim(topic, "/"))
	case "telegram":
		return "telegram://" + typed("bot") + "@telegram?chats=" + url.QueryEscape(typed("chat"))
	case "bark":
		host, key := pasted("bark", "api.day.app")
		return "bark://:" + url.PathEscape(strings.Trim(key, "/")) + "@" + host
	case "wecom":
		_, key := pasted("wecom", "")
		return "wecom://" + url.PathEscape(strings.Trim(key, "/"))
	}
	return typed("url")
}
