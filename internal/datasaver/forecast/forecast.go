// Package forecast is the contract between the data saver and the ecosystems
// that it can size. Each lives in a subpackage that exports one [Ecosystem].
//
// A forecast has two stages. Recognising a download takes only the command's
// words; sizing it may read files and ask registries, through a [lookup.Session].
// Nobody has approved the command yet, so neither stage may act for it.
package forecast

import (
	"context"

	"satchel/internal/datasaver/command"
	"satchel/internal/datasaver/lookup"
)

// An Ecosystem knows a family of programs that download.
type Ecosystem struct {
	// Recognize returns the downloads that an invocation may make: none if it is
	// another ecosystem's or downloads nothing. It touches no disk or network.
	Recognize func(command.Invocation) []Download
}

// A Download is something that a command fetches, not yet sized.
type Download struct {
	Ecosystem Name
	// Kind is the client or the act: "pip", "uv", "git", "docker", "url".
	Kind string
	// Target says what is fetched, briefly and without secrets: "torch numpy".
	Target string
	// Size works out the bytes. It is nil if they cannot be known. An error
	// makes the size unknown, and its text is given as the reason.
	Size func(context.Context, *lookup.Session) (Size, error)
	// Note says why there is no Size.
	Note string
	// Cheaper is a way to download less, if the words alone show one.
	Cheaper string
}

// A Name is an ecosystem's name in results.
type Name string

// The ecosystems.
const (
	Python      Name = "python"
	Git         Name = "git"
	OCI         Name = "oci"
	HuggingFace Name = "huggingface"
	Ollama      Name = "ollama"
	URL         Name = "url"
	NPM         Name = "npm"
	APT         Name = "apt"
	Cargo       Name = "cargo"
	Go          Name = "go"
	Conda       Name = "conda"
	Brew        Name = "brew"
	Other       Name = "other"
)

// A Size is what a download will transfer.
type Size struct {
	// Files are what will be fetched, less what is already there. Their bytes are
	// the size: none, with certainty Exact, means that nothing is needed.
	Files     []File
	Certainty Certainty
	// Notes are short phrases: what was counted, subtracted or left out, and why.
	Notes []string
	// Cheaper is a way to download less, and overrules the Download's.
	Cheaper string
	// Failed reports that a size without an upper bound leaves out something that
	// could not be looked up, and not just what the client will fetch on the side.
	Failed bool
	// None reports that this is no download after all, as from a loopback address.
	None bool
}

// A File is one package, layer or file.
type File struct {
	Name  string // for people: "torch 2.6.0"
	Bytes int64
	// ID, if set, is the same for files that one cache holds once, so that a
	// command that needs it twice is charged once: a digest, or a client and URL.
	ID string
}

// A Certainty says how a size relates to the truth.
type Certainty string

// The certainties. A lookup that failed gives Unknown or AtLeast, never an exact zero.
const (
	Exact    Certainty = "exact"
	Estimate Certainty = "estimate"
	AtLeast  Certainty = "at_least"
	AtMost   Certainty = "at_most"
	Unknown  Certainty = "unknown"
)

// And returns the certainty of a sum of two sizes.
func (c Certainty) And(other Certainty) Certainty {
	switch {
	case c == other:
		return c
	case c == Unknown || other == Unknown || c == AtLeast || other == AtLeast:
		return AtLeast
	case c == Exact:
		return other
	case other == Exact:
		return c
	default:
		return Estimate
	}
}
