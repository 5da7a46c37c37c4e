package npm

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"satchel/internal/datasaver/forecast/npm/lockfile"
)

// A configParser reads a configuration file into npm's keys.
type configParser func(data []byte) (map[string]string, error)

// parseNpmrc reads the INI format of npmrc(5). The values of a list are joined by spaces.
func parseNpmrc(data []byte) (map[string]string, error) {
	values := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		key, value, ok := strings.Cut(line, "=")
		key, value = iniText(key), iniText(value)
		if list, isList := strings.CutSuffix(key, "[]"); isList {
			values[list] = strings.TrimSpace(values[list] + " " + value)
		} else if ok {
			values[key] = value
		}
	}
	return values, nil
}

// iniText removes the quotes around a text, or else a comment after it.
func iniText(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	if i := strings.IndexAny(text, ";#"); i >= 0 {
		text = text[:i]
	}
	return strings.TrimSpace(text)
}

// parseYarnrc reads Yarn 1's .yarnrc.
func parseYarnrc(data []byte) (map[string]string, error) {
	values := map[string]string{}
	for line := range strings.Lines(string(data)) {
		key, value := lockfile.Field(strings.TrimSpace(line))
		values[strings.TrimPrefix(strings.TrimSuffix(key, ":"), "--")] = value
	}
	return values, nil
}

// parseYarnYAML reads the .yarnrc.yml of later Yarns.
func parseYarnYAML(data []byte) (map[string]string, error) {
	var file struct {
		Registry      string `yaml:"npmRegistryServer"`
		CacheFolder   string `yaml:"cacheFolder"`
		GlobalFolder  string `yaml:"globalFolder"`
		EnableScripts string `yaml:"enableScripts"`
		Scopes        map[string]struct {
			Registry string `yaml:"npmRegistryServer"`
		} `yaml:"npmScopes"`
	}
	err := yaml.Unmarshal(data, &file)
	values := map[string]string{
		"registry": file.Registry, "cache-folder": file.CacheFolder,
		"global-folder": file.GlobalFolder, "enable-scripts": file.EnableScripts,
	}
	for name, scope := range file.Scopes {
		values[scopeKey(name)] = scope.Registry
	}
	return values, err
}

// parsePNPMYAML reads the settings in pnpm-workspace.yaml and config.yaml.
func parsePNPMYAML(data []byte) (map[string]string, error) {
	var file struct {
		Registry   string
		Registries map[string]string
		StoreDir   string `yaml:"storeDir"`
	}
	err := yaml.Unmarshal(data, &file)
	values := map[string]string{"registry": file.Registry, "store-dir": file.StoreDir}
	for name, address := range file.Registries {
		if name == "default" {
			values["registry"] = address
		} else {
			values[scopeKey(name)] = address
		}
	}
	return values, err
}

// parseBunfig reads bunfig.toml, where a registry is an address or a table with one.
func parseBunfig(data []byte) (map[string]string, error) {
	var file struct {
		Install struct {
			Registry any
			Scopes   map[string]any
		}
	}
	err := toml.Unmarshal(data, &file)
	address := func(registry any) string {
		if table, ok := registry.(map[string]any); ok {
			registry = table["url"]
		}
		text, _ := registry.(string)
		return text
	}
	values := map[string]string{"registry": address(file.Install.Registry)}
	for name, registry := range file.Install.Scopes {
		values[scopeKey(name)] = address(registry)
	}
	return values, err
}

func scopeKey(scope string) string { return "@" + strings.TrimPrefix(scope, "@") + ":registry" }
