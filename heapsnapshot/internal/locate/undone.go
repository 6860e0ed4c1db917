package locate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// Undone is a hold that the cleanup of its ended object takes back already. The advice to do that is then not enough.
type Undone struct {
	// Cleanup is like "dispose()".
	Cleanup string
	// Removal is the call in it, and Additions those that hand the callback to the same holder.
	Removal   sites.Location
	Additions []sites.Location
}

// OfUndoing finds the call in an ended object's cleanup that takes its callback from the holder that still has it.
func (l *Locator) OfUndoing(tr *leaktrace.Trace) (undone Undone, found bool) {
	s := l.newSearch(tr)
	code := s.codeOf(tr.Closure)
	class, isKnown := s.program.library(code.Library).fittingClass(code.Declarer())
	if tr.Ended == nil || !isKnown || !code.IsMethod || !s.isOwn(tr.Closure) || !s.isCallbackHeldDirectly() {
		return undone, false
	}
	additions := best(filter(s.callbackSites(), func(c site) bool { return s.registers(c) && !s.namesRival(c) }), s.evidence)
	undoesAll := func(removal site) bool {
		return slices.Contains(removal.file.Mentions(removal.Use), code.Member) && !slices.ContainsFunc(additions, func(c site) bool { return !removal.undoes(c) })
	}
	undone.Cleanup = s.tracer.Knowledge().CleanupOf(tr.Object).Call
	for _, cleanup := range named(class.members(), strings.TrimSuffix(undone.Cleanup, "()")) {
		if removals := filter(cleanup.file.calls(cleanup.Code), undoesAll); len(removals) > 0 && len(additions) > 0 {
			undone.Removal = removals[0].location()
			for _, c := range additions {
				undone.Additions = append(undone.Additions, c.location())
			}
			return undone, true
		}
	}
	return undone, false
}

// undoes reports whether a call is the opposite of another, on a receiver that is spelled the same.
func (c site) undoes(other site) bool {
	return slices.Contains(opposites([]string{c.name()}), other.name()) && c.bareReceiver() == other.bareReceiver()
}

// condition is what a receiver begins with in a statement such as: if (isOn) cart.removeListener(f).
var condition = regexp.MustCompile(`^(else)?if\(.*\)([\pL_$])`)

func (c site) bareReceiver() string { return condition.ReplaceAllString(c.file.Receiver(c.Use), "$2") }

func (c site) location() sites.Location { return sites.At(c.file.path, c.file.Line(c.Name)) }
