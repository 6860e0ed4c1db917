package dartweb

import "slices"

// bindNamesakes gives their declarations to the classes that nothing has placed, and whose name is declared more than once.
// Of those declarations only one may be left, or only one may suit the class's type of WebAssembly.
func (r *reader) bindNamesakes() {
	for _, c := range r.all {
		if c.source != nil || c.library != "" || c.role != roleObject {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(r.sources.byName[c.name]), func(d *declaration) bool { return d.class != nil })
		if len(left) > 1 && len(c.structs) > 0 {
			left = r.sources.suiting(left, c.ownStruct())
		}
		if len(left) == 1 {
			r.bind(c, left[0])
		}
	}
}

// suiting picks the declarations whose code finds its own fields in a type or, without any, those that say nothing against it.
func (s *sourceIndex) suiting(candidates []*declaration, structType int) []*declaration {
	var confirmed, silent []*declaration
	for _, d := range candidates {
		switch types := s.typesOfThis(d); {
		case slices.Contains(types, structType):
			confirmed = append(confirmed, d)
		case len(types) == 0:
			silent = append(silent, d)
		}
	}
	if len(confirmed) > 0 {
		return confirmed
	}
	return silent
}

// typesOfThis lists the types in which the code of a class uses the fields that it declares.
func (s *sourceIndex) typesOfThis(d *declaration) (types []int) {
	for _, f := range d.fields {
		for _, v := range s.votes[f.name] {
			if v.within == d {
				types = append(types, v.Struct)
			}
		}
	}
	return types
}
