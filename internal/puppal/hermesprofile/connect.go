package hermesprofile

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/hermesctl"
	"satchel/internal/puppal/mcp"
	"satchel/internal/puppal/secret"
	"satchel/internal/safehttp"
	"satchel/internal/tool"
)

// tokenName is how the app lists the token that the installer issues.
const tokenName = "Hermes profile (puppal hermes install)"

// A service is the PupPal that the profile talks to. Without a token it is not connected.
type service struct {
	mcp.Client
	// data is nil unless the service is this machine's.
	data *Data
}

// Client returns the profile's own way to the service.
func Client() mcp.Client {
	env := hermesctl.ReadEnv()
	address, _ := CleanURL(env[URLVariable])
	return mcp.Client{URL: cmp.Or(address, mcp.DefaultURL), Token: env[TokenVariable]}
}

// CleanURL returns a web address in one spelling, or "" for none.
func CleanURL(address string) (string, error) {
	if address = strings.TrimSpace(address); address == "" {
		return "", nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return "", tool.Problemf("the service's URL cannot be used").Fixf("write one like %s, with no password or query", mcp.DefaultURL)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// Probe returns the status with which an address answers. It sends no token and follows no redirect.
func Probe(ctx context.Context, address string) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	client := http.Client{Timeout: 10 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return 0, cmp.Or(errors.Unwrap(err), err)
	}
	return response.StatusCode, response.Body.Close()
}

func (in *installer) client(token string) mcp.Client {
	return mcp.Client{URL: cmp.Or(in.URL, Client().URL), Token: token}
}

// connect stores the service's address and a token for it: the one given, the one
// stored if it still works, or a new one from this machine's data.
func (in *installer) connect(ctx context.Context) (s service, err error) {
	s.Client = in.client(in.Token)
	address, _ := url.Parse(s.URL) // it is clean
	loopback := safehttp.IsLoopback(address.Hostname())
	_, down := Probe(ctx, s.URL+"/healthz")
	// A stored token is never sent to another address than its own.
	if stored := Client(); s.Token == "" && s.URL == stored.URL && (down != nil || stored.Check(ctx) == nil) {
		s.Client = stored
	}
	if s.Token == "" && in.Data != nil && (loopback || in.Data.Named) {
		if s.Token, err = in.issueToken(ctx, down == nil); err != nil {
			return s, err
		}
	}
	if s.Token == "" {
		return s, in.leaveUnconnected(s.URL)
	}
	if err := hermesctl.SetEnv(map[string]string{programVariable: in.Program, URLVariable: s.URL, TokenVariable: s.Token}); err != nil {
		return s, err
	}
	if in.Data.issued(ctx, s.Token) {
		s.data = in.Data
		err = s.data.revoke(ctx, func(c puppal.Credential) bool { return c.Name == tokenName && c.Digest != secret.Digest(s.Token) })
	}
	in.did("Connected it to PupPal at %s. Revoke its token in the app's settings to cut it off.", s.URL)
	if down != nil {
		in.advise("PupPal does not answer at %s. Start it with `puppal serve`, or name its address with --url.", s.URL)
	}
	if !loopback && address.Scheme == "http" {
		in.advise("The token crosses the network unencrypted. Prefer an https:// address.")
	}
	return s, err
}

const tokenAdvice = "make an API token in the app's settings, and run this again with it in " + TokenVariable

// issueToken returns a new token. If the service is running, it has to accept it.
func (in *installer) issueToken(ctx context.Context, running bool) (string, error) {
	token, err := in.Data.Accounts.IssueAPIToken(ctx, puppal.HomeID, tokenName)
	if err != nil || !running || in.client(token).Check(ctx) == nil {
		return token, err
	}
	if err := in.Data.Accounts.Revoke(ctx, puppal.HomeID, secret.Digest(token)); err != nil {
		return "", err
	}
	return "", tool.Problemf("what answers at %s is not the PupPal of this data folder", in.client("").URL).
		Fixf("name its address with --url and its folder with --data, or %s", tokenAdvice)
}

// leaveUnconnected is fine for a profile that is installed ahead of its service, unless more was asked for.
func (in *installer) leaveUnconnected(address string) error {
	if in.URL != "" || in.To != "" || in.Jobs != nil && *in.Jobs {
		return tool.Problemf("the profile has no token that works at %s", address).Fixf("name that service's folder with --data, or %s", tokenAdvice)
	}
	in.advise("It is not connected to a service yet. Start `puppal serve` and run this again, with the same --data if any. For a service elsewhere, add --url and %s.", TokenVariable)
	return hermesctl.SetEnv(map[string]string{programVariable: in.Program, URLVariable: address})
}

// issued reports whether a token is a live one of this installation's own household.
func (d *Data) issued(ctx context.Context, token string) bool {
	if d == nil {
		return false
	}
	who, err := d.Accounts.Identify(ctx, token, puppal.APIToken)
	return err == nil && who.Household == puppal.HomeID
}

func (d *Data) revoke(ctx context.Context, which func(puppal.Credential) bool) error {
	tokens, err := d.Home.Credentials(ctx, puppal.APIToken)
	for _, token := range tokens {
		if which(token) {
			err = errors.Join(err, d.Accounts.Revoke(ctx, puppal.HomeID, token.Digest))
		}
	}
	return err
}

// A pet is what the jobs need to know of one.
type pet struct {
	ID string `json:"dog_id"`
	puppal.Profile
}

func listPets(ctx context.Context, c mcp.Client) ([]pet, error) {
	var list struct{ Pets []pet }
	err := c.Do(ctx, http.MethodGet, "/pets", nil, &list)
	return list.Pets, err
}

// zones returns the pets' time zones, as far as they can be had.
func (s service) zones(ctx context.Context) (zones []string) {
	if s.data != nil {
		pets, _ := s.data.Home.Pets(ctx)
		for _, p := range pets {
			zones = append(zones, p.Timezone)
		}
		return zones
	}
	pets, _ := listPets(ctx, s.Client)
	for _, p := range pets {
		zones = append(zones, p.Timezone)
	}
	return zones
}
