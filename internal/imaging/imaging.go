// Package imaging is the six image tools.
//
// Every write takes the same road. The source is opened, which reads headers
// only. The tool makes a job: a target format and, for each frame, a recipe
// that knows its result's size and layout before a pixel exists. Limits and the
// output path are checked against that plan. Only then are frames decoded,
// cooked and encoded, one at a time, into a draft that is read back, verified
// and published.
package imaging

import "satchel/internal/tool"

// Toolset is the name under which hosts group the tools.
const Toolset = "image_utils"

// An engine runs the tools under limits that may change between calls.
type engine struct {
	limits func() (Limits, error)
}

// Tools returns the tools, each for one file and run in this process.
// Hosts isolate them and then wrap them with [Batch].
func Tools(limits func() (Limits, error)) []*tool.Tool {
	e := engine{limits}
	return []*tool.Tool{
		tool.New(infoSpec, e.info),
		writer(e, resizeSpec, planResize),
		writer(e, cropSpec, planCrop),
		writer(e, rotateSpec, planRotate),
		writer(e, convertSpec, planConvert),
		writer(e, optimizeSpec, planOptimize),
	}
}
