package syntax

// Function is a function that is written within other code: a literal, a local function, or in JavaScript any.
type Function struct {
	Span
	// Name is NoToken for a literal.
	Name Token
	// Parameters is the bracket that opens them or, without one, the only parameter.
	Parameters Token
}

// FunctionAt is the function whose parameters start at a token, or right after an async there.
func (f *File) FunctionAt(parameters Token) (_ Function, found bool) {
	if f.Is(parameters, "async") && !f.Is(parameters+1, "=>") {
		parameters++
	}
	body := f.after(parameters)
	for f.Language == Dart && f.Is(body, "async", "sync", "*") {
		body++
	}
	function := Function{Span: Span{First: parameters}, Name: NoToken, Parameters: parameters}
	hasBrackets := f.Is(parameters, "(")
	switch {
	case f.Is(body, "=>") && (hasBrackets || f.Language == JavaScript && f.isKind(parameters, word)):
		function.Last = f.expressionEnd(body + 1)
	case f.Is(body, "{") && hasBrackets:
		function.Last = f.closer(body)
	default:
		return Function{}, false
	}
	before := f.beforeTypes(parameters - 1)
	if f.Is(before, "if", "for", "while", "switch", "catch") || f.isPattern(parameters) {
		return Function{}, false
	}
	if f.IsName(before) && (f.Language == Dart || f.Is(body, "{")) {
		function.Name = before
		function.First = before
	}
	for f.Language == JavaScript && f.Is(function.First-1, "function", "async", "*") {
		function.First--
	}
	return function, true
}

// isPattern reports whether a token lies before the arrow in a case of one of Dart's switch expressions.
func (f *File) isPattern(t Token) bool {
	cases := f.parent(t)
	isInSwitch := f.Is(cases, "{") && f.Is(cases-1, ")") && f.Is(f.opener(cases-1)-1, "switch")
	isExpression := isInSwitch && !f.Is(f.opener(cases-1)-2, ";", "{", "}", ":", ")", "else")
	return f.Language == Dart && isExpression && !f.Is(f.expressionStart(t)-1, "=>")
}

// FunctionsIn lists the outermost functions that start in a span.
func (f *File) FunctionsIn(in Span) (functions []Function) {
	for t := in.First; t <= in.Last; t++ {
		if function, found := f.FunctionAt(t); found {
			functions = append(functions, function)
			t = max(t, function.Last)
		}
	}
	return functions
}

// Body is what follows the parameters of a function.
func (f *File) Body(function Function) Span { return Span{f.after(function.Parameters), function.Last} }

// ParametersOf is the parameters of a function, with their types and brackets.
func (f *File) ParametersOf(function Function) Span {
	return Span{function.Parameters, f.closer(function.Parameters)}
}

// Anchor is the token by whose line a function goes.
func (function Function) Anchor() Token {
	if function.Name != NoToken {
		return function.Name
	}
	return function.Parameters
}

// FunctionsWithin lists the outermost functions in the bodies of some others.
func (f *File) FunctionsWithin(outer []Function) (inner []Function) {
	for _, function := range outer {
		inner = append(inner, f.FunctionsIn(f.Body(function))...)
	}
	return inner
}

// IsExpression reports whether a function with a name is a value all the same, as it can be in JavaScript.
func (f *File) IsExpression(function Function) bool {
	return f.Language == JavaScript && (f.Is(function.First-1, "(", ",", ":", "=") || f.Is(f.parent(function.First), "{") && !f.isBlock(f.parent(function.First)))
}
