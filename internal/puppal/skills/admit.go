package skills

import (
	"context"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

var errWrongPIN = puppal.Unauthorized.Refuse("pin",
	"That code and PIN do not match. Check both with the owner.", "寄养码或 PIN 不正确，请向主人核对。")

// AdmitSitter checks a care code and its PIN. The session may be yet to start.
func (s *Service) AdmitSitter(ctx context.Context, code, pin string) (store.Owned[puppal.Care], error) {
	var nobody store.Owned[puppal.Care]
	found, err := s.Store.CareByCode(ctx, secret.Tidy(code))
	if isMissing(err) {
		secret.Matches(pin, "")
		return nobody, errWrongPIN
	} else if err != nil {
		return nobody, err
	}
	// The try counts as a failure before it is checked, so that guesses made
	// side by side cannot outrun the lock.
	h := s.Home(found.Household)
	tried, err := h.changeCare(ctx, found.Record.ID, change.countTry)
	if err != nil {
		return nobody, err
	}
	if !secret.Matches(secret.Tidy(pin), tried.PINHash) {
		if tried.Failures < rules.PINTries {
			return nobody, errWrongPIN
		}
		if err := h.change(ctx, func(ch change) error { return ch.raise(ctx, ch.lockoutAlert(tried)) }); err != nil {
			return nobody, err
		}
		return nobody, lockedOut(rules.PINLockout)
	}
	found.Record, err = h.changeCare(ctx, tried.ID, func(_ change, care *puppal.Care) error {
		if care.PINHash != tried.PINHash {
			return errWrongPIN
		}
		care.Failures, care.LockedUntil = 0, time.Time{}
		return nil
	})
	return found, err
}

func (ch change) countTry(care *puppal.Care) error {
	if ch.now.Before(care.LockedUntil) {
		return lockedOut(care.LockedUntil.Sub(ch.now))
	}
	if care.Failures = care.Failures%rules.PINTries + 1; care.Failures == rules.PINTries {
		care.LockedUntil = ch.now.Add(rules.PINLockout)
	}
	return nil
}

func lockedOut(wait time.Duration) error {
	return puppal.TooMany.Refuse("pin", "Too many wrong PINs. Try again in %d min, or ask the owner for a new PIN.",
		"PIN 错误次数过多。请 %d 分钟后再试，或请主人重设 PIN。", int((wait+time.Minute-1)/time.Minute))
}

// lockoutAlert is raised once a day at most, however long someone goes on guessing.
func (ch change) lockoutAlert(care puppal.Care) puppal.Alert {
	return puppal.Alert{
		Key: occasion(puppal.LockoutAlert, care.ID, rules.DateOf(ch.now, time.UTC)), Kind: puppal.LockoutAlert,
		Severity: rules.Medium, CareID: care.ID, Push: true,
		Title: ch.lang.Pick("The care PIN was mistyped too often", "寄养 PIN 多次输入错误"),
		Body: ch.lang.Format("New sign-ins are locked for %s. If your sitter needs to get in, give them a new PIN.",
			"新的登录已锁定 %s。如果照看人需要登录，请为对方重设 PIN。", say.Duration(ch.lang, rules.PINLockout)),
	}
}
