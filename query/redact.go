package query

import (
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// hiddenNames is the names of fields that no pattern may match and no hint may suggest.
func (ev *evaluator) hiddenNames() (values.DataNames, error) {
	if !ev.Redact {
		return values.DataNames{}, nil
	}
	return values.DataNamesOf(ev.ctx, ev.Graph)
}

// withoutHidden takes those out of some names.
func (ev *evaluator) withoutHidden(names []string) ([]string, error) {
	hidden, err := ev.hiddenNames()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(names, hidden.Has), nil
}

// checkRedaction refuses a test of text, whose answers would spell a string letter by letter.
func (ev *evaluator) checkRedaction(conditions []condition) error {
	for _, c := range conditions {
		if ev.Redact && c.length == nil {
			return lex.Errorf(c.offset, "the text of strings is left out here, so only their length can be tested, as in >=1k")
		}
	}
	return nil
}
