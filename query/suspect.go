package query

import (
	"cmp"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// SpellSuspect is an expression that selects the objects of a finding of
// suspects, which was run with the given threshold.
func SpellSuspect(finding findings.Finding, minBytes int64) string {
	if simple := spellSelector(finding.Select); simple != "" {
		return simple
	}
	if finding.Select.Holder != "" {
		return "leak " + finding.Select.Holder
	}
	minBytes = cmp.Or(finding.Select.MinBytes, minBytes)
	if minBytes != findings.DefaultMinBytes {
		return "suspect " + finding.Signature + "/" + strconv.FormatInt(minBytes, 10)
	}
	return "suspect " + finding.Signature
}

// spellSelector is "" if the objects are too many to list.
func spellSelector(selector findings.Selector) string {
	if selector.Dead {
		return "dead"
	}
	ids := make([]string, len(selector.IDs))
	for i, id := range selector.IDs {
		ids[i] = "@" + strconv.FormatUint(uint64(id), 10)
	}
	if len(ids) > 1 {
		return "or " + strings.Join(ids, " ")
	}
	return strings.Join(ids, "")
}

func suspect(ev *evaluator, e *Expr, _ []hs.Set) (_ hs.Set, err error) {
	signature, threshold, hasThreshold := strings.Cut(e.word.Text, "/")
	minBytes := int64(findings.DefaultMinBytes)
	if hasThreshold {
		if minBytes, err = lex.ParseSize(threshold); err != nil {
			return hs.Set{}, lex.Errorf(e.word.Offset, "%v", err)
		}
	}
	selector, found, err := findings.LookUpSuspect(ev.ctx, paths.Reader{Graph: ev.Graph, Packages: ev.Packages}, signature, minBytes)
	switch {
	case err != nil:
		return hs.Set{}, err
	case !found:
		ev.warn("this snapshot has no suspect " + signature)
	case selector.Dead:
		return dead(ev, e, nil)
	}
	return ev.Graph.NewSet(selector.Objects...), nil
}
