package cargo

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"satchel/internal/datasaver/lookup"
)

// missingToolchain returns the channel that the command or its project asks
// rustup for, if rustup does not have it.
func (r *request) missingToolchain(s *lookup.Session) string {
	channel := cmp.Or(r.channel, r.in.Env["RUSTUP_TOOLCHAIN"].Text)
	if dir := findAbove(r.in.Dir, "rust-toolchain.toml"); channel == "" && dir != "" {
		var file struct{ Toolchain struct{ Channel string } }
		if data, err := s.ReadFile(filepath.Join(dir, "rust-toolchain.toml")); err == nil && toml.Unmarshal(data, &file) == nil {
			channel = file.Toolchain.Channel
		}
	}
	toolchains := filepath.Join(cmp.Or(s.Getenv("RUSTUP_HOME"), filepath.Join(s.Home(), ".rustup")), "toolchains")
	if s.Remote() || !isCrateName(strings.ReplaceAll(channel, ".", "")) || !exists(toolchains) ||
		exists(filepath.Join(toolchains, channel)) {
		return ""
	}
	arch, _, _ := strings.Cut(hostTriple(), "-")
	if installed, _ := filepath.Glob(filepath.Join(toolchains, channel+"-"+arch+"-*")); installed != nil {
		return ""
	}
	return channel
}
