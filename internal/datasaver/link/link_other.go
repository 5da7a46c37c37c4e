//go:build !linux && !windows && (!darwin || nodynamic)

package link

import "context"

func ask(context.Context) Answer { return Unknown }
