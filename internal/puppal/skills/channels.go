package skills

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/secret"
)

// Channels returns where the household's notifications go, apart from phones.
// Their URLs hold secrets: show a [ChannelLabel].
func (h Home) Channels(ctx context.Context) ([]puppal.Channel, error) {
	household, err := h.Household(ctx)
	return h.s.channels(household), err
}

func (s *Service) channels(household puppal.Household) []puppal.Channel {
	channels := slices.Clone(household.Channels)
	for _, url := range s.Notify {
		if c := channelAt(url); household.ID == puppal.HomeID && !slices.Contains(channels, c) {
			channels = append(channels, c)
		}
	}
	return channels
}

func channelAt(url string) puppal.Channel {
	return puppal.Channel{ID: secret.Digest(url)[:20], URL: url}
}

// ChannelLabel returns a name for a channel that holds no secret.
func ChannelLabel(url string) string {
	if target, ok := strings.CutPrefix(url, puppal.HermesScheme); ok {
		platform, _, _ := strings.Cut(target, ":")
		return "Hermes · " + platform
	}
	return notify.Label(url)
}

// publicServices are those whose URL cannot choose the host that is contacted.
var publicServices = []string{"telegram://", "wecom://", "discord://", "pushover://", "slack://", "ntfy://ntfy.sh/"}

var hermesTarget = regexp.MustCompile(`^[a-z][a-z0-9_]*(:\S.*)?$`)

// CheckChannel refuses a URL that is malformed, or that a household may not use.
func CheckChannel(household, url string) error {
	isPublic := slices.ContainsFunc(publicServices, func(prefix string) bool { return strings.HasPrefix(url, prefix) })
	if household != puppal.HomeID && (!isPublic || strings.HasPrefix(url, "ntfy:") && strings.ContainsAny(url, "?#")) {
		return puppal.Forbidden.Refuse("url", "On this server a household can use: %s", "在这台服务器上只能使用：%s", strings.Join(publicServices, " "))
	}
	if target, ok := strings.CutPrefix(url, puppal.HermesScheme); ok {
		if !hermesTarget.MatchString(target) {
			return puppal.Invalid.Refuse("url", "Name one of Hermes’s platforms, as in hermes:telegram.", "请写明 Hermes 的平台，例如 hermes:weixin。")
		}
		return nil
	}
	if err := notify.CheckURL(url); err != nil {
		return puppal.Invalid.Refuse("url", "That address cannot be used: %v", "该地址无法使用：%v", err)
	}
	return nil
}

// AddChannel makes the household's notifications also go to a URL.
func (h Home) AddChannel(ctx context.Context, url string) (puppal.Channel, error) {
	var check puppal.Checker
	check.Line("url", &url, puppal.MaxText)
	if check.Fail(CheckChannel(h.HouseholdID, url)); check.Err != nil {
		return puppal.Channel{}, check.Err
	}
	channel := channelAt(url)
	return channel, h.change(ctx, func(ch change) error {
		if !slices.Contains(ch.Settings.Channels, channel) {
			ch.Settings.Channels = append(ch.Settings.Channels, channel)
		}
		if check.Count("channels", len(ch.Settings.Channels)); check.Err != nil {
			return check.Err
		}
		return ch.PutSettings(ctx)
	})
}

// RemoveChannel removes one of the household's own channels.
func (h Home) RemoveChannel(ctx context.Context, id string) error {
	return h.change(ctx, func(ch change) error {
		ch.Settings.Channels = slices.DeleteFunc(ch.Settings.Channels, func(c puppal.Channel) bool { return c.ID == id })
		return ch.PutSettings(ctx)
	})
}

// Subscribe makes notifications also go to a browser. Its ID follows from its endpoint.
func (h Home) Subscribe(ctx context.Context, phone puppal.Phone) (puppal.Phone, error) {
	if err := (notify.Subscription{Endpoint: phone.Endpoint, P256dh: phone.P256dh, Auth: phone.Auth}).Check(); err != nil {
		return phone, puppal.Invalid.Refuse("endpoint", "The browser’s subscription cannot be used: %v", "浏览器的推送订阅无法使用：%v", err)
	}
	phone.ID = secret.Digest(phone.CareID + " " + phone.Endpoint)[:20]
	return phone, h.change(ctx, func(ch change) error {
		if err := ch.PutPhone(ctx, phone); err != nil {
			return err
		}
		phones, err := ch.Phones(ctx, phone.CareID)
		check := puppal.Checker{Err: err}
		check.Count("phones", len(phones))
		return check.Err
	})
}

// Unsubscribe stops notifications to a phone.
func (h Home) Unsubscribe(ctx context.Context, phoneID string) error {
	return h.change(ctx, func(ch change) error { return ch.DeletePhone(ctx, phoneID) })
}

// SendTest sends a test message, now, to the channel or phone that has an ID.
func (h Home) SendTest(ctx context.Context, id string) error {
	household, err := h.Household(ctx)
	if err != nil {
		return err
	}
	l := household.Language
	err = h.send(ctx, id, puppal.Alert{
		Title: l.Pick("Hello from PupPal", "来自 PupPal 的问候"), Body: l.Pick("This is a test. Alerts will arrive like this.", "这是一条测试消息，之后的提醒会这样送达。"),
	})
	if err != nil {
		return puppal.Invalid.Refuse("url", "The test message was not sent: %v", "测试消息发送失败：%v", err)
	}
	return nil
}
