package rules

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// Template is text with placeholders such as {when}. They are checked when the file is read, so
// filling them in cannot fail.
type Template struct {
	text string
	// terms has the placeholders that are values, such as {.provider.class}.
	terms map[string]*test
}

// Blanks is what the placeholders stand for.
type Blanks struct {
	When, Maker, Holder, Callback, Kept, Class, Method string
	// Object is what values are read off.
	Object hs.ObjectID
}

func (b Blanks) byName() map[string]string {
	return map[string]string{
		"when": b.When, "maker": b.Maker, "holder": b.Holder, "callback": b.Callback, "kept": b.Kept, "class": b.Class, "method": b.Method,
	}
}

// placeholder leaves other braces alone, so that advice can have code in it.
var placeholder = regexp.MustCompile(`\{([\pL]+|\.[^\s{}]*)\}`)

func (r *reader) template(n *yaml.Node) Template {
	t := Template{text: strings.Join(strings.Fields(r.text(n)), " "), terms: map[string]*test{}}
	names := slices.Sorted(maps.Keys(Blanks{}.byName()))
	for _, match := range placeholder.FindAllStringSubmatch(t.text, -1) {
		switch name := match[1]; {
		case strings.HasPrefix(name, "."):
			term, err := parseTerm(name)
			if err != nil {
				r.failf(n.Line, "in %s, %v", match[0], err)
			}
			t.terms[name] = reading(term)
		case !slices.Contains(names, name):
			r.failf(n.Line, "%s is no placeholder, as {%s} are%s", match[0], strings.Join(names, "}, {"), lex.Suggest(name, names))
		}
	}
	return t
}

// IsEmpty reports whether the rule left the key out.
func (t Template) IsEmpty() bool { return t.text == "" }

// NamesCallback reports whether the text has {callback}.
func (t Template) NamesCallback() bool { return strings.Contains(t.text, "{callback}") }

// Fill puts in the placeholders. title names an object, without what redaction leaves out.
func (h *Heap) Fill(t Template, blanks Blanks, title func(hs.ObjectID) string) string {
	return placeholder.ReplaceAllStringFunc(t.text, func(match string) string {
		name := strings.Trim(match, "{}")
		term := t.terms[name]
		if term == nil {
			return blanks.byName()[name]
		}
		// Advice goes into reports, so it has only what the source spells, and none of the program's data.
		switch d := h.read(term, blanks.Object); {
		case d.Kind == values.Reference || d.Kind == values.Name && d.Object != hs.None:
			return title(d.Object)
		case d.Kind == values.Name && term.Term.Reads() == values.Function && !h.g.FieldsVary():
			return d.Text
		}
		return "…"
	})
}

var call = regexp.MustCompile(`([\pL_$][\pL\pN_$]*)\(`)

// Calls names the functions that the text calls.
func (t Template) Calls() (names []string) {
	for _, match := range call.FindAllStringSubmatch(t.text, -1) {
		names = append(names, match[1])
	}
	return names
}
