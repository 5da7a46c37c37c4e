package resolve

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// CheckRequirementsName keeps a forecast from sending a file such as a token,
// which reads as a project's name, to an index of the command's choosing.
func CheckRequirementsName(path string) error {
	path, err := filepath.EvalSymlinks(path)
	name := strings.ToLower(filepath.Base(path))
	if err == nil && (strings.Contains(name, "requirements") || strings.Contains(name, "constraints") ||
		slices.Contains([]string{".txt", ".in", ".pip", ".lock", ".toml"}, filepath.Ext(name))) {
		return nil
	}
	return errors.New("it is not named like a requirements file, so its lines were not looked up")
}
