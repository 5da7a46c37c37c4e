//go:build nodynamic

package heic

import "errors"

func loadSystem() (library, error) { return nil, errors.New("this build loads no system library") }

func installAdvice(string) string {
	return "To read HEIC, build satchel without the nodynamic tag and install libheif."
}
