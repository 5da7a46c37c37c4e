package ollama

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast/oci/registry"
	"satchel/internal/datasaver/lookup"
	"satchel/internal/safehttp"
)

// serviceStore is the folder of the Linux service, which runs as its own user.
const serviceStore = "/usr/share/ollama/.ollama/models"

// A store is the server's folder of models. The empty store holds nothing.
type store string

// findStore returns the store of the server that the command will use, or why it cannot be read.
func findStore(s *lookup.Session, inv command.Invocation) (store, error) {
	variable := func(name string) command.Word {
		if w, ok := inv.Env[name]; ok {
			return w
		}
		return command.Word{Text: s.Getenv(name)}
	}
	server, models := variable("OLLAMA_HOST"), variable("OLLAMA_MODELS")
	switch host := remoteHost(server.Text); {
	case s.Remote(), server.Unknown, server.Inherited && host != "":
		return "", errors.New("the server may be on another machine")
	case host != "":
		return "", fmt.Errorf("the server on %s downloads it", host)
	}
	if models.Text != "" {
		dir, ok := inv.Resolve(models.Text)
		if !ok || models.Unknown {
			return "", errors.New("the folder of models is known only once the command runs")
		}
		return store(dir), nil
	}
	if own := filepath.Join(s.Home(), ".ollama", "models"); s.Home() != "" && exists(own) {
		return store(own), nil
	}
	if _, err := os.Stat(serviceStore); errors.Is(err, os.ErrPermission) {
		return "", errors.New("the service's folder of models cannot be read")
	}
	return serviceStore, nil
}

// remoteHost returns the machine that OLLAMA_HOST names, or "" if it is this one.
// The server reads the same variable, so it is often the address to listen on.
func remoteHost(server string) string {
	if server = strings.Trim(server, `"' `); !strings.Contains(server, "://") {
		server = "http://" + server
	}
	u, err := url.Parse(server)
	if err != nil || safehttp.IsLoopback(u.Hostname()) {
		return ""
	}
	return u.Hostname()
}

// hasModel reports whether a model has a manifest here. Names ignore case.
func (st store) hasModel(n name) bool {
	if st == "" {
		return false
	}
	path := filepath.Join(string(st), "manifests")
	for _, part := range []string{n.host, n.namespace, n.model, n.tag} {
		entries, _ := os.ReadDir(path)
		i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), part) })
		if i < 0 {
			return false
		}
		path = filepath.Join(path, entries[i].Name())
	}
	return true
}

func (st store) hasBlob(blob registry.Descriptor) bool {
	return st != "" && exists(filepath.Join(string(st), "blobs", strings.Replace(blob.Digest, ":", "-", 1)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
