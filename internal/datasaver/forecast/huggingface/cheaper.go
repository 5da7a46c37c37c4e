package huggingface

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"satchel/internal/datasaver/forecast"
)

var (
	// preferredWeights are the patterns worth keeping, the most widely usable first.
	preferredWeights = []string{"*.safetensors", "*Q4_K_M*.gguf", "*q4_k_m*.gguf", "*Q4_0*.gguf", "*q4_0*.gguf", "*pytorch_model*.bin"}
	weightExtensions = []string{".safetensors", ".gguf", ".bin", ".pt", ".pth", ".ckpt", ".h5", ".msgpack", ".ot", ".onnx", ".onnx_data", ".tflite"}
	// supportExtensions are those of configurations, tokenizers and model code.
	supportExtensions = []string{".json", ".txt", ".model", ".tiktoken", ".jinja", ".py"}
)

// oneFormat returns the options that fetch a model's weights in one format or
// quantisation only, or "" unless other weights make up a fifth of the download.
func oneFormat(files []forecast.File, legacy bool) string {
	for _, weights := range preferredWeights {
		isKept := matcher([]string{weights})
		patterns := []string{weights}
		var kept, others, total int64
		for _, f := range files {
			total += f.Bytes
			switch extension := path.Ext(f.Name); {
			case isKept(f.Name):
				kept += f.Bytes
			case slices.Contains(weightExtensions, extension):
				others += f.Bytes
			case slices.Contains(supportExtensions, extension) && !slices.Contains(patterns, "*"+extension):
				patterns = append(patterns, "*"+extension)
			}
		}
		// Weights that are dwarfed by the rest are an adapter or a head, not a copy.
		if kept == 0 || kept < total/100 {
			continue
		}
		if others == 0 || others < total/5 {
			return ""
		}
		separator := `" --include "`
		if legacy {
			separator = `" "`
		}
		return fmt.Sprintf(`--include "%s" fetches the weights in one format only, about %.0f%% less`,
			strings.Join(patterns, separator), 100*float64(others)/float64(total))
	}
	return ""
}
