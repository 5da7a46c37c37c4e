//go:build linux

package e2e

import (
	"testing"

	"satchel/internal/testenv"
)

func TestThePythonMCPClient(t *testing.T) {
	python := testenv.Installed(t, "python/bin/python")
	u := newUser(t)
	u.want(u.run(0, python, testenv.Repo("e2e/testdata/mcp_client.py"), u.slowJob()), "all as expected")
}
