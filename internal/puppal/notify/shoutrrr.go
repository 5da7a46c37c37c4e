package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// Shoutrrr sends m to the service that a shoutrrr URL names. The URL may name
// any host, private ones too, so it must come from someone who is trusted with
// this machine's network. A message that ran out of time may still arrive.
func Shoutrrr(ctx context.Context, address string, m Message) error {
	u, s, err := parseURL(address)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	done := make(chan error, 1) // most services take no context
	go func() { done <- safely(func() error { return send(ctx, *u, s, m) }) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not answer: %w", Label(address), ctx.Err())
	default:
		return fmt.Errorf("%s did not take the message: %s", Label(address), conceal(err.Error(), u.String()))
	}
}

// CheckURL reports whether address is well formed for its service, and if not,
// how to write it. It contacts nothing.
func CheckURL(address string) error {
	_, _, err := parseURL(address)
	return err
}

// Label returns a name for address that holds no secret, such as "ntfy · ntfy.sh".
func Label(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		u = &url.URL{}
	}
	s, _ := serviceOf(u)
	if server := serverOf(u); server != "" {
		return s.name + " · " + server
	}
	return cmp.Or(s.name, "Unknown service")
}

func parseURL(address string) (*url.URL, service, error) {
	address = strings.TrimSpace(address)
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	s, known := serviceOf(&url.URL{Scheme: scheme})
	if !known {
		return nil, s, errors.New("the address does not start with the name of a service; write it like " +
			"ntfy://ntfy.sh/TOPIC, telegram://TOKEN@telegram?chats=CHAT or wecom://KEY, or as generic://HOST/PATH for a webhook")
	}
	scheme, _, _ = strings.Cut(scheme, "+")
	refuse := func(reason string) error {
		return fmt.Errorf("the %s address is not valid (%s); write it as %s://%s", s.name, reason, scheme, s.form)
	}
	u, err := url.Parse(address)
	if err != nil || u.Fragment != "" {
		return nil, s, refuse("in a password or name, write / as %2F, ? as %3F, # as %23, % as %25 and a space as %20")
	}
	if u.Host == "" && (s.is(hosted) || scheme == "generic") {
		return nil, s, refuse("it names no server")
	}
	err = safely(func() error {
		if scheme == "matrix" { // its service signs in as soon as it is made
			return new(matrix.Config).SetURL(new(*u))
		}
		_, err := locate(*u)
		return err
	})
	if err != nil {
		return nil, s, refuse(conceal(err.Error(), address))
	}
	return u, s, nil
}

// locate is the router's Locate, except that it keeps the cause of an error.
func locate(u url.URL) (types.Service, error) {
	scheme, _, custom := strings.Cut(u.Scheme, "+")
	sender, err := new(router.ServiceRouter).NewService(scheme)
	if err != nil {
		return nil, err
	}
	config := &u
	if custom {
		converter, ok := sender.(types.CustomURLService)
		if !ok {
			return nil, errors.New("its name takes no plus sign")
		}
		if config, err = converter.GetConfigURLFromCustom(config); err != nil {
			return nil, err
		}
	}
	return sender, sender.Initialize(config, log.New(io.Discard, "", 0))
}

// send overrules the settings under which a service would read the text as something else.
func send(ctx context.Context, u url.URL, s service, m Message) error {
	sender, err := locate(u)
	if err != nil {
		return err
	}
	switch sender := sender.(type) {
	case *telegram.Service:
		text, _ := s.compose(m)
		return sendTelegram(ctx, sender.Config, text, m.tidy().Title)
	case *ntfy.Service:
		if !sender.Config.DisableTLSVerification { // its own client ignores proxies, and keeps its connection for ever
			sender.SetHTTPClient(&http.Client{Transport: within{ctx}})
		}
	case *smtp.Service:
		sender.Config.UseHTML, sender.Config.FromName = false, encodedWords(cmp.Or(oneLine(sender.Config.FromName), "PupPal"))
		m.Body = shortLines(printable(m.Body))
	case *discord.Service:
		sender.Config.JSON, sender.Config.SplitLines = false, false
	case *generic.Service:
		if sender.Config.Template != "" || strings.Contains(sender.Config.ContentType, "json") {
			sender.Config.Template = "json"
			s.traits |= titled
		}
	}
	text, params := s.compose(m)
	return sender.Send(text, &params)
}

// safely turns a panic into an error: shoutrrr's Zulip service has one whenever its server is down.
func safely(do func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("no usable answer")
		}
	}()
	return do()
}

// within sends requests under its context.
type within struct{ ctx context.Context }

func (w within) RoundTrip(req *http.Request) (*http.Response, error) {
	return http.DefaultTransport.RoundTrip(req.WithContext(w.ctx))
}

// shortLines breaks the lines that mail servers would refuse (RFC 5322, section 2.1.1).
func shortLines(text string) string {
	var short []string
	for line := range strings.SplitSeq(text, "\n") {
		short = append(short, pieces(line, 990)...)
	}
	return strings.Join(short, "\n")
}
