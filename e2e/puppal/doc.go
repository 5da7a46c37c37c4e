// Package puppal tests the built puppal program as a service: what it survives, and how fast it is.
package puppal
