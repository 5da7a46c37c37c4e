package imaging

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"satchel/internal/tool"
)

// maxBatch is the most files in one call.
const maxBatch = 10_000

type batchArgs struct {
	Paths []tool.Path `arg:"paths" help:"Instead of path: several files, folders (the images directly inside) or patterns such as *.jpg. Each file gets its own result."`
}

// BatchResult is the result of a call with paths. Each of Results is what the
// call would have given for that file alone; a refusal also has its "input".
type BatchResult struct {
	Succeeded int               `json:"succeeded"`
	Failed    int               `json:"failed"`
	Results   []json.RawMessage `json:"results"`
}

// Batch returns a tool like single that also takes paths, and then calls single
// for each file. A bad file stops no other, and the call as a whole is refused
// only if no file could be tried.
func Batch(single *tool.Tool) *tool.Tool {
	own := tool.ParamsOf[batchArgs]()
	batch := *single
	batch.Params = slices.Concat(single.Params[:1], own, single.Params[1:])
	batch.Run = func(ctx context.Context, call tool.Call) tool.Result {
		call.Args = batch.Params.Given(call.Args)
		if call.Args["paths"] == nil {
			return single.Run(ctx, call)
		}
		var args batchArgs
		if _, err := own.Bind(call.Args, call.Dir, &args); err != nil {
			return tool.Refuse(err)
		}
		files, err := expand(args.Paths)
		if err == nil {
			err = checkBatch(call.Args, len(files))
		}
		if err != nil {
			return tool.Refuse(err)
		}
		return runBatch(ctx, single, call, files)
	}
	return &batch
}

func checkBatch(args tool.Args, files int) error {
	switch {
	case args["path"] != nil:
		return tool.Problemf("path and paths cannot be combined").Fixf("put every file in paths")
	case files > maxBatch:
		return tool.Problemf("paths names %d files, over the limit of %d", files, maxBatch).Fixf("split them over several calls, with patterns such as a*.jpg")
	case files > 1 && args["output_path"] != nil:
		return tool.Problemf("output_path names one file, but paths has %d", files).Fixf("pass output_dir instead, or leave both out to write beside each input")
	}
	return nil
}

// expand returns the files that paths name, each once.
func expand(paths []tool.Path) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		for _, file := range filesAt(string(path)) {
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean], files = true, append(files, file)
			}
		}
	}
	if len(files) == 0 {
		return nil, tool.Problemf("there is no image in %s", filepath.Clean(string(paths[0]))).
			Fixf("name the files, or a folder that directly holds files in one of %s", readableFormats())
	}
	return files, nil
}

// filesAt returns the images in a folder or that match a pattern. Any other
// path is returned as it is, for the tool to judge.
func filesAt(path string) []string {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		if files, err := imagesIn(path, "*"); err == nil {
			return files
		}
	} else if err != nil {
		if matches, _ := imagesIn(filepath.Split(path)); len(matches) > 0 {
			return matches
		}
	}
	return []string{path}
}

// imagesIn lists the visible files with an image's extension whose names match
// pattern in any case.
func imagesIn(dir, pattern string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		matches, _ := filepath.Match(strings.ToLower(pattern), strings.ToLower(name))
		if matches && !entry.IsDir() && !strings.HasPrefix(name, ".") && codecNamed(name) != nil {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, err
}

func runBatch(ctx context.Context, single *tool.Tool, call tool.Call, files []string) tool.Result {
	batch := BatchResult{Results: make([]json.RawMessage, len(files))}
	var mu sync.Mutex
	record := func(i int, result tool.Result) {
		mu.Lock()
		defer mu.Unlock()
		if batch.Results[i] = result.JSON; result.Refused {
			batch.Results[i] = withInput(result.JSON, files[i])
			batch.Failed++
		} else {
			batch.Succeeded++
		}
		if call.Progress != nil {
			call.Progress(batch.Succeeded+batch.Failed, len(files))
		}
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	byStem := groupByStem(files)
	for name, namesakes := range byStem {
		workers.Go(func() error {
			args := maps.Clone(call.Args)
			delete(args, "paths")
			// Outputs are named after their inputs' stems, so only these can be in the way.
			var spare []string
			for _, i := range byStem[name+"_"+operationOf(single.Spec)] {
				spare = append(spare, files[i])
			}
			for _, i := range namesakes {
				tool.Set(args, "path", files[i])
				result := single.Run(ctx, tool.Call{Args: args, Dir: call.Dir, Spare: spare})
				if written := (Result{}); json.Unmarshal(result.JSON, &written) == nil && written.Written {
					spare = append(spare, *written.Output)
				}
				record(i, result)
			}
			return nil
		})
	}
	_ = workers.Wait() // a file's failure is in its result
	result := tool.Succeed(batch)
	result.Partial = batch.Failed > 0
	return result
}

// groupByStem returns the indices of files by their stems, in lower case as
// some file systems see them.
func groupByStem(files []string) map[string][]int {
	groups := map[string][]int{}
	for i, file := range files {
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			file = resolved
		}
		name := strings.ToLower(stem(file))
		groups[name] = append(groups[name], i)
	}
	return groups
}

// withInput returns a refusal that starts by naming its file.
func withInput(refusal json.RawMessage, file string) json.RawMessage {
	name, _ := json.Marshal(filepath.Clean(file)) // a string always has a JSON form
	return slices.Concat([]byte(`{"input":`), name, []byte(","), refusal[1:])
}
