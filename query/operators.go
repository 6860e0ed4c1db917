package query

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// tail is what follows an operator's operands.
type tail uint8

const (
	tailNone tail = iota
	tailSets
	tailPatterns
	tailConditions
	tailComparisons
	tailCount
	tailSnapshot
	tailSignature
)

var tailUsage = [...]string{"", " E…", " PATTERN…", " CONDITION…", " CONDITION…", " [N]", " SNAPSHOT", " SIGNATURE"}

// Operator is an operator or a built-in set. One table drives parsing, evaluation,
// completion and help.
type Operator struct {
	Name    string
	Aliases []string
	Summary string
	Example string

	// reserved is for the operators of the Dart SDK's tool. A set may hide any other.
	reserved bool
	// picks says that in another snapshot it would choose objects that have nothing to do with these.
	picks     bool
	operands  int
	tail      tail
	needsTail bool
	fold      func(a, b hs.Set) hs.Set
	eval      evalFunc
}

type evalFunc func(ev *evaluator, e *Expr, operands []hs.Set) (hs.Set, error)

// Usage is like "filter E PATTERN…".
func (op *Operator) Usage() string {
	return op.Name + strings.Repeat(" E", op.operands) + tailUsage[op.tail]
}

// Operators lists all operators and built-in sets, in the order of the manual.
func Operators() []Operator { return slices.Clone(operators) }

// LookupOperator finds an operator by name or alias, or returns nil.
func LookupOperator(name string) *Operator {
	for i := range operators {
		if op := &operators[i]; op.Name == name || slices.Contains(op.Aliases, name) {
			return op
		}
	}
	return nil
}

// OperatorNames lists the names and aliases of all operators.
func OperatorNames() (names []string) {
	for _, op := range operators {
		names = append(append(names, op.Name), op.Aliases...)
	}
	return names
}

var operators = []Operator{
	{
		Name: "roots", Summary: "The root object", Example: "follow roots",
		eval: func(ev *evaluator, _ *Expr, _ []hs.Set) (hs.Set, error) { return ev.Graph.NewSet(hs.Root), nil },
	},
	{
		Name: "live", Summary: "What a full collection would keep; the same as closure roots", Example: "stats live",
		eval: func(ev *evaluator, _ *Expr, _ []hs.Set) (hs.Set, error) { return reach.Live(ev.ctx, ev.Graph) },
	},
	{Name: "dead", Summary: "The garbage that the snapshot still holds", Example: "stats dead", eval: dead},
	{Name: "ended", Summary: "Live objects whose life is known to be over, such as a disposed State", Example: "assert count==0 mine ended", eval: ended},
	{Name: "statics", Summary: "What static fields point to directly", Example: "stats app statics", eval: statics},
	{Name: "stack", Summary: "What stack frames point to directly", Example: "stats stack", eval: stack},
	{
		Name: "filter", Summary: "Objects of E whose class matches; :f means that it has such a field", Example: "filter live String Bytes",
		reserved: true, operands: 1, tail: tailPatterns, eval: filter,
	},
	{
		Name: "dfilter", Summary: "Objects of E that meet every condition on their length and text", Example: "dfilter live >=1k traceBinary",
		reserved: true, operands: 1, tail: tailConditions, eval: dfilter,
	},
	{
		Name: "where", Summary: "Objects of E whose values meet every condition", Example: "where (app live) .content.length>=1MB",
		operands: 1, tail: tailComparisons, needsTail: true, eval: where,
	},
	{Name: "app", Summary: "Objects of E whose class is neither the SDK's nor the runtime's", Example: "stats app live", operands: 1, eval: app},
	{Name: "mine", Summary: "Objects of E whose class is your own: not the SDK's, Flutter's or a dependency's", Example: "stats mine live", operands: 1, eval: mine},
	{
		Name: "largest", Summary: "The N objects of E with the most bytes; by default 1", Example: "examine largest live 3",
		picks: true, operands: 1, tail: tailCount, eval: largest,
	},
	{
		Name: "sample", Summary: "N objects of E, the same ones every time; by default 1", Example: "examine sample (filter live String) 3",
		reserved: true, picks: true, operands: 1, tail: tailCount, eval: sample,
	},
	{
		Name: "follow", Summary: "One hop out; field patterns test the reference, class patterns its target", Example: "follow (filter live Download) :content",
		reserved: true, operands: 1, tail: tailPatterns, eval: walk(reach.Follow, (*matcher).outward),
	},
	{
		Name: "users", Summary: "One hop in; patterns test the referrer and its field", Example: "stats users (filter live Bytes)",
		reserved: true, operands: 1, tail: tailPatterns, eval: walk(reach.Users, (*matcher).inward),
	},
	{
		Name: "closure", Summary: "E and all that it keeps alive; patterns restrict every hop", Example: "stats closure (filter live Download)",
		reserved: true, operands: 1, tail: tailPatterns, eval: walk(reach.Closure, (*matcher).outward),
	},
	{
		Name: "uclosure", Summary: "E and all that keeps it alive; patterns restrict every hop", Example: "stats uclosure (filter live Download)",
		reserved: true, operands: 1, tail: tailPatterns, eval: walk(reach.UserClosure, (*matcher).inward),
	},
	{
		Name: "retained", Summary: "Exactly what would be collected if the objects of E were gone, including those", Example: "stats retained (filter live Download)",
		operands: 1, eval: func(ev *evaluator, _ *Expr, in []hs.Set) (hs.Set, error) {
			return reach.Retained(ev.ctx, ev.Graph, in[0])
		},
	},
	{
		Name: "freed", Summary: "Exactly what would be collected if the matching fields or statics were cleared", Example: "stats freed Exporter:pending",
		tail: tailPatterns, needsTail: true, eval: freed,
	},
	{Name: "owners", Summary: "The immediate dominators of E", Example: "stats owners (filter live Bytes)", operands: 1, eval: owners},
	{
		Name: "added", Summary: "Live objects that have no counterpart in that snapshot", Example: "why largest added unfixed-before",
		tail: tailSnapshot, eval: added,
	},
	{
		Name: "kept", Summary: "Live objects that have a counterpart in that snapshot", Example: "stats app kept unfixed-before",
		tail: tailSnapshot, eval: paired(func(p *match.Pairing) hs.Set { return p.Kept }),
	},
	{
		Name: "leak", Summary: "The objects at the holder that a finding of leaks with this signature names", Example: "stats leak leak-417ff829",
		tail: tailSignature, eval: leak,
	},
	{
		Name: "suspect", Summary: "The objects of the finding of suspects that has this signature", Example: "stats suspect garbage",
		picks: true, tail: tailSignature, eval: suspect,
	},
	{
		Name: "and", Summary: "Objects that are in all of the sets", Example: "and (filter live String) stack",
		reserved: true, operands: 1, tail: tailSets, fold: hs.Set.Intersect, eval: folded,
	},
	{
		Name: "or", Summary: "Objects that are in any of the sets", Example: "or statics stack",
		reserved: true, tail: tailSets, fold: hs.Set.Union, eval: folded,
	},
	{
		Name: "minus", Aliases: []string{"sub"}, Summary: "Objects of the first set that are in none of the others", Example: "minus live (closure statics)",
		reserved: true, operands: 1, tail: tailSets, fold: hs.Set.Minus, eval: folded,
	},
}
