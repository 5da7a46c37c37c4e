// Package e2e tests the built program from outside: at a shell, under an MCP
// client and inside real Hermes Agent.
package e2e
