package engine

// This file reads the findings of an earlier run, and holds those of this one against them.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	baselineOption = pathOption(optionSpec{
		long: "baseline", placeholder: "PATH",
		help: "The JSON of an earlier suspects, leaks or hunt, or a hunt's folder: tell what is new, remains, is fixed or is unverified",
	})
	failNewOption = switchOption(optionSpec{long: "fail-new", help: "Like --fail, but only on a finding that the baseline does not have"})
)

func failsOnFindings(c *call) bool { return failOption.of(c) || failNewOption.of(c) }

func (c *call) failsOn(f result.Finding) bool {
	return f.Fails && (failOption.of(c) || failNewOption.of(c) && f.Status == findings.StatusNew)
}

// compareWithBaseline tells what has become of the baseline's findings, and is nil without one.
// Either way it adds the witnesses that make these results fit to be a baseline.
func (c *call) compareWithBaseline(found *findings.Results, readers []paths.Reader, options findingOptions) (comparison *findings.Comparison, err error) {
	if options.baseline != nil {
		if comparison, err = found.Compare(c.ctx, *options.baseline, readers, options.Options); err != nil {
			return nil, err
		}
	}
	return comparison, found.AddWitnesses(c.ctx, readers)
}

// readBaseline reads that of --baseline, or else takes the request's. It is nil if there is neither.
func (c *call) readBaseline() (*findings.Baseline, error) {
	switch {
	case baselineOption.given(c):
	case c.request.Baseline == nil && failNewOption.of(c):
		return nil, failNewOption.errorf(c, "--fail-new needs --baseline, to tell what is new")
	default:
		return c.request.Baseline, nil
	}
	path := c.input(baselineOption.word(c))
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		folder := path
		path = filepath.Join(folder, watch.FindingsFile)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s has no %s, so it is not the folder of a hunt that came to a result", folder, watch.FindingsFile)
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	baseline, err := decodeBaseline(decodeText(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if c.redacts() {
		c.hideTextOf(baseline.Open)
	}
	return baseline, nil
}

// hideTextOf is for findings from a file, which may have been written with the heap's text in them.
func (c *call) hideTextOf(open []findings.Earlier) {
	for i := range open {
		open[i].Message = ""
		open[i].Holder = ""
		open[i].Culprit = ""
		open[i].Subject = ""
		if witness := open[i].Witness; witness != nil && c.mayShowClass(witness.Class) {
			open[i].Subject = witness.Class
		}
	}
}

// mayShowClass reports whether the current snapshot would show a name. JavaScript can name a class after its data.
func (c *call) mayShowClass(name string) bool {
	if c.current == nil {
		return false
	}
	g := c.current.graph.Redacted()
	return g.Capabilities().JavaScript == nil || slices.ContainsFunc(g.Classes(), func(class hs.Class) bool { return class.Name == name })
}

// storedFindings is what a baseline takes from a line of JSON.
type storedFindings struct {
	Command string `json:"command"`
	Version int    `json:"version"`
	// Rounds is a hunt's, without the warm-up.
	Rounds     int                `json:"rounds"`
	Findings   []findings.Earlier `json:"findings"`
	Unverified []findings.Earlier `json:"unverified"`
	Accepted   []findings.Earlier `json:"accepted"`
}

const howToBaseline = "write one with: heapsh --format json SNAPSHOT -c suspects > baseline.json"

// decodeBaseline takes the last result of its command, from among those of any others. So
// the whole output of a script can be a baseline, and so can one that a formatter has indented.
func decodeBaseline(r io.Reader) (*findings.Baseline, error) {
	var last json.RawMessage
	for decoder := json.NewDecoder(r); ; {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			break
		} else if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errors.New("the JSON is cut short, so findings may be missing from it")
		} else if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
			return nil, words.QuotingFile(fmt.Errorf("this is no JSON (%w); %s", err, howToBaseline), "this is no JSON; "+howToBaseline)
		} else if err != nil {
			return nil, err
		}
		var head struct {
			Command string `json:"command"`
			Event   string `json:"event"`
		}
		if json.Unmarshal(value, &head) == nil && head.Event == "" && slices.Contains([]string{"suspects", "leaks", "hunt"}, head.Command) {
			last = value
		}
	}
	if last == nil {
		return nil, errors.New("this has no result of suspects, leaks or hunt; " + howToBaseline)
	}
	return parseBaseline(last)
}

func parseBaseline(line []byte) (*findings.Baseline, error) {
	var stored storedFindings
	err := json.Unmarshal(line, &stored)
	switch {
	case stored.Version > result.FindingsVersion:
		return nil, fmt.Errorf("this baseline has version %d, and this heapsh reads up to version %d; update heapsh", stored.Version, result.FindingsVersion)
	case err != nil:
		return nil, words.QuotingFile(fmt.Errorf("the result is damaged: %w", err), "the result is damaged")
	case stored.Findings == nil:
		return nil, errors.New("the command that wrote this ended in an error, and so has no findings")
	case stored.Version < 1:
		return nil, errors.New("this has no version, as from a heapsh before baselines; " + howToBaseline)
	}
	isOfSeries := stored.Command == "leaks" || stored.Rounds > 0
	baseline := &findings.Baseline{Open: slices.Concat(stored.Findings, stored.Unverified), Accepted: stored.Accepted, IsOfSeries: isOfSeries}
	for _, earlier := range slices.Concat(baseline.Open, baseline.Accepted) {
		if !findings.IsSignature(earlier.Signature) {
			return nil, errors.New("the result is damaged: a finding has no signature")
		}
	}
	return baseline, nil
}
