// Package model asks an OpenAI-compatible endpoint for labels and prose.
package model

import (
	"context"
	"errors"
	"net/http"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/rules"
)

// MaxTimeout is the longest that one method call takes, its retries included.
const MaxTimeout = 3 * time.Minute

// A Config says how to reach a model.
type Config struct {
	puppal.Model
	Timeout   time.Duration     // zero means [MaxTimeout]
	Transport http.RoundTripper // nil means the default
}

// A Client asks one model.
type Client struct{ config Config }

// New returns a client.
func New(config Config) *Client { return &Client{config} }

// CheckURL tidies an address that a person typed.
func CheckURL(typed string) (string, error) { return typed, nil }

// Name returns the model's name.
func (c *Client) Name() string { return c.config.Name }

// Observe labels a photo.
func (c *Client) Observe(ctx context.Context, jpeg []byte, species rules.Species) (rules.Observation, error) {
	return rules.Observation{}, errors.ErrUnsupported
}

// ReadNote returns the signs that a note reports.
func (c *Client) ReadNote(ctx context.Context, note string, species rules.Species) ([]rules.Quote, error) {
	return nil, errors.ErrUnsupported
}

// Test checks the model.
func (c *Client) Test(ctx context.Context) error { return errors.ErrUnsupported }
