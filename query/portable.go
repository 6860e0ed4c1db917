package query

import (
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// IsPortable reports whether an expression describes its objects, so that it means the
// same in another snapshot. One that picks them, by an id or a set's name, does not.
func (e *Expr) IsPortable() bool {
	if e.object != nil || e.set != "" || e.operator != nil && e.operator.picks {
		return false
	}
	return !slices.ContainsFunc(e.comparisons, comparison.testsID) &&
		!slices.ContainsFunc(e.operands, func(operand *Expr) bool { return !operand.IsPortable() })
}

func (c comparison) testsID() bool {
	// At the end of a path, id is the attribute unless the object has such a field.
	steps := c.term.Steps
	endsInID := len(steps) > 0 && steps[len(steps)-1].Name == string(values.ID)
	return endsInID || c.term.Attribute == values.ID || c.literal.constant.Kind == values.Reference
}
