package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"satchel/internal/tool"
)

// An offSwitch is a setting with which the user can keep one of our entries from
// running. It is reported, and never changed.
type offSwitch struct {
	entry entry
	path  string
	key   string // with dots between its levels
	isOff func(value any) bool
	fix   string
}

const (
	removeSetting = "remove that setting"
	removeName    = "take satchel out of that list"
)

func isTrue(value any) bool  { return value == true }
func isFalse(value any) bool { return value == false }

// listsUs looks for our name, or for the command that stands for a hook without one.
func listsUs(value any) bool {
	list, _ := value.([]any)
	return slices.ContainsFunc(list, func(item any) bool {
		name, _ := item.(string)
		program, _, isHook := strings.Cut(name, " hook ")
		return strings.EqualFold(name, serverName) || isHook && isSatchel(program)
	})
}

func listsOnlyOthers(value any) bool {
	list, _ := value.([]any)
	return len(list) > 0 && !listsUs(value)
}

// checkSwitches finds a setting that turns off an entry that s needs.
func (h *host) checkSwitches(s State) *tool.Refusal {
	for _, sw := range h.switches {
		if sw.entry.share(s).Installed && sw.isOff(sw.value()) {
			return tool.Problemf("satchel's %s is turned off by %s in %s", sw.entry.noun(), sw.key, sw.path).Fixf("%s", sw.fix)
		}
	}
	return nil
}

// value returns nil if the setting is absent or cannot be read.
func (sw offSwitch) value() any {
	c, err := readContent(sw.path)
	if err != nil {
		return nil
	}
	keys := strings.Split(sw.key, ".")
	var value any
	if filepath.Ext(sw.path) == ".toml" {
		if toml.Unmarshal(c.text, &value) != nil {
			return nil
		}
	} else if d, err := parseJSON(c.text, commented); err == nil {
		value, keys = get[any](&d.root, keys[0]), keys[1:]
	}
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}
