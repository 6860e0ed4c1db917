package values

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
)

// Reader reads one Term off the objects of one graph. It is safe for concurrent use.
type Reader struct {
	g      *hs.Graph
	source hs.Values
	steps  []boundStep
	// attribute is read where the steps end or, if there are any, where the last one fails.
	attribute Attribute
	redact    bool
	// Only the attributes that need these have them.
	tree     *dominator.Tree
	isolates []isolate
	lengths  memo
}

type isolate struct {
	roots hs.ObjectID
	name  string
}

// sharedIsolate is the isolate of what several of them reach, or the runtime does.
const sharedIsolate = "shared"

// NewReader binds a term to a graph. It builds the dominator tree if the term needs it.
func NewReader(ctx context.Context, g *hs.Graph, term Term) (*Reader, error) {
	r := &Reader{g: g, source: g.Runtime().Values(), attribute: term.Reads(), redact: term.Redact}
	for _, step := range term.Steps {
		r.steps = append(r.steps, r.bind(step))
	}
	if r.attribute != Retained && r.attribute != Isolate {
		return r, nil
	}
	for roots, name := range r.source.Isolates() {
		r.isolates = append(r.isolates, isolate{roots, name})
	}
	var err error
	r.tree, err = dominator.Of(ctx, g)
	return r, err
}

// Read is the term's value for o.
func (r *Reader) Read(o hs.ObjectID) Datum {
	if len(r.steps) == 0 {
		return r.readAttribute(o)
	}
	for i := range r.steps {
		isLast := i == len(r.steps)-1
		target, kind := r.take(&r.steps[i], o)
		switch {
		case kind == Reference:
			o = target
		case kind == Missing && isLast && r.attribute != "":
			return r.readAttribute(o)
		case isLast || kind != NotNull:
			return Datum{Kind: kind}
		case i == len(r.steps)-2 && r.attribute != "" && r.attribute != Length && r.attribute != Function:
			return Datum{Kind: Unknown}
		default:
			return Datum{} // A number has no members.
		}
	}
	return r.Value(o)
}

// Value is o itself as a datum, whatever the term.
func (r *Reader) Value(o hs.ObjectID) Datum {
	d := Datum{Kind: Reference, Object: o}
	switch value := r.source.Literal(o); value.Type {
	case hs.ValueNull:
		d.Kind = Null
		d.Text = value.Text
	case hs.ValueBool:
		d.Kind = Bool
		d.Int = value.Int
	case hs.ValueInt:
		d.Kind = Int
		d.Int = value.Int
	case hs.ValueFloat:
		d = numberDatum(value.Float())
		d.Object = o
	case hs.ValueString:
		d.Kind = String
		d.Text = value.Text
		if value.Truncated {
			d.Kind = Prefix
			d.Int = value.Int
		}
	case hs.ValueName:
		d.Kind = Name
		d.Text = value.Text
		if value.Truncated {
			d = Datum{Kind: NotNull, Object: o}
		}
	default:
		if kind := r.g.Class(o).Kind; o == hs.None || kind == hs.KindScalar || kind == hs.KindString {
			d.Kind = NotNull
		}
	}
	if r.redact {
		return d.Redacted(r.g)
	}
	return d
}

func (r *Reader) readAttribute(o hs.ObjectID) Datum {
	g := r.g
	switch r.attribute {
	case Bytes:
		return Datum{Kind: Int, Int: g.Bytes(o)}
	case Retained:
		return Datum{Kind: Int, Int: r.tree.Retained(o)}
	case ID:
		return Datum{Kind: Int, Int: int64(g.PublicID(o))}
	case Length:
		return r.length(o)
	case Class:
		return Datum{Kind: Name, Text: g.Class(o).Name}
	case Library:
		return Datum{Kind: Name, Text: g.Class(o).Library}
	case Package:
		return Datum{Kind: Name, Text: g.Class(o).Package}
	case Type:
		return Datum{Kind: Name, Text: g.TypeOf(o)}
	case Function:
		return r.function(o)
	case Isolate:
		return r.isolate(o)
	}
	return r.Value(o)
}

func (r *Reader) length(o hs.ObjectID) Datum {
	if kind := r.g.Class(o).Kind; kind == hs.KindString || kind == hs.KindBytes {
		return r.measure(o) // The file states these.
	}
	length, found := r.lengths.load(o)
	if found {
		return length
	}
	length = r.measure(o)
	if length.Int >= worthRemembering {
		r.lengths.store(o, length)
	}
	return length
}

func (r *Reader) measure(o hs.ObjectID) Datum {
	switch length, certainty := r.g.Runtime().Length(o); certainty {
	case hs.Exact:
		return Datum{Kind: Int, Int: length}
	case hs.Estimated:
		return Datum{Kind: Estimate, Int: length}
	case hs.Unknown:
		return Datum{Kind: NotNull}
	default:
		return Datum{}
	}
}

func (r *Reader) function(o hs.ObjectID) Datum {
	name, ok := r.source.Function(o)
	switch {
	case !ok:
		return Datum{}
	case name == "":
		return Datum{Kind: NotNull}
	}
	return Datum{Kind: Name, Text: name}
}

// isolate is missing for garbage, which no roots reach.
func (r *Reader) isolate(o hs.ObjectID) Datum {
	if !r.tree.Dominates(hs.Root, o) {
		return Datum{}
	}
	for _, in := range r.isolates {
		if r.tree.Dominates(in.roots, o) {
			return Datum{Kind: Name, Text: in.name}
		}
	}
	return Datum{Kind: Name, Text: sharedIsolate}
}
