package mcp

// This file lets an agent hold new snapshots against an earlier answer of find_leaks.

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// earlierAnswer has the baselines for the two commands that find_leaks runs. Either may be nil.
type earlierAnswer struct{ Leaks, Suspects *findings.Baseline }

const answerPrefix = "answer-"

// answers has the earlier ones by id. An id digests its answer, so keeping one changes the meaning of no call.
type answers struct {
	mu   sync.Mutex
	byID map[string]earlierAnswer
}

func (a *answers) keep(answer earlierAnswer) (id string) {
	text, _ := json.Marshal(answer) // It has only strings and numbers.
	sum := sha256.Sum256(text)
	id = answerPrefix + hex.EncodeToString(sum[:5])
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byID == nil {
		a.byID = map[string]earlierAnswer{}
	}
	a.byID[id] = answer
	return id
}

func (a *answers) find(id string) (answer earlierAnswer, found bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	answer, found = a.byID[id]
	return answer, found
}

// offerAsBaseline takes the results of a call, of which either may be nil.
func (c *call) offerAsBaseline(leaks, suspects *result.Findings) {
	var answer earlierAnswer
	if leaks != nil {
		answer.Leaks = leaks.Baseline()
	}
	if suspects != nil {
		answer.Suspects = suspects.Baseline()
	}
	// A series tells more of what both have, and a healthy program has what fails nothing.
	if leaks != nil && suspects != nil {
		answer.Suspects.Accepted = slices.Concat(answer.Suspects.Accepted, answer.Leaks.Open)
		answer.Suspects.Open = slices.DeleteFunc(answer.Suspects.Open, func(e findings.Earlier) bool {
			return !e.Fails || slices.ContainsFunc(answer.Leaks.Open, func(leak findings.Earlier) bool { return leak.Signature == e.Signature })
		})
	}
	c.transcript.baseline = c.answers.keep(answer)
	c.transcript.advise(fmt.Sprintf("After a fix, call verify_fix with baseline %q.", c.transcript.baseline))
}

type verifyArguments struct {
	Baseline  string   `json:"baseline"`
	Snapshots []string `json:"snapshots"`
}

var verifySchema = json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["baseline", "snapshots"], "properties": {
	"baseline": {"type": "string", "description": "The baseline that an answer of find_leaks or verify_fix gave, or the path of a hunt's folder or of the JSON of leaks or suspects"},
	"snapshots": {"type": "array", "items": {"type": "string"}, "description": "Names of loaded snapshots of the restarted program, the oldest first"}}}`)

func verifyFix(c *call, arguments verifyArguments) error {
	names := arguments.Snapshots
	if len(names) == 0 || arguments.Baseline == "" {
		return errors.New("give the baseline of an earlier answer, and the snapshots that were taken after the fix")
	}
	c.snapshot = names[len(names)-1]
	earlier, isKept := c.answers.find(arguments.Baseline)
	var fromFile []string
	if !isKept && strings.HasPrefix(arguments.Baseline, answerPrefix) && !strings.ContainsAny(arguments.Baseline, `./\`) {
		return errors.New("this server has given no such baseline, as after its restart; call find_leaks on the earlier snapshots again")
	} else if !isKept {
		fromFile = []string{"--baseline=" + arguments.Baseline}
	}

	var leaks, suspects *result.Findings
	if len(names) > 1 && (earlier.Leaks != nil || !isKept) {
		leaks = c.doFindings(earlier.Leaks, slices.Concat([]string{"leaks"}, names, fromFile))
		if leaks != nil && earlier.Suspects != nil && len(earlier.Suspects.Open) > 0 {
			c.transcript.nestsLater = true
			suspects = c.doFindings(earlier.Suspects, []string{"suspects"})
		}
	} else {
		suspects = c.doFindings(earlier.together(), slices.Concat([]string{"suspects"}, fromFile))
	}
	if leaks == nil && suspects == nil {
		return nil
	}
	c.transcript.advise("Only what is listed as fixed is proven. For an unverified finding, read its reason, and repeat the action that had caused it.")
	c.offerAsBaseline(leaks, suspects)
	c.remarkOnQueries()
	return nil
}

// together is for a single snapshot. It is nil if the answer is empty.
func (a earlierAnswer) together() *findings.Baseline {
	if a.Leaks == nil || a.Suspects == nil {
		return cmp.Or(a.Leaks, a.Suspects)
	}
	return &findings.Baseline{Open: slices.Concat(a.Leaks.Open, a.Suspects.Open), Accepted: a.Leaks.Accepted}
}

// doFindings runs leaks or suspects, with a baseline unless that is nil. It is nil if they fail.
func (c *call) doFindings(baseline *findings.Baseline, words []string) *result.Findings {
	c.baseline = baseline
	found, _ := c.doWords(words...).Result.(*result.Findings)
	return found
}
