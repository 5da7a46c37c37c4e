package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"satchel/internal/puppal/secret"
)

//go:embed static
var staticFiles embed.FS

// mediaTypes does not ask the system, as some Windows machines call a script plain text.
var mediaTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml", ".png": "image/png",
}

// assetVersion changes with any static file, so that browsers can keep each for good.
var assetVersion = sync.OnceValue(func() string {
	var all bytes.Buffer
	for _, name := range assetNames() {
		content, _ := staticFiles.ReadFile("static/" + name)
		all.Write(content)
	}
	return secret.Digest(all.Bytes())[:10]
})

func assetNames() (names []string) {
	entries, _ := staticFiles.ReadDir("static")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func assetPath(name string) string { return "/static/" + assetVersion() + "/" + name }

func (v *visit) asset() error {
	name := v.r.PathValue("file")
	content, err := staticFiles.ReadFile("static/" + name)
	if err != nil {
		return v.notFound()
	}
	if v.r.PathValue("version") == assetVersion() {
		v.w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return v.send(mediaTypes[path.Ext(name)], content)
}

func (v *visit) send(mediaType string, content []byte) error {
	v.w.Header().Set("Content-Type", mediaType)
	v.w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = v.w.Write(content) // the visitor has gone
	return nil
}

// serviceWorker serves the worker from the root, whose pages it controls, with the files to keep.
func (v *visit) serviceWorker() error {
	var paths []string
	for _, name := range assetNames() {
		if name != "sw.js" && path.Ext(name) != ".png" {
			paths = append(paths, assetPath(name))
		}
	}
	shell, err := json.Marshal(map[string]any{"version": assetVersion(), "files": paths, "icon": assetPath("icon-180.png")})
	if err != nil {
		return err
	}
	script, err := staticFiles.ReadFile("static/sw.js")
	if err != nil {
		return err
	}
	return v.send(mediaTypes[".js"], bytes.Replace(script, []byte(`{ version: "", files: [""], icon: "" }`), shell, 1))
}

func (v *visit) manifest() error {
	manifest, err := json.Marshal(map[string]any{
		"id": "/", "name": "PupPal", "short_name": "PupPal", "start_url": "/", "display": "standalone",
		"background_color": "#faf6ef", "theme_color": "#faf6ef",
		"icons": []map[string]string{
			{"src": assetPath("icon-180.png"), "sizes": "180x180", "type": "image/png"},
			{"src": assetPath("icon-512.png"), "sizes": "512x512", "type": "image/png", "purpose": "any maskable"},
		},
	})
	if err != nil {
		return err
	}
	return v.send("application/manifest+json", manifest)
}

func (v *visit) offline() error { return v.render(http.StatusOK, "offline", data{}) }

var icons = sync.OnceValue(func() map[string]template.HTML {
	drawn := map[string]template.HTML{}
	table, _ := fs.ReadFile(templateFiles, "templates/icons.txt")
	for line := range strings.Lines(string(table)) {
		name, outline, _ := strings.Cut(strings.TrimSpace(line), " ")
		drawn[name] = template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + outline + `"/></svg>`)
	}
	return drawn
})

// icon returns a line of icons.txt, which is a name and a path, as inline SVG.
func icon(name any) (template.HTML, error) {
	if svg, ok := icons()[fmt.Sprint(name)]; ok {
		return svg, nil
	}
	return "", fmt.Errorf("there is no icon %q", name)
}
