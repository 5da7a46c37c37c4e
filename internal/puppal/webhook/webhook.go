// Package webhook is the four webhooks through which an app's backend drives PupPal.
package webhook

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/api/intake"
	"satchel/internal/puppal/api/rest"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/skills"
)

// Header carries the secret, or a household's API token.
const Header = "X-Webhook-Secret"

// A Config is what the webhooks work on.
type Config struct {
	Service  *skills.Service
	Accounts account.Accounts
	// Secret, if set, acts for the home household.
	Secret string
	// WorkerURL, if set, is the one origin whose photos may be at a private address.
	// Like every private address, it is the home household's alone.
	WorkerURL string
}

// Descriptions returns those of the webhooks.
func Descriptions() []rest.Description { return rest.Descriptions(operations()) }

// A caller is a request that had the secret.
type caller struct{ intake.Desk }

func operations() []rest.Operation[caller] {
	return []rest.Operation[caller]{
		rest.Op("POST /webhooks/puppal-init", "puppalInit",
			"Create a pet's profile and state. For a pet that exists, it changes the fields that are given.", caller.initPet),
		rest.Op("POST /webhooks/puppal-photo", "puppalPhoto",
			"Check a pet in. The source routes it: owner to photo-analyze, caregiver to care-monitor. It is stored, then waits for its analysis unless wait is false.",
			caller.checkIn).Uploading(intake.MaxUpload),
		rest.Op("POST /webhooks/puppal-care-create", "puppalCareCreate",
			"Start care by a sitter. The answer has the handbook, the care code and the PIN.", caller.startCare),
		rest.Op("POST /webhooks/puppal-care-end", "puppalCareEnd",
			"End care. The care code stops working at once.", caller.EndCare),
	}
}

var errSecret = puppal.Unauthorized.Refuse(Header,
	"The secret is missing or wrong, or the service has none. Send the value of WORKER_WEBHOOK_SECRET, or an API token.",
	"密钥缺失或错误，或者服务没有配置密钥。请发送 WORKER_WEBHOOK_SECRET 的值或 API 令牌。")

// New returns the handler for /webhooks/.
func New(config Config) http.Handler {
	s := config.Service
	public := intake.Fetcher{Guarded: s.Guarded}
	home := public
	if origin, err := url.Parse(strings.TrimSpace(config.WorkerURL)); err == nil && origin.Host != "" {
		home = public.Trusting(origin)
	}
	return rest.Handler(operations(), func(r *http.Request) (caller, error) {
		household, err := config.household(r)
		desk := intake.Desk{Home: s.Home(household), Now: s.Now, Fetcher: public, Language: rest.Language(r)}
		if household == puppal.HomeID {
			desk.Fetcher = home
		}
		return caller{desk}, err
	}, s.Log)
}

// household returns the one that a request acts for.
func (c Config) household(r *http.Request) (string, error) {
	given := strings.TrimSpace(r.Header.Get(Header))
	if given == "" {
		return "", errSecret
	}
	if secret.Equal(given, strings.TrimSpace(c.Secret)) {
		return puppal.HomeID, nil
	}
	who, err := c.Accounts.Identify(r.Context(), given, puppal.APIToken)
	if puppal.KindOf(err) == puppal.Unauthorized {
		err = errSecret
	}
	return who.Household, err
}

type initRequest struct {
	PetID string `key:"dog_id,pet_id" is:"required" doc:"Up to 64 letters, digits, - and _."`
	intake.ProfileRequest
}

func (c caller) initPet(ctx context.Context, r initRequest) (intake.SavedPet, error) {
	return c.SavePet(ctx, r.PetID, r.ProfileRequest)
}

// checkIn reports what is already done, so a dose is never held back for confirmation.
func (c caller) checkIn(ctx context.Context, r intake.CheckInRequest) (intake.Receipt, error) {
	r.Wait = r.Wait.OrTrue()
	return c.CheckIn(ctx, r, true)
}

func (c caller) startCare(ctx context.Context, r intake.CareRequest) (intake.StartedCare, error) {
	r.Wait = r.Wait.OrTrue()
	return c.StartCare(ctx, r)
}
