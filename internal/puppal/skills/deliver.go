package skills

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"satchel/internal/puppal"
	"satchel/internal/puppal/notify"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/secret"
)

// occasion returns the key of the one alert that something may raise.
func occasion(kind puppal.AlertKind, parts ...any) string {
	key := []byte(kind)
	for _, part := range parts {
		key = fmt.Append(key, ":", part)
	}
	return string(key)
}

// raise stores an alert, unless its occasion has one, and queues its deliveries.
func (ch change) raise(ctx context.Context, alert puppal.Alert) error {
	if raised, err := exists(ch.AlertByKey(ctx, alert.Key)); raised || err != nil {
		return err
	}
	alert.ID, alert.At = secret.ID(), ch.now
	if err := ch.PutAlert(ctx, alert); err != nil || !alert.Push || ch.claimed && alert.Severity < rules.Medium {
		return err
	}
	var deliveries []puppal.Delivery
	sitters := alert.CareID
	if alert.Kind.Inbox() != puppal.SitterInbox {
		sitters = ""
		for _, channel := range ch.s.channels(ch.Settings) {
			deliveries = append(deliveries, puppal.Delivery{To: channel.ID, Label: ChannelLabel(channel.URL)})
		}
	}
	phones, err := ch.Phones(ctx, sitters)
	for _, phone := range phones {
		deliveries = append(deliveries, puppal.Delivery{To: phone.ID, Label: "Web Push"})
	}
	for _, d := range deliveries {
		d.ID, d.AlertID, d.State = secret.ID(), alert.ID, puppal.Sending
		if err := ch.PutDelivery(ctx, d); err != nil {
			return err
		}
		ch.Enqueue(puppal.Task{Kind: puppal.Deliver, ID: d.ID})
	}
	return err
}

var errNoLongerWanted = errors.New("its channel was removed, or its moment has passed")

// deliver sends an alert to one place, at least once: a node that dies between
// sending and recording that it did sends again.
func (h Home) deliver(ctx context.Context, id string, lastTry bool) error {
	d, err := h.Delivery(ctx, id)
	if err != nil || d.State != puppal.Sending {
		return err
	}
	alert, err := h.Alert(ctx, d.AlertID)
	if err != nil {
		return err
	}
	failure := h.send(ctx, d.To, alert)
	gone := errors.Is(failure, notify.ErrGone)
	if d.State, d.Error = puppal.Sent, ""; failure != nil {
		d.State, d.Error = puppal.Sending, failure.Error()
	}
	if failure != nil && (lastTry || gone || errors.Is(failure, errNoLongerWanted)) {
		d.State, failure = puppal.Abandoned, nil
	}
	ctx = context.WithoutCancel(ctx) // what was sent must be recorded
	return errors.Join(failure, h.change(ctx, func(ch change) error {
		if gone {
			if err := ch.DeletePhone(ctx, d.To); err != nil {
				return err
			}
		}
		if current, err := ch.Delivery(ctx, id); err != nil || current.State == puppal.Sent {
			return err
		}
		return ch.PutDelivery(ctx, d)
	}))
}

func (h Home) send(ctx context.Context, to string, alert puppal.Alert) error {
	if alert.Kind == puppal.Reminder { // a late one could bring about a second dose
		care, err := h.Care(ctx, alert.CareID)
		if err != nil {
			return err
		}
		if now := h.s.now(); care.Status(now) != puppal.CareActive || now.Sub(alert.At) > rules.OverdueAfter {
			return errNoLongerWanted
		}
	}
	m := notify.Message{Title: alert.Title, Body: alert.Body, Urgent: alert.Severity >= rules.High, Tag: alert.ID}
	phone, err := h.Phone(ctx, to)
	if err == nil {
		m.Link = alert.Path()
		return h.s.push(ctx, phone, m)
	} else if !isMissing(err) {
		return err
	}
	household, err := h.Household(ctx)
	if err != nil {
		return err
	}
	channels := h.s.channels(household)
	i := slices.IndexFunc(channels, func(c puppal.Channel) bool { return c.ID == to })
	if i < 0 {
		return errNoLongerWanted
	}
	if h.s.PublicURL != "" {
		m.Link = h.s.PublicURL + alert.Path()
	}
	if c, err := h.CheckIn(ctx, alert.CheckInID); err == nil && strings.HasPrefix(channels[i].URL, puppal.HermesScheme) {
		m.Photo, _ = h.Photo(ctx, c, puppal.FullSize) // the words must go, with it or without
	}
	return h.s.sendTo(ctx, channels[i].URL, m)
}

func (s *Service) push(ctx context.Context, phone puppal.Phone, m notify.Message) error {
	return s.Pusher.Push(ctx, notify.Subscription{Endpoint: phone.Endpoint, P256dh: phone.P256dh, Auth: phone.Auth}, m)
}

// HermesProfile is the profile as which alerts are sent through Hermes.
const HermesProfile = "puppal"

func (s *Service) sendTo(ctx context.Context, url string, m notify.Message) error {
	if target, ok := strings.CutPrefix(url, puppal.HermesScheme); ok {
		return notify.Hermes(ctx, s.Hermes, HermesProfile, target, m)
	}
	return notify.Shoutrrr(ctx, url, m)
}
