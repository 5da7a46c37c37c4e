package ollama

import (
	"cmp"
	"errors"
	"regexp"
	"sync"
)

const defaultHost = "registry.ollama.ai"

// namePattern is ollama's grammar for names: [[[SCHEME://]HOST/]NAMESPACE/]MODEL[:TAG].
var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:(?:https?://)?(\w[\w.-]{0,252}(?::\d+)?)/)?(\w[\w-]{0,79})/)?(\w[\w.-]{0,79})(?::(\w[\w.-]{0,79}))?$`)
})

// A name is a model's name with its defaults filled in.
type name struct {
	host, namespace, model, tag string
}

func parseName(s string) (name, error) {
	match := namePattern().FindStringSubmatch(s)
	if match == nil {
		return name{}, errors.New("the model's name is not of the form [[HOST/]NAMESPACE/]MODEL[:TAG]")
	}
	return name{
		host:      cmp.Or(match[1], defaultHost),
		namespace: cmp.Or(match[2], "library"),
		model:     match[3],
		tag:       cmp.Or(match[4], "latest"),
	}, nil
}
