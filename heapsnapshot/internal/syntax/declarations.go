package syntax

import (
	"slices"
	"strings"
)

// Declaration is a class or the like, or what is declared right in one or at the top of a Dart file.
type Declaration struct {
	Span
	// Name is its last part, for a named constructor.
	Name Token
	// FirstName is that of the first of some variables that are declared together. Their type stands before it.
	FirstName Token
	Kind      Kind
	// Code is what can have functions of its own: a variable's initializer, or all after the
	// parameters. For a class, it is the members.
	Code Span
}

// Kind is what a declaration declares.
type Kind uint8

// The kinds. A Class can also be a mixin, an enum or an extension, and a Method a getter or a function.
const (
	Class Kind = iota
	Method
	Variable
)

// Declarations lists those at the top of a Dart file, or all classes of a JavaScript file.
func (f *File) Declarations() []Declaration {
	if f.Language == Dart {
		return f.dartDeclarations(f.All())
	}
	var classes []Declaration
	for _, keyword := range f.Named(f.All(), "class") {
		if class, found := f.classAt(keyword); found {
			classes = append(classes, class)
		}
	}
	return classes
}

// Members lists the declarations of a class.
func (f *File) Members(class Declaration) []Declaration {
	if f.Language == Dart {
		return f.dartDeclarations(class.Code)
	}
	var members []Declaration
	for t := class.Code.First; t <= class.Code.Last; t = f.after(t) {
		if method, found := f.FunctionAt(t + 1); found && method.Name == t {
			members = append(members, Declaration{Span: method.Span, Name: t, Kind: Method, Code: f.Body(method)})
			t = method.Last
		} else if f.IsName(t) && (f.Is(t+1, "=", ";") || f.endsLine(t)) {
			last := f.expressionEnd(t)
			members = append(members, Declaration{Span: Span{t, last}, Name: t, Kind: Variable, Code: Span{t + 2, last}})
			t = last
		}
	}
	return members
}

// classAt reads the class that a keyword starts. One without a name goes by that keyword.
func (f *File) classAt(keyword Token) (_ Declaration, found bool) {
	if f.IsQualified(keyword) || !f.isKind(keyword+1, word) && !f.Is(keyword+1, "{", "<") {
		return Declaration{}, false
	}
	name := keyword + 1
	for f.Language == Dart && f.Is(name, "class", "type", "const") && f.isKind(name+1, word) {
		name++
	}
	if !f.isKind(name, word) || f.Is(name, "extends", "on") {
		name = keyword
	}
	for t := keyword; f.All().Has(t) && !f.Is(t, ";"); t = f.after(t) {
		if f.Is(t, "{") {
			return Declaration{Span: Span{keyword, f.closer(t)}, Name: name, Kind: Class, Code: f.Inside(t)}, true
		}
	}
	return Declaration{}, false
}

func (f *File) dartDeclarations(in Span) (all []Declaration) {
	for first := f.afterAnnotations(in.First); first <= in.Last; {
		last := f.dartDeclarationEnd(Span{first, in.Last})
		switch declaration, found := f.dartDeclaration(Span{first, last}); {
		case found && declaration.Kind == Variable:
			all = append(all, f.eachVariable(declaration)...)
		case found:
			all = append(all, declaration)
		}
		first = f.afterAnnotations(last + 1)
	}
	return all
}

// eachVariable splits a declaration such as "final a = 1, b = 2;". All have the whole of it for their Span.
func (f *File) eachVariable(d Declaration) (variables []Declaration) {
	d.FirstName = d.Name
	for t := d.Name + 1; t <= d.Last; t = f.after(t) {
		if f.Is(t, ",") && f.IsName(t+1) && f.Is(t+2, "=", ",", ";") {
			d.Code.Last = t
			variables = append(variables, d)
			d.Name = t + 1
			d.Code = Span{t + 3, d.Last}
		}
	}
	return append(variables, d)
}

// TypeOf is the class that a variable of Dart is declared with or, without one, that its initializer seems to construct.
// constructor is then the name after the dot, if there is one. Either can be NoToken.
func (f *File) TypeOf(variable Declaration) (class, constructor Token) {
	last := variable.FirstName - 1
	if f.Is(last, "?") {
		last--
	}
	if !f.Is(last, "final", "var", "const", "late") {
		return f.beforeTypes(last), NoToken
	}
	class = variable.Code.First
	if f.Is(class, "const", "new") {
		class++
	}
	call, isCall := f.ConstructionAt(class)
	switch {
	case !isCall || !f.Is(call.Last+1, ";", ",", ".."):
		return NoToken, NoToken
	case call.Name == class:
		return class, NoToken
	}
	return class, call.Name
}

func (f *File) afterAnnotations(t Token) Token {
	for f.Is(t, "@") {
		t += 2
		for f.Is(t, ".") {
			t += 2
		}
		// After a blank, brackets are the record type of what is declared.
		if t = f.afterTypes(t); f.Is(t, "(") && f.tokens[t-1].end == f.tokens[t].start {
			t = f.after(t)
		}
	}
	return t
}

// dartDeclarationEnd is the last token of the first declaration in a span.
func (f *File) dartDeclarationEnd(in Span) Token {
	isInExpression := false
	for t := in.First; t <= in.Last; t = f.after(t) {
		isInExpression = isInExpression || f.Is(t, "=", "=>")
		// Within an expression, braces end it only if they are the body of a constructor.
		isBeforeAnother := f.IsName(f.after(t)) || f.Is(f.after(t), "@", "const", "final", "var", "void")
		if f.Is(t, ";") || f.Is(t, "{") && (!isInExpression || isBeforeAnother) {
			return f.closer(t)
		}
	}
	return in.Last
}

func (f *File) dartDeclaration(whole Span) (_ Declaration, found bool) {
	if f.Is(whole.First, "import", "export", "part", "library", "typedef") && !f.Is(whole.First+1, "(") {
		return Declaration{}, false
	}
	for t := whole.First; t <= whole.Last; t = f.after(t) {
		name := f.beforeTypes(t - 1)
		isNamed := name >= whole.First && f.IsName(name) && !f.Is(name, "Function", "static", "late")
		switch {
		case f.Is(t, "class", "mixin", "enum", "extension") && f.parent(t) == NoToken && f.isKind(f.afterTypes(t+1), word):
			return f.classAt(t)
		case f.Is(t, "operator") && !f.Is(t+1, "=", ";"):
			return Declaration{Span: whole, Name: t, Kind: Method, Code: Span{f.closer(f.next(t, "(")) + 1, whole.Last}}, true
		case f.Is(t, "get") && f.isKind(t+1, word):
			return Declaration{Span: whole, Name: t + 1, Kind: Method, Code: Span{t + 2, whole.Last}}, true
		case f.Is(t, "(") && isNamed:
			return Declaration{Span: whole, Name: name, Kind: Method, Code: Span{f.after(t), whole.Last}}, true
		case f.Is(t, "=", ";", ",") && isNamed:
			return Declaration{Span: whole, Name: name, Kind: Variable, Code: Span{t + 1, whole.Last}}, true
		}
	}
	return Declaration{}, false
}

// next is the first token after t that has a text, or the last of the file.
func (f *File) next(t Token, text string) Token {
	for t < f.All().Last && !f.Is(t, text) {
		t++
	}
	return t
}

// FunctionsOf lists the outermost functions within a declaration.
func (f *File) FunctionsOf(d Declaration) []Function {
	functions := f.FunctionsIn(d.Code)
	// A constructor's last initializer and its body, as in super(x) {…}, only look like one.
	if n := len(functions) - 1; n >= 0 && d.Kind == Method && functions[n].Last == d.Last {
		return slices.Concat(functions[:n], f.FunctionsIn(f.Inside(functions[n].Parameters)), f.FunctionsIn(f.Body(functions[n])))
	}
	return functions
}

// Parts lists the URIs in the part directives of a Dart library.
func (f *File) Parts() (uris []string) {
	for _, t := range f.Named(f.All(), "part") {
		if f.parent(t) == NoToken && f.isKind(t+1, quotation) {
			uris = append(uris, strings.Trim(f.Text(t+1), `'"`))
		}
	}
	return uris
}
