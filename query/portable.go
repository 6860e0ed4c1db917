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
	return !slices.ContainsFunc(e.comparisons, func(c values.Condition) bool { return c.TestsID() }) &&
		!slices.ContainsFunc(e.operands, func(operand *Expr) bool { return !operand.IsPortable() })
}
