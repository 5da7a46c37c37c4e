// Package host assembles satchel's abilities for the programs that use them.
// Each kind of host has a subpackage.
package host

import (
	"io"
	"runtime/debug"
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/host/ability"
	"satchel/internal/imaging"
	"satchel/internal/ref"
	"satchel/internal/settings"
	"satchel/internal/tool"
	"satchel/internal/units"
	"satchel/internal/worker"
)

// WorkerCommand is the hidden command that must lead to [ServeWorker].
const WorkerCommand = "worker"

// Settings is every setting that satchel has.
type Settings struct {
	imaging.Limits
	MemoryBudget units.Bytes `arg:"image_memory_budget" default:"2GiB" help:"The memory that one host's image calls share; more calls queue. Read when the host starts."`
	datasaver.Settings
}

// A Toolbox is the tools, ready to be called. Close it when done.
type Toolbox struct {
	Saver   *datasaver.Saver
	workers *worker.Pool
}

// Open returns a toolbox for the named host. It starts no process until a tool needs one.
func Open(name string) *Toolbox {
	loaded, _ := settings.Load[Settings]() // each call reports what is wrong
	return &Toolbox{Saver: NewSaver(name), workers: worker.NewPool(int64(loaded.MemoryBudget), WorkerCommand)}
}

// Close ends the toolbox's workers and releases the ledger.
func (b *Toolbox) Close() {
	b.workers.Close()
	b.Saver.Ledger.Close()
}

// Tools returns the tools of some abilities.
func (b *Toolbox) Tools(abilities ...ability.Ability) []*tool.Tool {
	return assemble(b.workers.Isolate, b.Saver, abilities)
}

// Describe returns the tools of some abilities for their names and arguments
// alone, without reading any setting. Call those of a [Toolbox].
func Describe(abilities ...ability.Ability) []*tool.Tool {
	return assemble(func(t *tool.Tool) *tool.Tool { return t }, nil, abilities)
}

func assemble(isolate func(*tool.Tool) *tool.Tool, saver *datasaver.Saver, abilities ability.Set) (tools []*tool.Tool) {
	if abilities.Has(ability.Images) {
		for _, single := range imaging.Tools(imageLimits) {
			tools = append(tools, imaging.Batch(isolate(single)))
		}
	}
	if abilities.Has(ability.Data) {
		tools = append(tools, saver.Tools()...)
	}
	if abilities.Has(ability.Refs) {
		tools = append(tools, ref.Tools(time.Now)...)
	}
	return tools
}

// ServeWorker is the whole life of a worker process.
func ServeWorker(in io.Reader, out io.Writer) {
	// The heap is a few large buffers without pointers, so collecting it is cheap.
	debug.SetGCPercent(20)
	worker.Serve(in, out, imaging.Tools(imageLimits))
}

func imageLimits() (imaging.Limits, error) {
	return settings.Load[imaging.Limits]()
}
