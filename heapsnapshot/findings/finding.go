// Package findings looks through a heap for known kinds of waste. It has the
// detectors that suit any runtime, and a runtime adds its own by being a Source.
package findings

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Finding is one thing that is worth a look.
type Finding struct {
	// Kind is a stable word, such as "giant-object".
	Kind string `json:"kind"`
	// Signature is the same for the same finding in another run of the program.
	Signature string `json:"signature"`
	// Bytes is what is at stake: wasted, or retained. Count is the objects selected.
	Bytes   int64  `json:"bytes"`
	Count   int64  `json:"count"`
	Message string `json:"message"`
	// Holder is the path to the largest of the objects.
	Holder string   `json:"holder"`
	Advice string   `json:"advice"`
	Select Selector `json:"-"`
}

var signatureForm = regexp.MustCompile(`^(garbage|[a-z-]+-[0-9a-f]{8}(-[0-9]+)?)$`)

// IsSignature reports whether text has the form of a Signature.
func IsSignature(text string) bool { return signatureForm.MatchString(text) }

// Selector says which objects a finding is about, in the simplest way that is exact.
type Selector struct {
	// Dead selects all garbage.
	Dead bool
	// IDs, if there are few enough, is the objects by their public ids.
	IDs []uint32
	// Objects is all of them, unless Dead.
	Objects []hs.ObjectID
}

// Skipped is a check that could not run.
type Skipped struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

// Detector finds one kind of waste.
type Detector struct {
	Kind string
	// NeedsValues says that it cannot work without text, numbers and lengths.
	NeedsValues bool
	// Accumulates says that its findings are accumulations, better explained.
	Accumulates bool
	// Find reports through Heap.Report.
	Find func(h *Heap) error
}

// Source is a heapsnapshot.Runtime that has detectors of its own.
type Source interface {
	Detectors() []Detector
}

// The least waste that makes a finding: by default, and at the lowest.
const (
	DefaultMinBytes = 1_000_000
	LowestMinBytes  = 1000
)

func detectors(g *hs.Graph) []Detector {
	all := []Detector{
		{Kind: "bytes-as-json", NeedsValues: true, Find: bytesAsJSON},
		{Kind: "giant-object", Find: giantObjects},
		{Kind: kindAccumulation, Find: accumulations},
		{Kind: "garbage", Find: garbage},
		{Kind: "duplicate-strings", NeedsValues: true, Find: duplicateStrings},
	}
	if source, ok := g.Runtime().(Source); ok {
		all = append(all, source.Detectors()...)
	}
	return all
}

// Suspects runs every detector, and ranks the findings by bytes.
func Suspects(ctx context.Context, r paths.Reader, minBytes int64) ([]Finding, []Skipped, error) {
	return run(ctx, r, minBytes, detectors(r.Graph))
}

// Lookup finds the objects of the finding with a signature, which was found with
// the given threshold. ok is false if there is no such finding.
func Lookup(ctx context.Context, g *hs.Graph, signature string, minBytes int64) (_ Selector, ok bool, err error) {
	found, _, err := run(ctx, paths.Reader{Graph: g}, minBytes, slices.DeleteFunc(detectors(g), func(d Detector) bool {
		return !strings.HasPrefix(signature, d.Kind)
	}))
	for _, finding := range found {
		if finding.Signature == signature {
			return finding.Select, true, nil
		}
	}
	return Selector{}, false, err
}

func run(ctx context.Context, r paths.Reader, minBytes int64, detectors []Detector) ([]Finding, []Skipped, error) {
	h, err := newHeap(ctx, r, max(minBytes, LowestMinBytes))
	if err != nil {
		return nil, nil, err
	}
	defer h.Close()
	var explained []Finding
	for _, detector := range detectors {
		before := len(h.findings)
		if h.kind = detector.Kind; detector.NeedsValues && r.Graph.Info().NoValues {
			h.Skip("the snapshot has no text, numbers or lengths")
		} else if err := cmp.Or(detector.Find(h), ctx.Err()); err != nil {
			return nil, nil, err
		}
		if detector.Accumulates {
			explained = append(explained, h.findings[before:]...)
		}
	}
	h.findings = slices.DeleteFunc(h.findings, func(f Finding) bool {
		return f.Kind == kindAccumulation && slices.ContainsFunc(explained, func(better Finding) bool { return h.repeats(f, better) })
	})
	slices.SortStableFunc(h.findings, func(a, b Finding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return h.findings, h.skipped, nil
}
