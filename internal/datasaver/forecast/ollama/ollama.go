// Package ollama sizes the models that ollama pull and ollama run fetch.
//
// A model is an OCI manifest and its blobs. What is already here is read from
// the server's folder of models; the server itself is never contacted.
package ollama

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/oci/registry"
	"satchel/internal/datasaver/lookup"
)

// Ecosystem recognises ollama pull and ollama run.
var Ecosystem = forecast.Ecosystem{Recognize: recognize}

var options = command.Options{
	Valued:       "--format --keepalive --dimensions --width --height --steps --seed --negative",
	Optional:     "--think",
	Interspersed: true,
}

// A download is one pull or run of a model.
type download struct {
	invocation command.Invocation
	model      command.Word
	// onlyIfMissing is true for run, which does not look for a newer model.
	onlyIfMissing bool
}

func recognize(inv command.Invocation) []forecast.Download {
	if inv.Program != "ollama" {
		return nil
	}
	parsed := options.Split(inv.Args)
	if len(parsed.Operands) < 2 || parsed.Has("-h", "--help") {
		return nil
	}
	verb, model := parsed.Operands[0].Text, parsed.Operands[1]
	if verb != "pull" && verb != "run" {
		return nil
	}
	d := download{invocation: inv, model: model, onlyIfMissing: verb == "run"}
	// A password that was put before the host is not to be shown.
	target := model.String()
	target = target[strings.LastIndex(target, "@")+1:]
	return []forecast.Download{{Ecosystem: forecast.Ollama, Kind: "ollama", Target: target, Size: d.size}}
}

func (d download) size(ctx context.Context, s *lookup.Session) (forecast.Size, error) {
	if d.model.Unknown || d.model.Inherited {
		return forecast.Size{}, errors.New("the model depends on a variable or on another command's output")
	}
	n, err := parseName(d.model.Text)
	if err != nil {
		return forecast.Size{}, err
	}
	repository := registry.Open(s, n.host, n.namespace+"/"+n.model)
	if repository.IsLocal() {
		return forecast.Size{None: true}, nil
	}
	size := forecast.Size{Certainty: forecast.Exact}
	local, err := findStore(s, d.invocation)
	if err != nil {
		size = forecast.Size{Certainty: forecast.AtMost, Notes: []string{"nothing is subtracted: " + err.Error()}}
	}
	if d.onlyIfMissing && local.hasModel(n) {
		size.Notes = append(size.Notes, "the model is already here")
		return size, nil
	}
	manifest, err := repository.Manifest(ctx, n.tag)
	if err != nil {
		return forecast.Size{}, err
	}
	if len(manifest.Layers) == 0 && len(manifest.Manifests) > 0 {
		return forecast.Size{}, errors.New("the registry lists several models under this tag")
	}

	blobs := manifest.Blobs()
	for _, blob := range blobs {
		if !local.hasBlob(blob) {
			size.Files = append(size.Files, forecast.File{Name: n.model + " " + role(blob), Bytes: blob.Size, ID: "ollama:" + blob.Digest})
		}
	}
	if present := len(blobs) - len(size.Files); present > 0 {
		size.Notes = append(size.Notes, fmt.Sprintf("%d of %d files already here", present, len(blobs)))
	}
	size.Cheaper = smallerTag(ctx, repository, n, size.Files)
	return size, nil
}

// role returns what a blob is, from a media type such as application/vnd.ollama.image.model.
func role(blob registry.Descriptor) string {
	if !strings.HasPrefix(blob.MediaType, "application/vnd.ollama.image.") {
		return "configuration"
	}
	return strings.TrimPrefix(path.Ext(blob.MediaType), ".")
}
