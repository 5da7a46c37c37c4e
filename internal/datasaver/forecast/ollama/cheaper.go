package ollama

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"satchel/internal/datasaver/forecast"
	"satchel/internal/datasaver/forecast/oci/registry"
)

// worthAdvice is the size below which a model is among the smallest already.
const worthAdvice = 1 << 30

// precise matches the end of a tag whose weights have more than four bits.
var precise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|-)((fp|bf|f)(16|32)|q[568]_\w+)$`)
})

// smallerTag suggests another tag of a model. The registry does not list tags,
// so the only one that it names is the four-bit twin, once that is seen to exist.
func smallerTag(ctx context.Context, repository *registry.Repository, n name, missing []forecast.File) string {
	var size int64
	for _, file := range missing {
		size += file.Bytes
	}
	if size < worthAdvice {
		return ""
	}
	if tag := precise().ReplaceAllString(n.tag, "${1}q4_K_M"); tag != n.tag {
		if manifest, err := repository.Manifest(ctx, tag); err == nil {
			var smaller int64
			for _, blob := range manifest.Blobs() {
				smaller += blob.Size
			}
			if smaller < size {
				return fmt.Sprintf("the tag %s is the same model at four bits, about %.0f%% less", tag, 100*float64(size-smaller)/float64(size))
			}
		}
	}
	return fmt.Sprintf("a tag of %s with fewer parameters, if it has one", n.model)
}
