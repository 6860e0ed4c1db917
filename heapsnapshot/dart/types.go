package dart

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// typeUse is a TypeArguments object as used by a class with count type parameters.
type typeUse struct {
	arguments hs.ObjectID
	count     int
}

// typeArguments spells those of a collection or a future, like "<String, int>".
// It is "" if the file does not tell them.
func (r *runtime) typeArguments(o hs.ObjectID) string {
	l := r.layout(o)
	use := typeUse{arguments: r.g.Target(o, l.typeArgs), count: 1}
	if l.kind == hs.KindMap {
		use.count = 2
	}
	name := r.g.Value(use.arguments)
	if name.Type != hs.ValueName || !strings.HasPrefix(name.Text, "<") {
		return ""
	}
	if strings.Count(name.Text, ",") == use.count-1 && !strings.Contains(name.Text, "(") {
		return name.Text
	}
	if known, ok := r.spelledTypes.Load(use); ok {
		return known.(string)
	}
	spelled := spellTypeArguments(name.Text, use.count)
	r.spelledTypes.Store(use, spelled)
	return spelled
}

// ShareTypeArguments implements heapsnapshot.Titles.
func (r *runtime) ShareTypeArguments(a, b hs.ObjectID) bool {
	slot := r.layout(a).typeArgs
	return slot < 0 || r.g.Target(a, slot) == r.g.Target(b, slot)
}

// spellTypeArguments rewrites the VM's name for some type arguments as the source
// has them. Only the first count are meant: an object shares the longer list of the
// code that made it, if that starts the same.
func spellTypeArguments(name string, count int) string {
	p := &typeParser{rest: name}
	p.expect("<")
	types := p.list(">")
	if p.failed || p.rest != "" || len(types) < count {
		return ""
	}
	return "<" + strings.Join(types[:count], ", ") + ">"
}

// maxTypeDepth bounds the parser's recursion.
const maxTypeDepth = 32

// typeParser reads types as the VM prints them, and returns them as Dart source.
type typeParser struct {
	rest   string
	depth  int
	failed bool
}

func (p *typeParser) accept(text string) bool {
	rest, found := strings.CutPrefix(p.rest, text)
	p.rest = rest
	return found
}

func (p *typeParser) expect(text string) {
	if !p.accept(text) {
		p.failed = true
	}
}

func (p *typeParser) name() string {
	end := strings.IndexAny(p.rest, "<>()[]{},? ")
	if end <= 0 {
		p.failed = true
		return ""
	}
	name := p.rest[:end]
	p.rest = p.rest[end:]
	return name
}

// list reads items up to and including the closing bracket.
func (p *typeParser) list(closing string) (items []string) {
	if p.accept(closing) {
		return nil
	}
	for !p.failed {
		items = append(items, p.item())
		if !p.accept(", ") {
			break
		}
	}
	p.expect(closing)
	return items
}

// item reads a type argument, a type parameter, a parameter or a record's field,
// or a group of optional or named ones.
func (p *typeParser) item() string {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxTypeDepth:
		p.failed = true
		return ""
	case p.accept("["):
		return "[" + strings.Join(p.list("]"), ", ") + "]"
	case p.accept("{"):
		return "{" + strings.Join(p.list("}"), ", ") + "}"
	case p.accept("required "):
		return "required " + p.item()
	}
	item := p.typeName()
	if p.accept(" extends ") {
		return item + " extends " + p.item()
	}
	if p.accept(" ") {
		return item + " " + p.name()
	}
	return item
}

func (p *typeParser) typeName() string {
	if strings.HasPrefix(p.rest, "(") || strings.HasPrefix(p.rest, "<") {
		return p.functionOrRecord()
	}
	return p.name() + p.angled() + p.nullability()
}

func (p *typeParser) angled() string {
	if !p.accept("<") {
		return ""
	}
	return "<" + strings.Join(p.list(">"), ", ") + ">"
}

func (p *typeParser) nullability() string {
	if p.accept("?") {
		return "?"
	}
	return ""
}

// functionOrRecord reads "<T>(dynamic, T) => R", "((dynamic) => R)?" or "(A, B)".
func (p *typeParser) functionOrRecord() string {
	typeParameters := p.angled()
	p.expect("(")
	start := p.rest
	items := p.list(")")
	inside := start[:len(start)-len(p.rest)]
	if p.accept(" => ") {
		// The VM counts the closure itself as a first parameter.
		if len(items) == 0 || items[0] != "dynamic" {
			p.failed = true
			return ""
		}
		return p.result() + " Function" + typeParameters + "(" + strings.Join(items[1:], ", ") + ")"
	}
	nullable := p.nullability()
	if len(items) != 1 || strings.HasPrefix(inside, "{") {
		return "(" + strings.Join(items, ", ") + ")" + nullable
	}
	// A nullable function has parentheses, which the source does not need.
	isFunction := strings.HasPrefix(inside, "<") || strings.HasPrefix(inside, "(dynamic") && strings.Contains(inside, " => ")
	if isFunction && nullable != "" {
		return items[0] + nullable
	}
	return "(" + items[0] + ",)" + nullable
}

func (p *typeParser) result() string {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxTypeDepth {
		p.failed = true
		return ""
	}
	return p.typeName()
}
