// Package agents tests satchel inside the real Claude Code, Codex and Gemini CLI.
//
// Each program runs with a temporary home and a clean environment, in a network
// namespace that holds nothing but a scripted model on loopback, and a way to a
// server of files.
package agents
