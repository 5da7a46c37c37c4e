//go:build !linux

package hermes

func unmapCode() {}
