package values

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// redactedText spells a value that Term.Redact hides.
const redactedText = "(redacted)"

// Redacted is d unless that is the program's data, which becomes like a value that the
// file lacks. So no comparison, order or group can tell anything of it either. Null,
// the names of enums and other objects stay.
func (d Datum) Redacted(g *hs.Graph) Datum {
	// In JavaScript, a name can be the description of a symbol.
	isSymbol := d.Kind == Name && g.FieldsVary() && g.Class(d.Object).Origin != hs.OriginApp
	if d.Kind >= Bool && d.Kind <= Prefix || isSymbol {
		return Datum{Kind: NotNull, Object: d.Object, Text: redactedText}
	}
	return d
}

// DataNames is the names of fields that may be the program's data, such as the keys
// of a JavaScript object that serves as a dictionary. The zero value has none.
type DataNames struct {
	// inSource has the names that some object shows to be in the source. It is nil if all are.
	inSource map[string]bool
}

// Has reports whether a name may be data.
func (n DataNames) Has(name string) bool { return n.inSource != nil && !n.inSource[name] }

// DataNamesOf looks at each reference once for a graph.
func DataNamesOf(ctx context.Context, g *hs.Graph) (DataNames, error) { return dataNames.Of(ctx, g) }

var dataNames = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (DataNames, error) {
	if !g.FieldsVary() {
		return DataNames{}, nil
	}
	names := DataNames{inSource: map[string]bool{}}
	isInSource := make([]bool, len(g.Fields()))
	cancel := parallel.NewCancelCheck(ctx)
	for o := hs.Root; int(o) <= g.Len() && !cancel.Requested(); o++ {
		for slot := range g.Refs(o) {
			if id := g.FieldID(o, slot); id.IsListed() && !isInSource[id] && !g.NameMayBeData(o, slot) {
				isInSource[id] = true
				names.inSource[g.Field(id).Name] = true
			}
		}
	}
	return names, cancel.Err()
})
