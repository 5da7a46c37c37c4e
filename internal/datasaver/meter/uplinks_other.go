//go:build !linux && !darwin && !windows

package meter

import "errors"

func (*Snapshot) read() error { return errors.ErrUnsupported }
