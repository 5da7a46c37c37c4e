// Package network gives a test a network of its own, on Linux: a namespace whose
// one uplink leads to a second, which holds nothing but the test's server. The
// meter counts that traffic, as it does not count loopback's.
package network
