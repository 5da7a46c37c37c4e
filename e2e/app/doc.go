// Package app tests PupPal's web app in Chromium, at the size of a phone.
package app
