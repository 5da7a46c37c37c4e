// Package meter measures network traffic without privileges.
package meter

import "context"

// A Kind says whose traffic a span is charged with, where processes can be told apart.
type Kind int

const (
	// Tool is a tool call. It is charged with the programs that the host runs,
	// and with the host's own connections while no Request is open.
	Tool Kind = iota
	// Request is a model request or a web tool: the host's own connections.
	Request
	// Daemon is a call whose traffic another program makes for it, such as
	// docker pull, ollama pull or a command in a container. It is charged with
	// all that the uplinks carry and no other span accounts for.
	Daemon
)

// A Method says how a reading was measured.
type Method string

// The methods, from the most exact to the least.
const (
	ByProcess  Method = "process"  // the connections of the host and its programs
	Probable   Method = "probable" // the same, but over a tenth from connections whose owner was not seen
	ByCounters Method = "counters" // the uplinks' counters, which include other programs
	Unmeasured Method = "none"     // the system gave no figures
)

// A Reading is what a span was charged with.
type Reading struct {
	Traffic
	Method Method
}

// A Meter divides traffic among spans, and charges no byte twice. It does
// nothing while no span is running. It and its spans are safe for concurrent use.
type Meter struct{}

// New returns a meter for the agent whose process id is host, normally
// [os.Getppid]. This process and its children are never charged to a span.
func New(host int) *Meter { return &Meter{} }

// Close releases the meter and makes every [Span.Follow] return. Spans can
// still be ended, and give what they were charged with until now.
func (m *Meter) Close() {}

// Lookup announces traffic of this process that is counted elsewhere. Call
// done with its exact size, to have it taken off the spans that ran meanwhile.
func (m *Meter) Lookup() (done func(Traffic)) { return func(Traffic) {} }

// A Span is one tool call or model request.
type Span struct{}

// Begin starts a span, which must be ended with [Span.End] or [Span.Follow].
func (m *Meter) Begin(kind Kind) *Span { return &Span{} }

// Pause stops charging the span, as while it waits for an approval.
func (s *Span) Pause() {}

// Resume undoes Pause. Neither has an effect when repeated or after the end.
func (s *Span) Resume() {}

// End ends the span. Ending it again gives the same reading.
func (s *Span) End() Reading { return Reading{Method: Unmeasured} }

// Follow takes the place of End for a call that left a download running in the
// background. It blocks until under 64 KiB have moved in 20 seconds, the span
// has reached one and a half times the forecast (in bytes; 0 if unknown),
// 20 minutes have passed, ctx is done or the meter is closed. The reading
// covers the whole span.
func (s *Span) Follow(ctx context.Context, forecast int64) Reading { return s.End() }
