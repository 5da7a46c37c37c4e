//go:build !linux

package flow

import "errors"

// Watch fails: this system tells only an administrator whose traffic is whose.
func Watch(int) (Watcher, error) { return nil, errors.ErrUnsupported }
