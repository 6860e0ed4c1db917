package dart

import (
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// A snapshot has the slots of each frame, and notes have its variables. Nothing links the
// two: strings and collections have no identity, and the VM may have told the variables a
// moment after the snapshot. So a slot gets a name only if all variables of the call fit
// what the frame holds, and that one fits nothing else.

// place is one reference of an isolate or of a context.
type place struct {
	holder hs.ObjectID
	slot   int
}

// Variable is one of the Capabilities.
func (r *runtime) Variable(index int) sites.Variable { return r.variables[index-1] }

// activation is the frames of one function that follow each other among the program's:
// as a rule one, but also a recursion, or a call and its forwarder.
type activation struct {
	function string
	// places is what the frames hold, innermost first, and then what their contexts do.
	places []place
	// passed is what the callers hold. A parameter lies there.
	passed []hs.ObjectID
	// pools has the constants of optimised code, which keeps those in no slot.
	pools []hs.ObjectID

	variables []NotedVariable
	file      string
	// inlined is the variables of other functions that were compiled into these frames.
	inlined []NotedVariable
}

func (a *activation) isOptimized() bool { return len(a.pools) > 0 }

// maxPairs bounds the work of comparing variables with slots, for one isolate.
const maxPairs = 2_000_000

func (r *runtime) nameLocals(o hs.ObjectID, stack []NotedCall) {
	pairs := 0
	for _, a := range pairCalls(r.activations(o), stack) {
		variables := len(a.variables) + len(a.inlined)
		pairs += variables * (variables + len(a.places) + len(a.passed) + r.countRefs(a.pools))
		// What was called by a frame that has moved on is another call too.
		if pairs > maxPairs || !r.stillFits(a) {
			return
		}
		r.nameSlots(a)
	}
}

func (r *runtime) countRefs(objects []hs.ObjectID) (count int) {
	for _, o := range objects {
		count += len(r.g.Refs(o))
	}
	return count
}

// activations lists those of an isolate, outermost first.
func (r *runtime) activations(o hs.ObjectID) (all []*activation) {
	g := r.g
	frames := r.isolates[o].frames
	for i, f := range frames {
		code := g.Target(o, f.first-1)
		function := r.codeNames(code).call
		if !f.app || function == "" {
			continue
		}
		if len(all) == 0 || all[len(all)-1].function != function {
			all = append(all, &activation{function: function})
		}
		a := all[len(all)-1]
		for slot := f.first; slot < f.end; slot++ {
			a.places = append(a.places, place{o, slot})
		}
		if g.Follow(g.Follow(code, "owner_"), "unoptimized_code_") != code {
			a.pools = append(a.pools, g.Target(code, 0))
		}
		if i+1 < len(frames) {
			for slot := frames[i+1].first; slot < frames[i+1].end; slot++ {
				a.passed = append(a.passed, g.Target(o, slot))
			}
		}
	}
	for _, a := range all {
		r.addContexts(a)
	}
	slices.Reverse(all)
	return all
}

// addContexts adds the places of captured variables.
func (r *runtime) addContexts(a *activation) {
	seen := map[hs.ObjectID]bool{}
	// The loop also visits what it appends, and so reaches the parents.
	for i := 0; i < len(a.places); i++ {
		context := r.at(a.places[i])
		if r.role(context) != roleContext || seen[context] {
			continue
		}
		seen[context] = true
		for slot := range r.g.Refs(context) {
			a.places = append(a.places, place{context, slot})
		}
	}
}

func (r *runtime) at(p place) hs.ObjectID { return r.g.Target(p.holder, p.slot) }

// pairCalls gives the activations their variables, from the outermost on, for as long as the
// two stacks agree. The noted one also has the calls that were inlined.
func pairCalls(all []*activation, stack []NotedCall) (paired []*activation) {
	for _, call := range slices.Backward(stack) {
		if next := len(paired); next < len(all) && all[next].function == call.Function {
			paired = append(paired, all[next])
		}
		if len(paired) == 0 {
			continue
		}
		last := paired[len(paired)-1]
		if last.function == call.Function {
			last.variables = append(last.variables, call.Variables...)
			last.file = call.File
		} else if last.isOptimized() {
			last.inlined = append(last.inlined, call.Variables...)
		}
	}
	return paired
}

// fits reports whether an object could be the value of a variable.
func (r *runtime) fits(v *NotedVariable, o hs.ObjectID) bool {
	if r.g.Class(o).Name != v.Class {
		return false
	}
	switch value := r.g.Value(o); {
	case value.Type == hs.ValueInt:
		return TextDigest(strconv.FormatInt(value.Int, 10)) == v.Digest
	case value.Type == hs.ValueString && TextDigest(value.Text) != v.Digest:
		return false
	case r.g.Identity(o) != 0 && r.g.Identity(o) != v.Hash:
		return false
	}
	length, certainty := r.Length(o)
	return v.Length == nil || certainty != hs.Exact || length == *v.Length
}

// stillFits reports whether each variable has a value that the snapshot's frame has too.
func (r *runtime) stillFits(a *activation) bool {
	for i := range a.variables {
		v := &a.variables[i]
		fits := func(o hs.ObjectID) bool { return r.fits(v, o) }
		isConstant := func(pool hs.ObjectID) bool {
			return slices.ContainsFunc(r.g.Refs(pool), func(ref hs.Ref) bool { return fits(ref.Target()) })
		}
		switch {
		case a.isOptimized() && (v.Class == "_Smi" || v.Class == "_Mint"): // It can be unboxed.
		case slices.ContainsFunc(a.places, func(p place) bool { return fits(r.at(p)) }):
		case slices.ContainsFunc(a.passed, fits), slices.ContainsFunc(a.pools, isConstant):
		default:
			return false
		}
	}
	return true
}

// holding is an object, and the variables that fit nothing else.
type holding struct {
	object    hs.ObjectID
	variables []*NotedVariable
	// slot is the last of the frames' slots that has it, or -1 for one that is captured or passed.
	slot int
}

func (r *runtime) nameSlots(a *activation) {
	holdings := r.holdings(a)
	for _, h := range holdings {
		if slices.ContainsFunc(holdings, func(other *holding) bool { return mayHaveSwapped(a, h, other) }) {
			continue
		}
		variable := sites.Variable{Location: sites.At(a.file, h.variables[0].Line)}
		for _, v := range h.variables {
			// The compiler makes up names such as ":iterator" and "#0".
			if !slices.Contains(variable.Names, v.Name) && v.Name != "" && !strings.ContainsAny(v.Name, ":#") {
				variable.Names = append(variable.Names, v.Name)
			}
		}
		if len(variable.Names) == 0 {
			continue
		}
		r.variables = append(r.variables, variable)
		for _, p := range a.places {
			if r.at(p) == h.object {
				r.variableAt[p] = len(r.variables)
			}
		}
	}
}

// holdings pairs objects with variables, in the order of their declarations.
func (r *runtime) holdings(a *activation) (holdings []*holding) {
	for i := range a.variables {
		v := &a.variables[i]
		o := r.soleFit(a, v)
		fitsToo := func(other NotedVariable) bool { return other.Object != v.Object && r.fits(&other, o) }
		if o == hs.None || r.g.Class(o).Kind == hs.KindScalar || slices.ContainsFunc(a.variables, fitsToo) || slices.ContainsFunc(a.inlined, fitsToo) {
			continue
		}
		if known := slices.IndexFunc(holdings, func(h *holding) bool { return h.object == o }); known >= 0 {
			holdings[known].variables = append(holdings[known].variables, v)
			continue
		}
		holdings = append(holdings, &holding{object: o, variables: []*NotedVariable{v}, slot: r.localSlot(a, o)})
	}
	return holdings
}

// soleFit is the one object of an activation or its callers that fits a variable, or None.
func (r *runtime) soleFit(a *activation, v *NotedVariable) hs.ObjectID {
	candidates := slices.Clone(a.passed)
	for _, p := range a.places {
		candidates = append(candidates, r.at(p))
	}
	candidates = slices.DeleteFunc(candidates, func(o hs.ObjectID) bool { return !r.fits(v, o) })
	if candidates = slices.Compact(candidates); len(candidates) != 1 {
		return hs.None
	}
	return candidates[0]
}

func (r *runtime) localSlot(a *activation, o hs.ObjectID) int {
	slot := -1
	for _, p := range a.places {
		if r.at(p) != o {
			continue
		}
		if r.isolates[p.holder] == nil || slices.Contains(a.passed, o) {
			return -1
		}
		slot = p.slot
	}
	return slot
}

// mayHaveSwapped reports whether two locals could have exchanged their objects since the
// snapshot, as the buffers of a loop do. Unoptimised code keeps locals in the order of their
// declarations, from the last slot down, which shows whether they have.
func mayHaveSwapped(a *activation, x, y *holding) bool {
	first, second := x.variables[0], y.variables[0]
	if x == y || first.Class != second.Class || x.slot < 0 || y.slot < 0 {
		return false
	}
	indexOf := func(v *NotedVariable) int {
		return slices.IndexFunc(a.variables, func(other NotedVariable) bool { return other.Object == v.Object })
	}
	return a.isOptimized() || (indexOf(first) < indexOf(second)) != (x.slot > y.slot)
}

// findRivals marks the variables whose objects could be grouped with those of other
// slots. Groups go by function and by type, and never by a variable's name.
func (r *runtime) findRivals() {
	type group struct {
		function string
		kind     hs.Kind
		class    hs.ClassID
	}
	labels := map[group]map[string]bool{}
	groupsOf := map[int][]group{}
	for o := range r.isolates {
		for _, a := range r.activations(o) {
			for _, p := range a.places {
				key := group{function: a.function, kind: r.g.Class(r.at(p)).Kind}
				if key.kind == hs.KindOther {
					key.class = r.g.ClassID(r.at(p))
				}
				var label string
				if index := r.variableAt[p]; index > 0 {
					label = strings.Join(r.Variable(index).Names, " ")
					groupsOf[index] = append(groupsOf[index], key)
				}
				if labels[key] == nil {
					labels[key] = map[string]bool{}
				}
				labels[key][label] = true
			}
		}
	}
	for index, groups := range groupsOf {
		r.variables[index-1].HasRivals = slices.ContainsFunc(groups, func(key group) bool { return len(labels[key]) > 1 })
	}
}
