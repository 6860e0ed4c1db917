package syntax

var closerOf = map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}

// pairBrackets gives each token its partner and its parent, and reports whether all brackets close.
func (f *File) pairBrackets() bool {
	open := NoToken
	for t := range f.All().Tokens() {
		closesTypes := f.Is(open, "<") && f.Is(t, ">")
		if closesTypes || f.Is(t, ")", "]", "}") {
			if closerOf[f.Text(open)] != f.Text(t) {
				return false
			}
			f.tokens[t].partner = open
			f.tokens[open].partner = t
			open = f.tokens[open].parent
		}
		f.tokens[t].parent = open
		if f.Is(t, "(", "[", "{") || f.Language == Dart && f.opensTypes(t) {
			open = t
		}
	}
	return open == NoToken
}

// opensTypes tells the start of type arguments from a comparison: nothing but types follows up to its end.
func (f *File) opensTypes(start Token) bool {
	const longest = 200
	if !f.Is(start, "<") {
		return false
	}
	angles, others := 0, 0
	for t := start; t < start+longest && others >= 0; t++ {
		switch {
		case f.Is(t, "<"):
			angles++
		case f.Is(t, ">"):
			angles--
		case f.Is(t, "(", "[", "{"):
			others++
		case f.Is(t, ")", "]", "}"):
			others--
		case !f.isKind(t, word) && !f.Is(t, ",", ".", "?"):
			return false
		}
		if angles == 0 {
			return others == 0
		}
	}
	return false
}

// parent is the bracket that opens the innermost pair around a token.
func (f *File) parent(t Token) Token {
	if !f.All().Has(t) {
		return NoToken
	}
	return f.tokens[t].parent
}

// opener is the bracket that t closes, or else t.
func (f *File) opener(t Token) Token {
	if f.All().Has(t) && f.tokens[t].partner != NoToken {
		return min(t, f.tokens[t].partner)
	}
	return t
}

// closer is the bracket that closes t, or else t.
func (f *File) closer(t Token) Token {
	if f.All().Has(t) {
		return max(t, f.tokens[t].partner)
	}
	return t
}

// after is the token that follows t and all that t encloses.
func (f *File) after(t Token) Token { return f.closer(t) + 1 }

// Inside is what a bracket encloses.
func (f *File) Inside(bracket Token) Span { return Span{bracket + 1, f.closer(bracket) - 1} }

// beforeTypes is t or, if that ends some type arguments, the token before those.
func (f *File) beforeTypes(t Token) Token {
	if f.Is(t, ">") && f.opener(t) != t {
		return f.opener(t) - 1
	}
	return t
}

// afterTypes is t or, if that starts some type arguments, the token after those.
func (f *File) afterTypes(t Token) Token {
	if f.Is(t, "<") && f.closer(t) != t {
		return f.after(t)
	}
	return t
}

// endsLine reports whether a JavaScript statement ends after t without a semicolon, as far as the next token shows.
func (f *File) endsLine(t Token) bool {
	endsOperand := f.IsName(t) || f.isKind(t, number) || f.isKind(t, quotation) || f.Is(t, ")", "]", "}", "++", "--")
	return f.Language == JavaScript && endsOperand && f.isKind(t+1, word) && f.Line(t) < f.Line(t+1)
}

// expressionEnd is the last token of the expression that starts at first.
func (f *File) expressionEnd(first Token) Token {
	conditions := 0
	t := first
	for ; f.All().Has(t) && f.opener(t) == t && !f.Is(t, ",", ";"); t = f.after(t) {
		switch {
		case f.Is(t, "?"):
			conditions++
		case f.Is(t, ":") && conditions == 0:
			return t - 1
		case f.Is(t, ":"):
			conditions--
		case f.endsLine(f.closer(t)):
			return f.closer(t)
		}
	}
	return t - 1
}

// expressionStart is the first token of the argument, element or statement that t is a part of.
func (f *File) expressionStart(t Token) Token {
	for t-1 > f.parent(t) && !f.Is(t-1, ",", ";", "=>", "}") && !f.endsLine(t-1) {
		t = f.opener(t - 1)
	}
	return t
}
