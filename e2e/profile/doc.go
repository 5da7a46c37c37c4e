// Package profile tests PupPal's Hermes profile and the bridge, with real Hermes Agent.
package profile
