package names

import (
	"iter"
	"regexp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// dart2js starts each function on a line of its own, and maps its parameters to the function's name in the
// source. Where it reads or writes a field, it maps the dot.
var (
	functionStart = regexp.MustCompile(`^(\(|function\b)`)
	// property has a second group if the property is called.
	property = regexp.MustCompile(`^\.([\w$]+)(\()?`)
	// lazyStatic matches a line up to the initializer of a static.
	lazyStatic = regexp.MustCompile(`\(\$, ?"([\w$]+)", ?"[\w$]+", ?$`)
)

// partList matches where the main script lists its deferred parts, and partName one of those, without any folder.
var (
	partList = regexp.MustCompile(`deferredPartUris: ?\[[^\]]*`)
	partName = regexp.MustCompile(`[\w.-]+_\d+\.part\.js`)
)

func partsOf(script []byte) []string {
	return partName.FindAllString(string(partList.Find(script)), -1)
}

func readScript(b *hs.WebBuild, mappings iter.Seq[mapping], script []byte, part int) {
	lines := strings.Split(string(script), "\n")
	lastLine := -1
	for at := range mappings {
		isFirst := at.line != lastLine
		lastLine = at.line
		if at.place.Line == 0 {
			continue
		}
		// The code of a constructor is named after its class alone, wherever it was inlined.
		if _, isKnown := b.Classes[at.place.Name]; !isKnown && className.MatchString(at.place.Name) {
			b.Classes[at.place.Name] = at.place
		}
		// The compiler writes nothing but ASCII, so columns are bytes.
		if at.line >= len(lines) || at.column > len(lines[at.line]) || script == nil {
			if isFirst {
				b.Functions[hs.WebLine(part, at.line+1)] = at.place
			}
			continue
		}
		before, after := lines[at.line][:at.column], lines[at.line][at.column:]
		// A plain build also maps the variable that it assigns the body of an async* function to.
		if (isFirst || strings.HasSuffix(before, "_wrapJsFunctionForAsync(")) && functionStart.MatchString(after) {
			b.Functions[hs.WebLine(part, at.line+1)] = at.place
			if static := lazyStatic.FindStringSubmatch(before); static != nil {
				b.Statics[static[1]] = at.place
			}
		}
		if use := property.FindStringSubmatch(after); use != nil && use[2] == "" && !isCaptured(before, at.place) {
			at.place.Name = ""
			addUse(b, before, hs.FieldUse{WebPlace: at.place, Field: use[1]})
		}
	}
}

// isCaptured reports whether a property is a variable of a closure, which can have the name of a field.
func isCaptured(before string, place hs.WebPlace) bool {
	return strings.HasSuffix(before, "this") && strings.HasSuffix(place.Name, "<anonymous function>")
}

// className matches no function's name but that of a constructor without one.
var className = regexp.MustCompile(`^[_$]*[A-Z][\w$]*$`)

// addUse tells a field from a static, which is a property of $, and from a class or a constant, which is one of a capital letter.
func addUse(b *hs.WebBuild, before string, use hs.FieldUse) {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."
	switch owner := before[len(strings.TrimRight(before, nameCharacters)):]; {
	case owner == "$":
		if _, isKnown := b.Statics[use.Field]; !isKnown {
			b.Statics[use.Field] = use.WebPlace
		}
	case len(owner) != 1 || owner[0] < 'A' || owner[0] > 'Z':
		b.Uses = append(b.Uses, use)
	}
}
