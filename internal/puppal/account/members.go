package account

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal"
	"satchel/internal/puppal/secret"
	"satchel/internal/puppal/store"
)

// The length of a password, in characters.
const (
	MinPassword = 8
	MaxPassword = 500
)

// Guessing is limited by where it comes from, and more loosely by what it aims at,
// so that a stranger cannot cheaply lock a member out.
var (
	signInsByClient = Limit{"sign-in client", 30, 15 * time.Minute}
	signInsByPair   = Limit{"sign-in", 8, 15 * time.Minute}
	signInsByLogin  = Limit{"sign-in login", 60, 15 * time.Minute}
)

func tidyLogin(login string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(login)))
}

func hashPassword(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > MaxPassword {
		return "", puppal.Invalid.Refuse("password", "Choose a password of %d to %d characters.", "请设置 %d 到 %d 个字符的密码。", MinPassword, MaxPassword)
	}
	return secret.Hash(password), nil
}

// Join spends an invitation on a new member, and returns their session's token.
func (a Accounts) Join(ctx context.Context, invitation, name, login, password string) (token string, err error) {
	invited, err := a.Identify(ctx, invitation, puppal.Invitation)
	if err != nil {
		return "", err
	}
	user := puppal.User{ID: secret.ID(), Name: name, Login: tidyLogin(login), Admin: invited.Admin, CreatedAt: a.Now()}
	var c puppal.Checker
	c.Required("name", &user.Name)
	c.Required("login", &user.Login)
	user.PasswordHash, err = hashPassword(password)
	c.Fail(err)
	if _, err := a.Store.UserByLogin(ctx, user.Login); err == nil {
		c.Fail(puppal.Conflict.Refuse("login", "Someone already signs in with that. Choose another.", "该登录名已被使用，请换一个。"))
	}
	if c.Err != nil {
		return "", c.Err
	}
	err = a.Store.Update(ctx, invited.Household, func(tx *store.Tx) error {
		if err := spendInvitation(ctx, tx, invited.Digest); err != nil {
			return err
		}
		if err := tx.PutUser(ctx, user); err != nil {
			return err
		}
		token, err = a.issue(ctx, tx, a.session(user))
		return err
	})
	return token, err
}

// spendInvitation deletes an invitation and, for the first member, every set-up
// link that earlier starts of the service printed.
func spendInvitation(ctx context.Context, tx *store.Tx, digest string) error {
	if err := tx.DeleteCredential(ctx, digest); puppal.KindOf(err) == puppal.NotFound {
		return ErrUnknownToken
	} else if err != nil {
		return err
	}
	if users, err := tx.Users(ctx); err != nil || len(users) > 0 {
		return err
	}
	others, err := tx.Credentials(ctx, puppal.Invitation)
	for _, other := range others {
		if err := tx.DeleteCredential(ctx, other.Digest); err != nil {
			return err
		}
	}
	return err
}

func (a Accounts) session(user puppal.User) puppal.Credential {
	return puppal.Credential{Kind: puppal.MemberSession, UserID: user.ID, ExpiresAt: a.Now().Add(SessionLife)}
}

// SignIn returns a new session's token. client is where the request came from.
func (a Accounts) SignIn(ctx context.Context, login, password, client string) (string, error) {
	member, err := a.Verify(ctx, login, password, client)
	if err != nil {
		return "", err
	}
	return a.grant(ctx, member.Household, a.session(member.Record))
}

// Verify checks a member's password, within the limits on guessing.
func (a Accounts) Verify(ctx context.Context, login, password, client string) (member store.Owned[puppal.User], err error) {
	found, err := a.Store.UserByLogin(ctx, tidyLogin(login))
	if err != nil && puppal.KindOf(err) != puppal.NotFound {
		return member, err
	}
	target := tidyLogin(login) + " " + found.Record.PasswordHash // so that a new password starts afresh
	pair := client + " " + target
	if err := a.Spend(ctx, signInsByClient, client); err != nil {
		return member, err
	}
	if err := a.Spend(ctx, signInsByPair, pair); err != nil {
		return member, err
	}
	if err := a.Spend(ctx, signInsByLogin, target); err != nil {
		return member, err
	}
	if !secret.Matches(password, found.Record.PasswordHash) {
		return member, puppal.Unauthorized.Refuse("password", "That name and password do not match. Check both and try again.", "登录名或密码不正确，请核对后重试。")
	}
	return found, a.Store.ForgetUses(ctx, signInsByPair.key(pair))
}

// SetPassword gives a member a new password and signs them out everywhere.
// The caller has checked that whoever asks may.
func (a Accounts) SetPassword(ctx context.Context, login, password string) error {
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	member, err := a.Store.UserByLogin(ctx, tidyLogin(login))
	if puppal.KindOf(err) == puppal.NotFound {
		return puppal.NotFound.Refuse("login", "Nobody signs in as %.100q. Check the spelling.", "没有登录名为 %.100q 的成员，请核对拼写。", login)
	} else if err != nil {
		return err
	}
	return a.Store.Update(ctx, member.Household, func(tx *store.Tx) error {
		user, err := tx.User(ctx, member.Record.ID)
		if err != nil {
			return err
		}
		user.PasswordHash = hash
		if err := tx.PutUser(ctx, user); err != nil {
			return err
		}
		return tx.SignOutUser(ctx, user.ID)
	})
}

// Remove takes a member out of a household. What they logged stays.
func (a Accounts) Remove(ctx context.Context, household, userID string) error {
	return a.Store.Update(ctx, household, func(tx *store.Tx) error {
		if _, err := tx.User(ctx, userID); err != nil {
			return err
		}
		users, err := tx.Users(ctx)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(users, func(u puppal.User) bool { return u.Admin && u.ID != userID }) {
			return puppal.Conflict.Refuse("", "A household needs someone to manage it. Invite another owner first.", "家庭至少需要一位管理者，请先邀请另一位主人。")
		}
		return tx.DeleteUser(ctx, userID)
	})
}
