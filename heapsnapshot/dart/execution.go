package dart

// The JIT compiles a function when it is first called, and gives each call in it a cache that counts
// its runs. All of that is in the heap, so a snapshot tells which code has run. One of AOT does not.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Execution implements heapsnapshot.Capabilities.Execution.
func (r *runtime) Execution(ctx context.Context, isWanted func(library string) bool) (*hs.Execution, error) {
	g := r.g
	functions, err := g.SelectClasses(ctx, g.Everything(), func(c *hs.Class) bool { return c.Name == "Function" && c.Origin != hs.OriginApp })
	if err != nil {
		return nil, err
	}
	execution := &hs.Execution{Classes: map[string]bool{}, OnlyClasses: r.omitsIntegers}
	for name, library := range r.DeclaredClasses() {
		if isWanted(library) {
			execution.Classes[name] = false
		}
	}
	// The functions of a class mostly lie side by side.
	lastOwner, isOwnerWanted := hs.None, isWanted("")
	for o := range functions.All() {
		// A closure has the owner of the function around it.
		if owner := g.Follow(o, "owner_"); owner != lastOwner {
			lastOwner, isOwnerWanted = owner, isWanted(r.libraryOf(o))
		}
		if !isOwnerWanted {
			continue
		}
		code := r.functionNames(o).code
		if code.Member == "" {
			continue
		}
		function := hs.Function{Name: code.Function(), Class: code.Class, Library: code.Library, IsClosure: !code.IsMethod}
		r.readCounters(o, &function)
		if function.HasRun && isConstructor(r.memberName(o), code.Class) {
			execution.Classes[code.Class] = true
		}
		execution.Functions = append(execution.Functions, function)
	}
	if !slices.ContainsFunc(execution.Functions, func(f hs.Function) bool { return f.HasRun }) {
		return nil, nil
	}
	return execution, nil
}

// isConstructor takes the name of a function, such as "Cart." or "Cart.empty". That of a
// private class has no dot, since it is cut where the key of the library begins.
func isConstructor(function, class string) bool {
	owner, _, _ := strings.Cut(function, ".")
	return owner == class
}

// readCounters goes by the counts, since a debugger also compiles functions that never ran.
func (r *runtime) readCounters(o hs.ObjectID, function *hs.Function) {
	g := r.g
	list := cmp.Or(g.Follow(o, "ic_data_array_or_bytecode_"), g.Follow(o, "ic_data_array_"))
	if r.role(list) != roleArray {
		return
	}
	caches := r.elements(list)
	if len(caches) == 0 {
		return
	}
	// Dart 2 leaves the counts out of its snapshots.
	function.HasRun = r.omitsIntegers || slices.ContainsFunc(r.elements(caches[0].Target()), func(edge hs.Ref) bool {
		runs, _ := r.integer(edge.Target())
		return runs > 0
	})
	before := ""
	for _, cache := range caches {
		if g.Class(cache.Target()).Name != "ICData" {
			continue
		}
		callee := strings.TrimSuffix(r.memberName(g.Follow(cache.Target(), "target_name_")), ".")
		callee, _, _ = strings.Cut(callee, "@") // A private name ends in the key of its library.
		// The call before it tells most calls of one name apart.
		statement := hs.Statement{Key: hs.StatementKey(function.Name+before, callee), Names: []string{callee}, Runs: r.runsOf(cache.Target())}
		function.Statements = append(function.Statements, statement)
		function.HasRun = function.HasRun || statement.Runs > 0
		before = callee
	}
}

// runsOf sums the entries of a call's cache. Each has the classes that it is for, a count, and the function that is called.
func (r *runtime) runsOf(cache hs.ObjectID) (runs int64) {
	entries := r.elements(r.g.Follow(cache, "entries_"))
	for i := 1; i < len(entries); i++ {
		if r.g.Class(entries[i].Target()).Name == "Function" {
			count, _ := r.integer(entries[i-1].Target())
			runs += max(0, count)
		}
	}
	return runs
}
