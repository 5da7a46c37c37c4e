package notify

import (
	"context"
	"errors"
	"net/url"

	"github.com/nicholas-fedor/shoutrrr"
)

// Shoutrrr sends m to the service that a shoutrrr URL names.
func Shoutrrr(_ context.Context, address string, m Message) error {
	m = m.tidy()
	if err := shoutrrr.Send(address, lines(m.Title, m.Body, m.Link)); err != nil {
		return errors.New(conceal(err.Error(), address))
	}
	return nil
}

// CheckURL reports whether address names a service.
func CheckURL(address string) error {
	if _, err := shoutrrr.CreateSender(address); err != nil {
		return errors.New(conceal(err.Error(), address))
	}
	return nil
}

// Label returns a name for address that holds no secret.
func Label(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "unknown"
	}
	return u.Scheme
}

func namesServer(u *url.URL) bool { return u.Scheme == "https" }
