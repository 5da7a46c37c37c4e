package notify_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"

	"satchel/internal/puppal/notify"
)

const (
	link = "https://pets.example/alerts/a_1?x=1&y=2"
	// note is what a sitter could type to be read as something other than text.
	note = "<b>ate</b> *all* [of it](https://elsewhere.example) <@everyone> `豆豆` & left"
	// botToken has the shape of Telegram's, once a test has added five characters.
	botToken = "123456789:AAHdqTcvCH1vGWJxfSeofSAs0K5PAL"
)

var alert = notify.Message{Title: "豆豆 🐕 needs you", Body: note, Link: link, Urgent: true}

func mustSend(t *testing.T, address string, m notify.Message) {
	t.Helper()
	if err := notify.Shoutrrr(t.Context(), address, m); err != nil {
		t.Fatal(err)
	}
}

func decodeHeader(t *testing.T, value string) string {
	t.Helper()
	text, err := new(mime.WordDecoder).DecodeHeader(value)
	if err != nil || len(value) != utf8.RuneCountInString(value) {
		t.Fatalf("the header %q is not ASCII in RFC 2047's form: %v", value, err)
	}
	return text
}

func TestNtfy(t *testing.T) {
	t.Parallel()
	host, got := serve(t, http.StatusOK, `{"id":"x","event":"message"}`)
	address := " NTFY://:tk_secret@" + host + "/rex?scheme=http&priority=low\n"
	mustSend(t, address, alert)
	r := <-got
	if _, token, _ := r.BasicAuth(); r.URL.Path != "/rex" || token != "tk_secret" || r.body != note || r.Header.Get("Click") != link ||
		decodeHeader(t, r.Header.Get("Title")) != alert.Title || !strings.EqualFold(r.Header.Get("Priority"), "max") {
		t.Errorf("ntfy got %s %v %q", r.URL, r.Header, r.body)
	}
	mustSend(t, address, notify.Message{Title: "Rex\r\nEmail: x@example.com", Body: strings.Repeat("汪", 5000)})
	if r = <-got; r.Header.Get("Title") != "Rex Email: x@example.com" || !strings.EqualFold(r.Header.Get("Priority"), "low") {
		t.Errorf("ntfy got %v", r.Header)
	}
	if len(r.body) >= 4096 || len(r.body) < 3900 || !utf8.ValidString(r.body) { // else it becomes an attachment
		t.Errorf("a long body became %d bytes", len(r.body))
	}
}

func TestTelegram(t *testing.T) {
	t.Parallel()
	got := standIn(t, botToken+"works", http.StatusOK, `{"ok":true,"result":{"message_id":1}}`)
	mustSend(t, "telegram://"+botToken+"works@telegram?chats=@family,-100:7&parsemode=MarkdownV2", alert)
	first, second := <-got, <-got
	want := map[string]any{
		"chat_id": "@family", "text": alert.Title + "\n" + note + "\n" + link, "disable_notification": false,
		"link_preview_options": map[string]any{"is_disabled": false},
		"entities":             []any{map[string]any{"type": "bold", "offset": 0.0, "length": 15.0}},
	}
	if first.Host+first.URL.Path != "api.telegram.org/bot"+botToken+"works/sendMessage" || !reflect.DeepEqual(first.json(t), want) {
		t.Errorf("Telegram got %s%s %s", first.Host, first.URL, first.body)
	}
	if fields := second.json(t); fields["chat_id"] != "-100" || fields["message_thread_id"] != 7.0 {
		t.Errorf("the topic's message is %s", second.body)
	}
}

func TestWeCom(t *testing.T) {
	t.Parallel()
	const key = "693a91f6-7aaa-4bc4-97a0-0ec2sifa5aaa"
	got := standIn(t, key, http.StatusOK, `{"errcode":0,"errmsg":"ok"}`)
	long := alert
	long.Body += strings.Repeat("汪", 5000)
	mustSend(t, "wecom://"+key, long)
	r := <-got
	text := r.json(t)["text"].(map[string]any)["content"].(string)
	if r.Host != "qyapi.weixin.qq.com" || r.json(t)["msgtype"] != "text" || len(text) > 2048 ||
		!strings.HasPrefix(text, alert.Title+"\n＜b＞ate＜/b＞ ＊all＊") || !strings.HasSuffix(text, "汪…\n"+link) {
		t.Errorf("WeCom got %d bytes at %s: %s", len(text), r.Host, text)
	}
}

func TestMail(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]string{
		"Rex\r\nBcc: thief@example.com\r\n\r\nboo": "Rex Bcc: thief@example.com boo",
		"=?UTF-8?Q?a=0D=0ABcc:_x?=":                "=?UTF-8?Q?a=0D=0ABcc:_x?=",
		strings.Repeat("豆豆🐕", 15):                  strings.Repeat("豆豆🐕", 15),
	} {
		host, got := serveMail(t, "235 welcome")
		mustSend(t, "smtp://me:hunter22@"+host+"/?from=puppal@example.com&to=owner+pets@example.com&usehtml=yes",
			notify.Message{Title: title, Body: note + "\r.\r\nRCPT TO:<thief@example.com>\n" + strings.Repeat("汪", 400), Link: link})
		l := <-got
		header, body := l.parse(t)
		if names := slices.Sorted(maps.Keys(header)); !slices.Equal(names, []string{"Content-Type", "Date", "From", "Mime-Version", "Subject", "To"}) ||
			decodeHeader(t, header.Get("Subject")) != want || !strings.HasPrefix(header.Get("Content-Type"), "text/plain") {
			t.Errorf("the headers are %q", header)
		}
		if want := note + "\n.\nRCPT TO:<thief@example.com>\n" + strings.Repeat("汪", 330) + "\n" + strings.Repeat("汪", 70) + "\n" + link; body != want {
			t.Errorf("the body is %q", body)
		}
		if all := strings.Join(l.commands, "\n"); strings.Count(all, "RCPT") != 1 || !strings.Contains(all, "<owner+pets@example.com>") {
			t.Errorf("the commands are %q", l.commands)
		}
	}
}

// TestOtherServices checks what reaches each service that a loopback server can stand in for.
func TestOtherServices(t *testing.T) {
	t.Parallel()
	const literal, defused = "*all* [of it]", "＊all＊ ［of it］"
	const discord, hook = "discordtokendiscordtokendiscordtokendiscordtokendiscordtokendiscord1", "123456789012345678901234"
	for _, c := range []struct{ address, token, answer, text, also string }{
		{"bark://:device@HOST/?scheme=http", "", `{"code":200}`, literal, `url:https://pets`},
		{"gotify://HOST/Aaa.bbb.ccc.ddd?disabletls=yes", "", `{"id":1}`, literal, `priority:8`},
		{"generic://HOST/hook?disabletls=yes", "", ``, literal, `title:豆豆`},
		{"generic+http://HOST/hook?contenttype=text/plain", "", ``, literal, "needs you\n<b>"},
		{"mattermost://HOST/token?disabletls=yes", "", ``, defused, ""},
		{"signal://HOST/+15550100/+15550101?disabletls=yes", "", `{"timestamp":1}`, literal, ""},
		{"discord://" + discord + "@123456789012345678?json=yes", discord, ``, defused, `title:豆豆`},
		{"slack://hook:T00000000-B00000000-" + hook + "@webhook", hook, `ok`, defused, ""},
		{"googlechat://chat.googleapis.com/v1/spaces/S/messages?key=k&token=googletoken", "googletoken", `{}`, defused, ""},
		{"lark://open.feishu.cn/larktoken", "larktoken", `{"code":0}`, defused, ""},
		{"rocketchat://chat.example/rockettoken/b", "rockettoken", ``, defused, ""},
		{"zulip://bot%40example.com:key@chat.example/?stream=pets&topic=rex", "/api/v1/messages", ``, defused, "topic:[rex]"},
		{"pushover://shoutrrr:token@userkey", "/1/messages.json", `{}`, literal, "priority:[1]"},
		{"ifttt://iftttkey/?events=pet", "iftttkey", ``, defused, ""},
		{"opsgenie://api.opsgenie.com/key", "/v2/alerts", `{}`, defused, "priority:P1"},
		{"pagerduty://events.pagerduty.com/eb243592faa24ba2a5511afdf565c889", "/v2/enqueue", `{}`, literal, "severity:critical"},
	} {
		t.Run(notify.Label(c.address), func(t *testing.T) {
			t.Parallel()
			host, got := serve(t, http.StatusOK, c.answer)
			if c.token != "" {
				got = standIn(t, c.token, http.StatusOK, c.answer)
			}
			mustSend(t, strings.Replace(c.address, "HOST", host, 1), alert)
			r := <-got
			sent := r.body
			if kind := r.Header.Get("Content-Type"); strings.Contains(kind, "json") {
				sent = fmt.Sprint(r.json(t))
			} else if form, _ := url.ParseQuery(r.body); strings.Contains(kind, "form") {
				sent = fmt.Sprint(form)
			}
			for _, want := range []string{alert.Title, c.text, link, c.also} {
				if !strings.Contains(sent, want) {
					t.Errorf("%q is not in %s", want, sent)
				}
			}
		})
	}
}

func TestFailuresAreReportedWithoutSecrets(t *testing.T) {
	t.Parallel()
	ntfy, _ := serve(t, http.StatusForbidden, `{"code":40301,"error":"forbidden: hunter22 may not write to hunter33"}`)
	gotify, _ := serve(t, http.StatusBadGateway, `cannot pass on /message?token=Ahunter22.ccc.d`)
	post, _ := serveMail(t, "535 hunter22 is the wrong password")
	standIn(t, botToken+"wrong", http.StatusUnauthorized, `{"ok":false,"error_code":401,"description":"Unauthorized"}`)
	standIn(t, botToken+"proxy", http.StatusOK, `<html>Sign in to the hotel's network</html>`)
	standIn(t, "hunter22-wecom", http.StatusOK, `{"errcode":93000,"errmsg":"invalid webhook url, key hunter22-wecom"}`)
	for address, want := range map[string]string{
		"ntfy://me:hunter22@" + ntfy + "/hunter33?scheme=http":                 "ntfy · 127.0.0.1 did not take the message",
		"gotify://" + gotify + "/Ahunter22.ccc.d?disabletls=yes":               "502",
		"smtp://me:hunter22@" + post + "/?from=a@example.com&to=b@example.com": "wrong password",
		"telegram://" + botToken + "wrong@telegram?chats=1":                    "401: Unauthorized",
		"telegram://" + botToken + "proxy@telegram?chats=1":                    "not in Telegram's words",
		"telegram://" + botToken + "drops@telegram?chats=1":                    "EOF",
		"wecom://hunter22-wecom":                                               "93000",
		"wecom://hunter22-drops":                                               "EOF",
	} {
		err := notify.Shoutrrr(t.Context(), address, alert)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hunter") || strings.Contains(text, botToken[10:]) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestNoServicePassesALostConnectionForSuccess(t *testing.T) {
	for _, address := range []string{
		"zulip://bot%40example.com:hunter22@chat.example/?stream=pets", "bark://:hunter22@bark.example", "ntfy://ntfy.example/hunter22",
		"generic://hooks.example/hunter22", "googlechat://chat.googleapis.com/v1/spaces/S/messages?key=k&token=hunter22",
		"ifttt://hunter22/?events=pet", "join://shoutrrr:hunter22@join/?devices=d", "lark://open.feishu.cn/hunter22",
		"matrix://:hunter22@matrix.example/?rooms=!r:matrix.example", "notifiarr://hunter22?channel=1", "opsgenie://api.opsgenie.com/hunter22",
		"pushbullet://hunter22hunter22hunter22hunter22aa", "pushover://shoutrrr:hunter22@user", "rocketchat://chat.example/hunter22/b",
		"slack://xoxb:123456789012-1234567890123-hunter22hunter22hunter22@C001",
	} {
		err := notify.Shoutrrr(t.Context(), address, alert)
		if text := fmt.Sprint(err); !strings.Contains(text, "did not take") || strings.Contains(text, "hunter") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestASilentServiceEndsWithTheContext(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"smtp://HOST/?from=a@example.com&to=b@example.com", "ntfy://HOST/rex?scheme=http"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			conn, err := listener.Accept()
			if cancel(); err == nil {
				<-t.Context().Done()
				conn.Close()
			}
		}()
		if err := notify.Shoutrrr(ctx, strings.Replace(address, "HOST", listener.Addr().String(), 1), alert); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestCheckURLAndLabel(t *testing.T) {
	t.Parallel()
	matrix, signIns := serve(t, http.StatusOK, "{}")
	for _, c := range []struct{ address, label, problem string }{
		{"ntfy://me:hunter22@ntfy.sh/hunter33", "ntfy · ntfy.sh", ""},
		{"smtp://me:hunter22@mail.example:587/?from=a@example.com&to=b@example.com", "Mail · mail.example", ""},
		{"matrix://me:hunter22@" + matrix + "/?disableTLS=yes", "Matrix · 127.0.0.1", ""},
		{"wecom://hunter22", "WeCom", ""},
		{"generic://hunter22.hooks.example/", "Webhook", ""},
		{"", "Unknown service", "ntfy://ntfy.sh/TOPIC"},
		{"hunter22", "Unknown service", "ntfy://ntfy.sh/TOPIC"},
		{"https://ntfy.sh/hunter22", "Unknown service", "ntfy://ntfy.sh/TOPIC"},
		{"logger://", "Unknown service", "name of a service"},
		{"ntfy://hunter22", "ntfy", "topic is required"},
		{"ntfy:///hunter22", "ntfy", "no server"},
		{"ntfy://ntfy.sh/rex?token=hunter22", "ntfy · ntfy.sh", "token"},
		{"telegram://hunter22@telegram?chats=1", "Telegram", "telegram://TOKEN@telegram?chats=CHAT"},
		{"telegram://" + botToken + "alone@telegram", "Telegram", "no channels"},
		{"wecom://hunter22.x", "WeCom", "wecom://KEY"},
		{"smtp://me:hunter22/x@mail.example/", "Unknown service", "%2F"},
		{"smtp://hunter22:123#4@mail.example/", "Mail", "%23"},
		{"smtp://me:hunter22@mail.example/?from=a@example.com", "Mail · mail.example", "toAddress"},
	} {
		err := notify.CheckURL(c.address)
		if text := fmt.Sprint(err); (err == nil) != (c.problem == "") || !strings.Contains(text, c.problem) || strings.Contains(text, "hunter") {
			t.Errorf("%q: got %v, want %q", c.address, err, c.problem)
		}
		if label := notify.Label(c.address); label != c.label {
			t.Errorf("%q is labelled %q, want %q", c.address, label, c.label)
		}
	}
	if len(signIns) > 0 {
		t.Error("checking an address contacted its server")
	}
}

func TestEveryServiceOfTheLibraryIsKnown(t *testing.T) {
	t.Parallel()
	for _, scheme := range new(router.ServiceRouter).ListServices() {
		if notify.Label(scheme+"://x") == "Unknown service" && scheme != "logger" {
			t.Errorf("%s is not known", scheme)
		}
	}
}

func FuzzCheckURL(f *testing.F) {
	for _, scheme := range new(router.ServiceRouter).ListServices() {
		f.Add(scheme+"://", "@host.example/a/b?title=c")
		f.Add(scheme+"://a:", "@b")
		f.Add(scheme+"://", "")
		f.Add(scheme+"://host.example/", "?a=b")
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		const token = "Zq7hunter22hunter22hunter22Zq7"
		if err := notify.CheckURL(before + token + after); err != nil && strings.Contains(err.Error(), token) {
			t.Error(err)
		}
	})
}
