// Package terminal lets a test sit at an interactive program, on Linux.
package terminal
