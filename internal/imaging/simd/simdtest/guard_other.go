//go:build !unix

package simdtest

import "testing"

func beforeGuardPage(_ testing.TB, n int) []byte { return make([]byte, n) }
