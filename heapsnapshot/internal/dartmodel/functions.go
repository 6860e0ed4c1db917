package dartmodel

// SpellFunction says how a call of a function reads, and what the title of its closures is, so that all
// compilers' heaps read alike. member is like "Page.save()": the method itself, or the one around a local
// function, whose name is inner if it has one. Stored signatures digest both spellings, so they must not change.
func SpellFunction(member, inner string, isMethod bool) (call, title string) {
	switch {
	case isMethod:
		return member, "tear-off " + member
	case inner == "":
		return "a closure in " + member, "closure in " + member
	}
	call = inner + "() in " + member
	return call, "closure " + call
}
