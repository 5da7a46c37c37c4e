package notify

import (
	"encoding/base64"
	"maps"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// A service is what we know about one of shoutrrr's.
type service struct {
	name   string
	form   string // of its URLs, after the scheme
	limit  int    // the most bytes in its text
	traits trait
	link   string       // the parameter for the page that a tap opens; without one, the link ends the text
	urgent types.Params // what makes a message loud
}

type trait uint8

const (
	hosted      trait = 1 << iota // the URL's host is a server's name, and no token
	titled                        // it has a title apart from the text
	headerTitle                   // the title goes in a header, which is read by RFC 2047
	markup                        // it finds styles, links or mentions in a text
)

func (s service) is(t trait) bool { return s.traits&t != 0 }

// serviceOf returns the service that a URL's scheme names.
func serviceOf(u *url.URL) (s service, known bool) {
	switch scheme, _, _ := strings.Cut(u.Scheme, "+"); scheme {
	case "bark":
		s = service{name: "Bark", form: ":DEVICEKEY@api.day.app", limit: 2500, traits: hosted | titled, link: "url"}
	case "discord":
		s = service{name: "Discord", form: "TOKEN@WEBHOOKID", limit: 2000, traits: titled | markup}
	case "generic":
		s = service{name: "Webhook", form: "HOST/PATH", limit: 16000}
	case "googlechat", "hangouts":
		s = service{name: "Google Chat", form: "chat.googleapis.com/v1/spaces/SPACE/messages?key=KEY&token=TOKEN", limit: 4000, traits: markup}
	case "gotify":
		s = service{name: "Gotify", form: "HOST/TOKEN", limit: 16000, traits: hosted | titled, urgent: types.Params{"priority": "8"}}
	case "ifttt":
		s = service{name: "IFTTT", form: "KEY/?events=EVENT", limit: 4000, traits: markup}
	case "join":
		s = service{name: "Join", form: "shoutrrr:APIKEY@join/?devices=DEVICE", limit: 1000, traits: titled}
	case "lark":
		s = service{name: "Lark", form: "open.feishu.cn/TOKEN?secret=SECRET", limit: 4000, traits: markup}
	case "matrix":
		s = service{name: "Matrix", form: ":TOKEN@HOST/?rooms=ROOM", limit: 16000, traits: hosted | markup}
	case "mattermost":
		s = service{name: "Mattermost", form: "HOST/TOKEN", limit: 4000, traits: hosted | markup}
	case "notifiarr":
		s = service{name: "Notifiarr", form: "APIKEY", limit: 2000, traits: markup}
	case "ntfy":
		s = service{name: "ntfy", form: "ntfy.sh/TOPIC", limit: 4000, traits: hosted | titled | headerTitle, link: "click", urgent: types.Params{"priority": "max"}}
	case "opsgenie":
		s = service{name: "Opsgenie", form: "api.opsgenie.com/APIKEY", limit: 4000, traits: markup, urgent: types.Params{"priority": "P1"}}
	case "pagerduty":
		s = service{name: "PagerDuty", form: "events.pagerduty.com/KEY", limit: 1024, urgent: types.Params{"severity": "critical"}}
	case "pushbullet":
		s = service{name: "Pushbullet", form: "TOKEN", limit: 4000, traits: titled}
	case "pushover":
		s = service{name: "Pushover", form: "shoutrrr:TOKEN@USERKEY", limit: 1024, traits: titled, urgent: types.Params{"priority": "1"}}
	case "rocketchat":
		s = service{name: "Rocket.Chat", form: "HOST/TOKEN/TOKEN", limit: 4000, traits: hosted | markup}
	case "signal":
		s = service{name: "Signal", form: "HOST:PORT/+SENDER/+RECIPIENT", limit: 2000, traits: hosted}
	case "slack":
		s = service{name: "Slack", form: "hook:TOKEN-TOKEN-TOKEN@webhook", limit: 3000, traits: titled | markup}
	case "smtp":
		s = service{name: "Mail", form: "USER:PASSWORD@HOST:587/?from=ADDRESS&to=ADDRESS", limit: 64000, traits: hosted | titled | headerTitle}
	case "teams":
		s = service{name: "Teams", form: "GROUP@TENANT/ALTID/OWNER/EXTRAID?host=NAME.webhook.office.com", limit: 4000, traits: titled | markup}
	case "telegram":
		s = service{name: "Telegram", form: "TOKEN@telegram?chats=CHAT", limit: 4096}
	case "wecom":
		s = service{name: "WeCom", form: "KEY", limit: 2048, traits: markup}
	case "zulip":
		s = service{name: "Zulip", form: "BOT%40DOMAIN:KEY@HOST/?stream=STREAM&topic=TOPIC", limit: 10000, traits: hosted | markup}
	}
	return s, s.name != ""
}

// compose returns the text and the parameters that say m on the service.
func (s service) compose(m Message) (string, types.Params) {
	m = m.tidy()
	params := types.Params{}
	if m.Urgent {
		maps.Copy(params, s.urgent)
	}
	if s.is(markup) {
		m.Title, m.Body = cut(inert(m.Title), maxTitle), inert(m.Body)
	}
	if s.link != "" && m.Link != "" {
		params[s.link], m.Link = m.Link, ""
	}
	if s.is(titled) && m.Title != "" {
		if params[types.TitleKey] = m.Title; s.is(headerTitle) {
			params[types.TitleKey] = encodedWords(m.Title)
		}
		if m.Body != "" { // no service takes an empty text
			m.Title = ""
		}
	}
	return fit(m.Body, s.limit, func(body string) string { return lines(m.Title, body, m.Link) }), params
}

// inert replaces the characters that any markup is made of with their
// full-width forms, which read the same. Escaping would not do: the dialects
// disagree on it, and some have none.
func inert(text string) string {
	const toFullWidth = 'Ａ' - 'A'
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("*_~`[]<>|@#&\\", r) {
			return r + toFullWidth
		}
		return r
	}, text)
}

// encodedWords returns a line of text as a header's value (RFC 2047). Package
// mime would pass on ASCII that only looks like an encoded word.
func encodedWords(text string) string {
	const most = 45 // bytes that make a word of 72 characters
	if len(text) == utf8.RuneCountInString(text) && !strings.Contains(text, "=?") {
		return text
	}
	var words []string
	for _, piece := range pieces(text, most) {
		words = append(words, "=?UTF-8?B?"+base64.StdEncoding.EncodeToString([]byte(piece))+"?=")
	}
	return strings.Join(words, " ")
}

// pieces splits valid text between characters into parts of at most size bytes.
func pieces(text string, size int) (parts []string) {
	for len(text) > size {
		end := size
		for !utf8.RuneStart(text[end]) {
			end--
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}
