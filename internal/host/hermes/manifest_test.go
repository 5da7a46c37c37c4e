package hermes

import (
	"testing"

	"satchel/internal/testenv"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	manifest, err := Manifest()
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "hermes/plugin/manifest.json", manifest)
	testenv.Golden(t, "hermes/plugin/plugin.yaml", PluginYAML())
}
