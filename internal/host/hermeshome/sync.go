package hermeshome

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"satchel/internal/datasaver/budget"
	"satchel/internal/publish"
	"satchel/internal/settings"
	"satchel/internal/tool"
)

// linksVersion is the version of hermes.json that this program writes.
const linksVersion = 1

// links is hermes.json. Only the profiles in it are kept in step, so that a
// trial with another SATCHEL_HOME changes nothing of the user's.
type links struct {
	Version int `json:"version"`
	// Seen has the settings that each home's config.yaml last had.
	Seen map[string]map[string]string `json:"seen"`
}

// Shared returns the settings that Hermes shows.
func Shared() tool.Params {
	lasting := budget.Settings{}.Spelled()
	return slices.DeleteFunc(tool.ParamsOf[budget.Settings](), func(p tool.Param) bool { _, ok := lasting[p.Name]; return !ok })
}

// Link has [Sync] look after a profile from now on.
func Link(home string) error {
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return err
	}
	return withLinks(true, func(l *links) error {
		if l.Seen[home] == nil {
			l.Seen[home] = map[string]string{}
		}
		return nil
	})
}

// Sync takes over, through set, each value that has changed in a profile since
// it was last seen. It then writes satchel's values wherever others are shown.
func Sync(set func(name, text string) error) error {
	return withLinks(false, func(l *links) (trouble error) {
		var configs []*config
		for _, home := range slices.Sorted(maps.Keys(l.Seen)) {
			if _, err := os.Stat(filepath.Join(home, "plugins", PluginName)); err != nil {
				continue
			}
			c, err := readConfig(home)
			if err == nil {
				configs, err = append(configs, c), takeOver(c, l.Seen[home], set)
			}
			trouble = cmp.Or(trouble, err)
		}
		values, err := settings.List[budget.Settings]()
		if err != nil {
			return err
		}
		for _, c := range configs {
			trouble = cmp.Or(trouble, writeBack(c, l.Seen[filepath.Dir(c.path)], values))
		}
		return trouble
	})
}

// spell returns a value's plain spelling, or "" if it is not a value of that setting.
func spell(p tool.Param, text string) string {
	var s budget.Settings
	args := tool.Args{}
	tool.Set(args, p.Name, text)
	if _, err := (tool.Params{p}).Bind(args, "", &s); err != nil {
		return ""
	}
	return s.Spelled()[p.Name]
}

func takeOver(c *config, seen map[string]string, set func(name, text string) error) (trouble error) {
	for _, p := range Shared() {
		text := c.get(p.Name)
		if text != "" && text != seen[p.Name] {
			if err := set(p.Name, text); err != nil {
				refusal := tool.AsRefusal(err)
				trouble = cmp.Or(trouble, error(tool.Problemf("in %s, %s", c.path, refusal.Problem).Fixf("%s", refusal.Fix)))
				continue
			}
		}
		if seen[p.Name] = text; text == "" {
			delete(seen, p.Name)
		}
	}
	return trouble
}

// writeBack leaves alone a value that could not be taken over, for the user to correct.
func writeBack(c *config, seen map[string]string, values []settings.Value) error {
	for _, v := range values {
		ours, theirs := spell(v.Param, v.Text), c.get(v.Name)
		if ours == "" || v.Overridden() || theirs != seen[v.Name] || ours == spell(v.Param, theirs) {
			continue
		}
		if err := c.set(v.Name, ours); err != nil {
			return tool.Problemf("Hermes shows an old %s, because %s cannot be changed: %v", v.Name, c.path, err).
				Fixf("run `hermes config set plugins.entries.%s.settings.%s %s`", PluginName, v.Name, ours)
		}
		seen[v.Name] = ours
	}
	return nil
}

// withLinks runs change as the only user of hermes.json, and stores what it changed.
func withLinks(create bool, change func(*links) error) error {
	home, err := settings.Home()
	path := filepath.Join(home, "hermes.json")
	if _, missing := os.Stat(path); !create && (err != nil || missing != nil) {
		return nil
	}
	lock := flock.New(filepath.Join(home, "hermes.lock"))
	if err == nil {
		err = cmp.Or(os.MkdirAll(home, 0o700), lock.Lock())
	}
	if err != nil {
		return tool.Problemf("cannot share the settings with Hermes: %v", err).Fixf("set SATCHEL_HOME to a folder that you can write")
	}
	defer lock.Close()
	l := links{Version: linksVersion}
	before, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(before, &l)
	}
	switch {
	case l.Version > linksVersion:
		return tool.Problemf("%s has format version %d, and this satchel reads up to %d", path, l.Version, linksVersion).
			Fixf("upgrade satchel; the file was left as it is")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return tool.Problemf("cannot read %s: %v", path, err).Fixf("delete it and run `satchel install hermes`")
	case l.Seen == nil:
		l.Seen = map[string]map[string]string{}
	}
	maps.DeleteFunc(l.Seen, func(_ string, seen map[string]string) bool { return seen == nil })
	trouble := change(&l)
	if after, _ := json.MarshalIndent(l, "", "  "); !bytes.Equal(bytes.TrimSpace(before), after) {
		return cmp.Or(trouble, publish.WriteFile(path, append(after, '\n'), 0o600))
	}
	return trouble
}
