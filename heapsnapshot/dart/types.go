package dart

import (
	"regexp"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// typeRange is where a class's own type arguments lie in the list of an object, which starts with those of its superclasses.
type typeRange struct{ first, count int }

// typeUse is a TypeArguments object as used by a class.
type typeUse struct {
	arguments hs.ObjectID
	typeRange
}

// typeParameter is how the VM spells one of a class: X0, X1 and so on, after C2 if its superclasses take two places.
var typeParameter = regexp.MustCompile(`^<(?:C(\d+))?X0[,>]`)

// readTypeParameters finds the range of each of the program's classes. It is empty if the file does not tell.
func (r *runtime) readTypeParameters() []typeRange {
	g := r.g
	ranges := make([]typeRange, len(g.Classes()))
	for o, class := range r.classesByName() {
		declared := g.Value(g.Follow(g.Follow(o, "declaration_type_"), "arguments_")).Text
		if parts := typeParameter.FindStringSubmatch(declared); parts != nil && g.Classes()[class].Origin == hs.OriginApp {
			ranges[class].first, _ = strconv.Atoi(parts[1])
			ranges[class].count = len(r.elements(g.Follow(g.Follow(o, "type_parameters_"), "names_")))
		}
	}
	return ranges
}

// TypeArguments is one of the Capabilities.
func (r *runtime) TypeArguments(o hs.ObjectID) string {
	// An enum's value goes by its name.
	if class := r.g.Class(o); class.Origin != hs.OriginApp || r.layout(o).typeArgs < 0 || r.isEnum(class) {
		return ""
	}
	return r.typeArgumentsIn(o, r.typeParameters()[r.g.ClassID(o)])
}

// typeArguments spells those of a collection or a future, like "<String, int>".
// It is "" if the file does not tell them.
func (r *runtime) typeArguments(o hs.ObjectID) string {
	if r.layout(o).kind == hs.KindMap {
		return r.typeArgumentsIn(o, typeRange{count: 2})
	}
	return r.typeArgumentsIn(o, typeRange{count: 1})
}

func (r *runtime) typeArgumentsIn(o hs.ObjectID, own typeRange) string {
	use := typeUse{arguments: r.g.Target(o, r.layout(o).typeArgs), typeRange: own}
	name := r.g.Value(use.arguments)
	if own.count == 0 || name.Type != hs.ValueName || !strings.HasPrefix(name.Text, "<") {
		return ""
	}
	if own.first == 0 && strings.Count(name.Text, ",") == own.count-1 && !strings.Contains(name.Text, "(") {
		return name.Text
	}
	if known, ok := r.spelledTypes.Load(use); ok {
		return known.(string)
	}
	spelled := spellTypeArguments(name.Text, own)
	r.spelledTypes.Store(use, spelled)
	return spelled
}

// ShareTypeArguments implements heapsnapshot.Titles.
func (r *runtime) ShareTypeArguments(a, b hs.ObjectID) bool {
	slot := r.layout(a).typeArgs
	return slot < 0 || r.g.Target(a, slot) == r.g.Target(b, slot)
}

// spellTypeArguments rewrites the VM's name for some type arguments as the source
// has them. Only those of a range are meant: an object also shares the longer list of the
// code that made it, if that starts the same.
func spellTypeArguments(name string, own typeRange) string {
	p := &typeParser{rest: name}
	p.expect("<")
	types := p.list(">")
	if p.failed || p.rest != "" || len(types)-own.count < own.first {
		return ""
	}
	return "<" + strings.Join(types[own.first:][:own.count], ", ") + ">"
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
