package dartweb

// The source map leads from each use of a field in the compiled code to a word in the source. So the uses
// of a declared field vote on what it was compiled to. Some are wrong, as after inlining, and some are of
// another class's field of the same name.

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// vote is a use whose word is the name of some field.
type vote struct {
	hs.FieldUse
	// within is the class whose field is used, as in "items", "this.items" or a State's "widget.items". It is nil for "cart.items".
	within *declaration
}

func (r *reader) collectVotes() map[string][]vote {
	votes := map[string][]vote{}
	for _, use := range r.build.Uses {
		file := r.sourceOf(use.WebPlace)
		if file == nil {
			continue
		}
		word, owner := file.wordAt(use.WebPlace)
		v := vote{FieldUse: use}
		switch around := file.classAround(use.Line); {
		case owner == "this":
			v.within = around
		case around != nil && (owner == "widget" || owner == "oldWidget"):
			v.within = r.sources.find(around.widget, file.library)
		}
		votes[word] = append(votes[word], v)
	}
	return votes
}

func (r *reader) sourceOf(place hs.WebPlace) *sourceFile {
	if r.fileOf(place) == nil {
		return nil
	}
	return r.sources.files[place.File]
}

// claim is the evidence that a field has a name.
type claim struct {
	declaredField
	weight int
}

func (r *reader) nameFieldsBySources() {
	for _, c := range r.all {
		if c.objects == 0 {
			continue
		}
		lineage := c.lineage()
		claims := map[*field][]claim{}
		for _, ancestor := range lineage {
			if ancestor.source == nil {
				continue
			}
			for _, declared := range ancestor.source.fields {
				if f, weight := r.elect(c, lineage, ancestor.source, declared.name); f != nil {
					claims[f] = append(claims[f], claim{declared, weight})
				}
			}
		}
		for _, f := range c.fields {
			if winner, isClear := strongest(claims[f]); isClear {
				c.give(f, winner.name)
				f.isBool, f.holds = winner.isBool, winner.holds
			}
		}
		for _, ancestor := range lineage {
			if ancestor.source != nil && r.program.IsMinified {
				c.nameByOrder(ancestor.source)
			}
		}
	}
}

// nameByOrder checks the votes, and names the fields that have had none. dart2js hands out its short names in the order of
// the declarations, also to those that it drops. So if the named fields of one declaration agree on where that starts, all follow.
// Without any, a class that inherits nothing and has kept all its fields starts with the first name.
func (c *class) nameByOrder(d *declaration) {
	declared := d.fields
	var named []*field
	starts := map[int]int{}
	for i, one := range declared {
		for _, f := range c.fields {
			if rank := slices.Index(shortNames, f.key); f.name == one.name && rank >= 0 {
				named = append(named, f)
				starts[rank-i]++
			}
		}
	}
	isLost := func(short string) bool { return c.fieldByKey(short) == nil }
	if len(named) == 0 && len(d.bases) == 0 && d.class == c && len(declared) <= len(shortNames) && !slices.ContainsFunc(shortNames[:len(declared)], isLost) {
		starts[0] = 1
	}
	for start, count := range starts {
		if start < 0 || !isClearMajority(count, len(named)) {
			continue
		}
		for _, f := range named {
			f.name = ""
		}
		for i, one := range declared {
			if start+i < len(shortNames) {
				c.give(c.fieldByKey(shortNames[start+i]), one.name)
			}
		}
	}
}

// elect is the field of a class that clearly has the most votes, or nil. One from within the class or
// a supertype counts for more. In JavaScript, nothing tells whose field any other is about. So that counts only
// if no other class has one of the name or, for a private one, none in its file.
func (r *reader) elect(c *class, lineage []*class, declarer *declaration, name string) (_ *field, weight int) {
	const ownWeight = 100
	tally := map[string]int{}
	rivals := r.sources.declarers[name]
	isAloneInFile := !slices.ContainsFunc(rivals, func(d *declaration) bool { return d != declarer && d.file == declarer.file })
	for _, v := range r.sources.votes[name] {
		switch {
		case r.isWasm && !slices.Contains(c.structs, v.Struct):
		case v.within != nil && slices.Contains(lineage, v.within.class):
			tally[v.Field] += ownWeight
		case r.isWasm, len(rivals) == 1, isAloneInFile && v.File == declarer.file.index && v.within == nil && strings.HasPrefix(name, "_"):
			tally[v.Field]++
		}
	}
	total := 0
	for _, count := range tally {
		total += count
	}
	for key, count := range tally {
		if f := c.fieldByKey(key); f != nil && !f.isHidden && isClearMajority(count, total) {
			return f, count
		}
	}
	return nil, 0
}

func isClearMajority(count, total int) bool { return count*3 > total*2 }

// strongest decides between the names that have each elected one field.
func strongest(claims []claim) (winner claim, isClear bool) {
	total := 0
	for i, c := range claims {
		// An override declares a name again.
		if !slices.ContainsFunc(claims[:i], func(earlier claim) bool { return earlier.name == c.name }) {
			total += c.weight
		}
		if c.weight > winner.weight {
			winner = c
		}
	}
	return winner, isClearMajority(winner.weight, total)
}
