//go:build !nodynamic

package link

import (
	"context"

	"github.com/ebitengine/purego"
)

const pathSatisfied = 1 // nw_path_status_satisfied

// ask uses a path evaluator. The documented path monitor answers only through
// an Objective-C block, and purego's package for those works in init.
func ask(context.Context) Answer {
	library, err := purego.Dlopen("/System/Library/Frameworks/Network.framework/Network", purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return Unknown
	}
	var (
		newEvaluator               func() uintptr
		copyPath                   func(evaluator uintptr) uintptr
		status                     func(path uintptr) int32
		isExpensive, isConstrained func(path uintptr) bool
		release                    func(object uintptr)
	)
	for name, variable := range map[string]any{
		"nw_path_create_default_evaluator": &newEvaluator,
		"nw_path_evaluator_copy_path":      &copyPath,
		"nw_path_get_status":               &status,
		"nw_path_is_expensive":             &isExpensive,
		"nw_path_is_constrained":           &isConstrained,
		"nw_release":                       &release,
	} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return Unknown
		}
		purego.RegisterFunc(variable, address)
	}
	evaluator := newEvaluator()
	if evaluator == 0 {
		return Unknown
	}
	defer release(evaluator)
	path := copyPath(evaluator)
	if path == 0 {
		return Unknown
	}
	defer release(path)
	switch {
	case status(path) != pathSatisfied:
		return Unknown
	case isExpensive(path) || isConstrained(path):
		return Yes
	}
	return No
}
