package account_test

import (
	"fmt"
	"testing"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/account"
	"satchel/internal/puppal/skills/skillstest"
)

const password = "correct horse"

func want(t *testing.T, what string, err error, kind puppal.ErrorKind) {
	t.Helper()
	if puppal.KindOf(err) != kind || kind == 0 && err != nil {
		t.Errorf("%s: got %v, want kind %d", what, err, kind)
	}
}

func setUp(t *testing.T, w *skillstest.World) (session string) {
	t.Helper()
	link := skillstest.Must(w.Accounts.SetUpToken(t.Context(), puppal.HomeID))(t)
	return skillstest.Must(w.Accounts.Join(t.Context(), link, "Owner", " Owner@Example.org ", password))(t)
}

func identify(t *testing.T, w *skillstest.World, token string) error {
	t.Helper()
	_, err := w.Accounts.Identify(t.Context(), token, puppal.MemberSession)
	return err
}

func TestLinksWorkOnce(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		a, ctx := w.Accounts, t.Context()
		earlier := skillstest.Must(a.SetUpToken(ctx, puppal.HomeID))(t)
		owner := skillstest.Must(a.Identify(ctx, setUp(t, w), puppal.MemberSession))(t)
		_, err := a.Join(ctx, earlier, "Intruder", "intruder", password)
		want(t, "an earlier set-up link", err, puppal.Unauthorized)
		if link := skillstest.Must(a.SetUpToken(ctx, puppal.HomeID))(t); link != "" || !owner.User.Admin {
			t.Errorf("link %q after %+v", link, owner.User)
		}

		invitation := skillstest.Must(a.Invite(ctx, puppal.HomeID, "", false))(t)
		want(t, "an invitation as a session", identify(t, w, invitation), puppal.Unauthorized)
		_, err = a.Join(ctx, invitation, "Partner", "OWNER@example.org", password)
		want(t, "a taken login", err, puppal.Conflict)
		_, err = a.Join(ctx, invitation, "Partner", "partner", "short")
		want(t, "a short password", err, puppal.Invalid)
		session := skillstest.Must(a.Join(ctx, invitation, "Partner", "partner", password))(t)
		_, err = a.Join(ctx, invitation, "Third", "third", password)
		want(t, "a spent invitation", err, puppal.Unauthorized)

		want(t, "removing the last admin", a.Remove(ctx, puppal.HomeID, owner.UserID), puppal.Conflict)
		partner := skillstest.Must(a.Identify(ctx, session, puppal.MemberSession))(t)
		want(t, "removing a member", a.Remove(ctx, puppal.HomeID, partner.UserID), 0)
		want(t, "their session", identify(t, w, session), puppal.Unauthorized)
	})
}

func TestSessionsEnd(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		a, ctx := w.Accounts, t.Context()
		used := setUp(t, w)
		idle := skillstest.Must(a.SignIn(ctx, "owner@example.org", password, "here"))(t)
		w.SetClock(w.Now().Add(account.SessionLife - time.Hour))
		want(t, "within its life", identify(t, w, used), 0)
		w.SetClock(w.Now().Add(time.Hour))
		want(t, "renewed by use", identify(t, w, used), 0)
		want(t, "left idle", identify(t, w, idle), puppal.Unauthorized)

		want(t, "a new password", a.SetPassword(ctx, "Owner@example.org", "battery staple"), 0)
		want(t, "a session from before", identify(t, w, used), puppal.Unauthorized)
		_, err := a.SignIn(ctx, "owner@example.org", password, "here")
		want(t, "the old password", err, puppal.Unauthorized)

		token := skillstest.Must(a.IssueAPIToken(ctx, puppal.HomeID, "agent"))(t)
		digest := skillstest.Must(a.Identify(ctx, token, puppal.APIToken))(t).Digest
		other := skillstest.Must(w.AddHousehold(ctx, puppal.Household{}))(t)
		want(t, "revoking from another household", a.Revoke(ctx, other.HouseholdID, digest), puppal.NotFound)
		want(t, "revoking", a.Revoke(ctx, puppal.HomeID, digest), 0)
		_, err = a.Identify(ctx, token, puppal.APIToken)
		want(t, "a revoked token", err, puppal.Unauthorized)
	})
}

func TestGuessingIsLimited(t *testing.T) {
	skillstest.Both(t, func(t *testing.T, w *skillstest.World) {
		setUp(t, w)
		try := func(password, client string) error {
			_, err := w.Accounts.SignIn(t.Context(), "owner@example.org", password, client)
			return err
		}
		for i := range 8 {
			want(t, "a guess", try(fmt.Sprint("guess", i), "there"), puppal.Unauthorized)
		}
		want(t, "the right one, too late", try(password, "there"), puppal.TooMany)
		want(t, "the owner, elsewhere", try(password, "here"), 0)
		w.SetClock(w.Now().Add(15 * time.Minute))
		want(t, "after the wait", try(password, "there"), 0)

		for range 9 {
			_ = try("forgotten", "here")
		}
		want(t, "a reset", w.Accounts.SetPassword(t.Context(), "owner@example.org", "battery staple"), 0)
		want(t, "the new password, at once", try("battery staple", "here"), 0)
	})
}
