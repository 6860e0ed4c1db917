package syntax

import "slices"

// Use is what some code does with a value: it passes it to a call, or assigns it.
type Use struct {
	// Name is that of the function or constructor that is called, or of what is assigned to.
	Name Token
	// Label is the name of the argument or property, or NoToken.
	Label        Token
	IsAssignment bool
	// Span goes from the start of the statement or argument that has the call to the end of that call.
	Span
}

var assignments = []string{"=", "??=", "||=", "+="}

// CallAt is the call of the function or constructor that a name ends, if it is one and no declaration.
func (f *File) CallAt(name Token) (_ Use, found bool) {
	arguments := f.afterTypes(name + 1)
	for f.Is(arguments, "!", "?.") {
		arguments++
	}
	if !f.IsName(name) || !f.Is(arguments, "(") {
		return Use{}, false
	}
	// The last initializer of a constructor stands before a body too, but has an operator before it.
	if _, isFunction := f.FunctionAt(arguments); isFunction && !f.Is(name-1, "=", ".") {
		return Use{}, false
	}
	return Use{Name: name, Label: NoToken, Span: Span{f.expressionStart(name), f.closer(arguments)}}, true
}

// AssignmentAt is the assignment to a name or, if it has an index, to an entry of that.
func (f *File) AssignmentAt(name Token) (_ Use, isToEntry, found bool) {
	sign := name + 1
	for f.Is(sign, "[", "!") {
		isToEntry = isToEntry || f.Is(sign, "[")
		sign = f.after(sign)
	}
	if !f.isKind(name, word) || !f.Is(sign, assignments...) {
		return Use{}, false, false
	}
	return Use{Name: name, Label: NoToken, IsAssignment: true, Span: Span{f.expressionStart(name), f.expressionEnd(sign + 1)}}, isToEntry, true
}

// Clears reports whether an assignment gives nothing, or an empty collection.
func (f *File) Clears(assignment Use) bool {
	last := assignment.Last
	isEmpty := f.Is(last, "]", "}") && f.opener(last) == last-1
	isEmptyMade := f.Is(last, ")") && f.Is(last-1, "(") && f.Is(last-2, "Map", "Set", "Array", "WeakMap", "WeakSet")
	return f.Is(last, "null", "undefined") || isEmpty || isEmptyMade
}

// ValueAt is the expression that consists of a name and what qualifies it, if that is used as a
// value: neither called, nor assigned to, nor a label, nor asked for a member. A function that bind or toJS has wrapped counts as that function.
func (f *File) ValueAt(name Token) (_ Span, found bool) {
	value := Span{name, name}
	for f.IsQualified(value.First) && f.isKind(value.First-2, word) {
		value.First -= 2
	}
	if f.Language == JavaScript && f.Is(name+1, ".") && f.Is(name+2, "bind") && f.Is(name+3, "(") {
		value.Last = f.closer(name + 3)
	}
	if f.Language == Dart && f.Is(name+1, ".") && f.Is(name+2, "toJS") {
		value.Last = name + 2
	}
	if f.Is(value.Last+1, "!") {
		value.Last++
	}
	isLabel := f.Is(name+1, ":") && f.Is(name-1, "(", ",", "{")
	endsThere := f.Is(value.Last+1, ",", ";", ")", "]", "}", ":", "??", "||", "as", "") || f.endsLine(value.Last)
	return value, endsThere && !isLabel
}

// UseOf is the nearest call that has an expression among its arguments, or assignment that has it on
// its right. The expression can lie in a literal of a collection or an object.
func (f *File) UseOf(value Span) (_ Use, found bool) {
	label := NoToken
	for at := value.First; ; at = f.parent(at) {
		start, around := f.expressionStart(at), f.parent(at)
		if f.Is(start-1, "=>") || f.Is(start, "return") {
			return Use{}, false
		}
		if assignment, found := f.assignmentIn(Span{start, at - 1}); found {
			return assignment, true
		}
		if label == NoToken && f.Is(start+1, ":") {
			label = start
		}
		callee := f.beforeTypes(around - 1)
		for f.Is(callee, "!", "?.") {
			callee--
		}
		if call, isCall := f.CallAt(callee); isCall && f.Is(around, "(") {
			call.Label = label
			return call, true
		}
		if around == NoToken || f.isBlock(around) {
			return Use{}, false
		}
	}
}

// assignmentIn is the last assignment whose sign lies in a span, outside of brackets.
func (f *File) assignmentIn(in Span) (_ Use, found bool) {
	for sign := in.Last; sign > in.First; sign = f.opener(sign) - 1 {
		if !f.Is(sign, assignments...) {
			continue
		}
		name := sign - 1
		for f.Is(name, "]", "!") {
			name = f.opener(name) - 1
		}
		assignment, _, found := f.AssignmentAt(name)
		return assignment, found
	}
	return Use{}, false
}

// isBlock tells braces around statements from those of a literal, which follow an operator.
func (f *File) isBlock(bracket Token) bool {
	return f.Is(bracket, "{") && !f.Is(bracket-1, "(", "[", ",", ":", "=", ">", "?", "??", "const", "return")
}

// Around is the call that has a use among its arguments.
func (f *File) Around(use Use) (_ Use, found bool) { return f.UseOf(Span{use.Name, use.Last}) }

// Callee lists the names by which a call goes: that of the method, and before it that of what may be a class.
func (f *File) Callee(use Use) []string {
	if f.Is(use.Name-1, ".") && f.IsName(f.beforeTypes(use.Name-2)) {
		return []string{f.Text(f.beforeTypes(use.Name - 2)), f.Text(use.Name)}
	}
	return []string{f.Text(use.Name)}
}

// Receiver is what stands before the name of a use, without blanks.
func (f *File) Receiver(use Use) (text string) {
	for t := use.First; t < use.Name; t++ {
		text += f.Text(t)
	}
	return text
}

// Mentions lists the names in a use, apart from labels and those within its functions.
func (f *File) Mentions(use Use) (names []string) {
	functions := f.FunctionsIn(Span{use.Name + 1, use.Last})
	for t := range use.Tokens() {
		isInFunction := slices.ContainsFunc(functions, func(function Function) bool { return function.Has(t) })
		if f.IsName(t) && !isInFunction && !f.Is(t+1, ":") {
			names = append(names, f.Text(t))
		}
	}
	return names
}

// ConstructionAt is the call of a constructor, named or not, of the class that a name stands for.
// A tear-off of one counts too, since whoever gets it makes the objects.
func (f *File) ConstructionAt(class Token) (_ Use, found bool) {
	dot := f.afterTypes(class + 1)
	if f.Language == JavaScript || !f.Is(dot, ".") {
		return f.CallAt(class)
	}
	if f.Is(dot+1, "new") {
		return Use{Name: class, Label: NoToken, Span: Span{f.expressionStart(class), dot + 1}}, true
	}
	return f.CallAt(dot + 1)
}

// Follow is the last of some fields that are read off a name one after the other, or NoToken.
func (f *File) Follow(name Token, fields []string) Token {
	for _, field := range fields {
		if name += 2; !f.IsQualified(name) || f.Text(name) != field {
			return NoToken
		}
	}
	return name
}

// MethodsCalledOn lists the names that follow a name, or an entry of it: after a dot, or in a cascade.
func (f *File) MethodsCalledOn(name Token) (methods []Token) {
	t := name + 1
	for f.Is(t, "[", "!") {
		t = f.after(t)
	}
	if name == NoToken || !f.IsQualified(t+1) {
		return nil
	}
	methods = append(methods, t+1)
	for last := f.expressionEnd(t); f.Is(t, "..", "?..") && t < last; {
		for t = f.after(t); t < last && !f.Is(t, ".."); {
			t = f.after(t)
		}
		methods = append(methods, t+1)
	}
	return methods
}

// IsDeclared reports whether a name is that of a variable or a parameter in its declaration. It
// misses the parameters that have no type.
func (f *File) IsDeclared(name Token) bool {
	before := name - 1
	if f.Is(before, "?") && f.tokens[before].start == f.tokens[max(0, before-1)].end {
		before--
	}
	isAfterType := f.Language == Dart && f.IsName(f.beforeTypes(before))
	return (isAfterType || f.Is(before, "var", "final", "const", "let")) && (f.Is(name+1, "=", ";", ",", ")", "}", "in", "of") || f.endsLine(name))
}

// BlockAround is what the nearest braces around a token enclose, or the whole file.
func (f *File) BlockAround(t Token) Span {
	for t = f.parent(t); t != NoToken; t = f.parent(t) {
		if f.Is(t, "{") {
			return f.Inside(t)
		}
	}
	return f.All()
}

// AwaitsIn lists where some code waits, apart from the functions within it. Each use has the keyword for its Name.
func (f *File) AwaitsIn(code Span, inner []Function) (all []Use) {
	for _, t := range f.Named(code, "await") {
		if slices.ContainsFunc(inner, func(function Function) bool { return function.Has(t) }) {
			continue
		}
		last := f.expressionEnd(t)
		// A loop over a stream waits for what its head names.
		if f.Is(t+1, "for") {
			last = f.closer(t + 2)
		} else if f.Is(t-1, "for") {
			last = f.closer(t + 1)
		}
		all = append(all, Use{Name: t, Label: NoToken, Span: Span{t, last}})
	}
	return all
}
