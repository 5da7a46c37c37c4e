//go:build nodynamic

package avif

import "errors"

func loadSystem() (engine, error) { return nil, errors.New("this build loads no system library") }

func installAdvice(string) string {
	return "For faster AVIF, build satchel without the nodynamic tag and install libavif 1.0 or later."
}
