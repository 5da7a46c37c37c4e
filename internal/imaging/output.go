package imaging

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"satchel/internal/publish"
	"satchel/internal/tool"
)

// output is the arguments that every writing tool has.
type output struct {
	OutputPath tool.Path `arg:"output_path" help:"The file to write. By default the input's name with the operation added, beside the input. The extension does not choose the format."`
	OutputDir  tool.Path `arg:"output_dir" help:"An existing folder to write into, under the default name."`
	Overwrite  bool      `arg:"overwrite" help:"Replace the output if it exists, even if it is the input. Needs confirm too."`
	Confirm    bool      `arg:"confirm" help:"Confirm overwrite. Pass it only if the user wants that file replaced."`
}

// files is the arguments of any writing tool.
type files interface {
	from() tool.Path
	to() output
}

func (i input) from() tool.Path { return i.Path }
func (o output) to() output     { return o }

// resolve returns where the job's file goes, if it may go there.
func (o output) resolve(j *job, operation string, spare []string) (publish.Target, error) {
	if o.OutputPath != "" && o.OutputDir != "" {
		return publish.Target{}, tool.Problemf("output_path and output_dir cannot be combined").Fixf("pass one of them")
	}
	if o.Overwrite && !o.Confirm {
		return publish.Target{}, tool.Problemf("overwrite=true needs confirm=true").
			Fixf("pass both to allow replacing a file, or neither to write a new one")
	}
	folder := cmp.Or(string(o.OutputDir), filepath.Dir(j.source.path))
	path := cmp.Or(string(o.OutputPath), folder+string(filepath.Separator)+defaultName(j, operation))
	target, err := publish.Resolve(path)
	if err != nil {
		return target, j.unwritable(filepath.Clean(path), err)
	}
	if slices.ContainsFunc(spare, func(other string) bool { info, _ := os.Stat(other); return os.SameFile(info, target.Existing) }) {
		return target, tool.Problemf("output already exists: %s is the input or output of another file in this call", target.Path).
			Fixf("pass another output_dir, or handle this file in a call of its own")
	}
	if target.Existing != nil && !o.Overwrite {
		return target, j.unwritable(target.Path, fs.ErrExist)
	}
	if codecNamed(path) != j.target {
		j.notef("the file is %s although its name does not end in %s", j.target.Name, j.target.Extensions[0])
	}
	return target, nil
}

// defaultName returns <stem>_<operation>.<extension>.
func defaultName(j *job, operation string) string {
	extension := j.target.Extensions[0]
	if j.target == j.source.codec && codecNamed(j.source.path) == j.target {
		extension = strings.ToLower(filepath.Ext(j.source.path))
	}
	return stem(j.source.path) + "_" + operation + extension
}

func stem(path string) string {
	name := filepath.Base(path)
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name)
}

// unwritable returns the refusal for a failure to put a file at path.
func (j *job) unwritable(path string, err error) error {
	const elsewhere = "pass another output_path, or overwrite=true with confirm=true to replace it"
	switch {
	case errors.Is(err, fs.ErrExist) && path == j.source.path:
		return tool.Problemf("output already exists: %s is the input itself", path).Fixf(elsewhere)
	case errors.Is(err, fs.ErrExist):
		return tool.Problemf("output already exists: %s", path).Fixf(elsewhere)
	case errors.Is(err, publish.ErrNoFolder):
		return tool.Problemf("cannot write %s: %v", path, err).Fixf("create the folder first, or choose one that exists; the image tools create none")
	case errors.Is(err, publish.ErrNotRegular):
		return tool.Problemf("cannot write %s: %v", path, err).Fixf("pass a file name as output_path, or a folder as output_dir")
	case errors.Is(err, publish.ErrTooLarge):
		return tool.Problemf("%s would be over the output limit of %v", path, j.limits.MaxOutputSize).
			Fixf("use a compressed format or a smaller size%s", orRaise("image_max_output_size"))
	default:
		return tool.Problemf("cannot write %s: %v", path, causeOf(err)).
			Fixf("pass another output_path; the folder may be full or not writable, or the name not allowed there")
	}
}
