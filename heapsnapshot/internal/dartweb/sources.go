package dartweb

// This file reads the classes that the program's sources declare.

import (
	"context"
	"regexp"
	goruntime "runtime"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// sourceIndex is those of the build's files that are at hand, and are as they were when it was made.
type sourceIndex struct {
	// files is by their index in the build, and has nil for the others.
	files []*sourceFile
	// byName has the classes of a name, and declarers those with a field of a name.
	byName, declarers map[string][]*declaration
	// statics is by name.
	statics map[string][]static
	// votes is by the word in the source.
	votes map[string][]vote
	// isExtended has the names of the classes that have subtypes.
	isExtended map[string]bool
	// isComplete says that only the SDK's are missing.
	isComplete bool
	// hasPackage says of each package whether all its files are at hand.
	hasPackage map[string]bool
	// changed has the paths of those that were found, but do not fit.
	changed []string
}

type sourceFile struct {
	*syntax.File
	index      int
	library    string
	lines      []string
	classes    []*declaration
	extensions []syntax.Declaration
	statics    []static
}

// declaration is that of a class, a mixin or an enum.
type declaration struct {
	syntax.Declaration
	file *sourceFile
	name string
	// bases is the names of what it extends or mixes in, and interfaces those of what it only implements.
	bases, interfaces []string
	// widget names that of a State.
	widget  string
	fields  []declaredField
	methods []string
	// constructors has the names of the named ones, and "".
	constructors []string
	class        *class
}

type declaredField struct {
	name   string
	line   int
	isBool bool
	holds  typeName
}

// typeName is the class of a variable as a library spells it. If that is only inferred from a call
// such as Cart.empty(), constructor has the second name, which may also be that of a method.
type typeName struct{ class, constructor, library string }

func (f *sourceFile) typeOf(variable syntax.Declaration) typeName {
	class, constructor := f.TypeOf(variable)
	return typeName{f.Text(class), f.Text(constructor), f.library}
}

func (r *reader) readSources(ctx context.Context) {
	index := &sourceIndex{
		files: make([]*sourceFile, len(r.build.Files)), isComplete: true, hasPackage: map[string]bool{}, isExtended: map[string]bool{},
		byName: map[string][]*declaration{}, declarers: map[string][]*declaration{}, statics: map[string][]static{},
	}
	r.sources = index
	r.paths = make([]string, len(r.build.Files))
	places := r.placesByFile()
	var group errgroup.Group
	group.SetLimit(goruntime.GOMAXPROCS(0))
	for i, file := range r.build.Files {
		if !isSDK(file.Library) && r.program.Sources != nil && ctx.Err() == nil {
			group.Go(func() error {
				index.files[i], r.paths[i] = r.openSource(i, places[i])
				return nil
			})
		}
	}
	_ = group.Wait() // A file that cannot be read is not at hand, which is no error.
	r.joinParts()
	for i, file := range index.files {
		library := r.build.Files[i].Library
		hasOthers, isMet := index.hasPackage[packageOf(library)]
		index.hasPackage[packageOf(library)] = file != nil && (hasOthers || !isMet)
		if file == nil {
			// Flutter generates the files at the top of a build, and they have no classes.
			index.isComplete = index.isComplete && (isSDK(library) || !strings.HasPrefix(library, "package:"))
			if r.paths[i] != "" {
				index.changed = append(index.changed, r.paths[i])
				r.paths[i] = ""
			}
			continue
		}
		for _, s := range file.statics {
			index.statics[s.name] = append(index.statics[s.name], s)
		}
		for _, d := range file.classes {
			index.byName[d.name] = append(index.byName[d.name], d)
			for _, name := range slices.Concat(d.bases, d.interfaces) {
				index.isExtended[name] = true
			}
			for _, f := range d.fields {
				index.declarers[f.name] = append(index.declarers[f.name], d)
			}
		}
	}
	index.isComplete = index.isComplete && len(index.byName) > 0
	index.votes = r.collectVotes()
}

func (r *reader) placesByFile() map[int][]hs.WebPlace {
	places := map[int][]hs.WebPlace{}
	for _, use := range r.build.Uses {
		places[use.File] = append(places[use.File], use.WebPlace)
	}
	for _, place := range r.build.Functions {
		places[place.File] = append(places[place.File], place)
	}
	return places
}

// openSource gives a path but no file if none of those that were found fits.
func (r *reader) openSource(index int, places []hs.WebPlace) (_ *sourceFile, path string) {
	described := r.build.Files[index]
	paths := r.program.Sources.Paths(hs.Script{URI: described.Library, Origin: described.Origin})
	for _, path := range paths {
		text, err := r.program.Sources.Read(path)
		parsed, isWellFormed := syntax.Parse(syntax.Dart, text)
		if err != nil || !isWellFormed {
			continue
		}
		file := &sourceFile{File: parsed, index: index, library: described.Library, lines: strings.Split(parsed.Source(), "\n")}
		if file.fits(places) {
			file.readClasses()
			return file, path
		}
	}
	if len(paths) == 0 {
		return nil, ""
	}
	return nil, paths[0]
}

// fits reports whether something starts at nearly each of some places. After an edit that moves them, many fall
// into a word or a blank. The compilers also map a little code of mixins to the wrong file.
func (f *sourceFile) fits(places []hs.WebPlace) bool {
	const mostStrayPercent = 3
	strays := 0
	for _, place := range places {
		before, after := f.splitAt(place)
		if after == "" || after[0] == ' ' || isWordByte(after[0]) && before != "" && isWordByte(before[len(before)-1]) && before[len(before)-1] != '$' {
			strays++
		}
	}
	return strays*100 <= len(places)*mostStrayPercent
}

// splitAt is the two parts of a place's line. Its column counts UTF-16.
func (f *sourceFile) splitAt(place hs.WebPlace) (before, after string) {
	if place.Line < 1 || place.Line > len(f.lines) {
		return "", ""
	}
	line, offset := f.lines[place.Line-1], 0
	for column := 1; column < place.Column && offset < len(line); {
		character, size := utf8.DecodeRuneInString(line[offset:])
		offset += size
		column += utf16.RuneLen(character)
	}
	return line[:offset], line[offset:]
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// wordAt is the name at a place, and what it is a member of. That is "this" if no dot stands before it, and "" if no name does.
func (f *sourceFile) wordAt(place hs.WebPlace) (word, owner string) {
	before, after := f.splitAt(place)
	end := 0
	for end < len(after) && isWordByte(after[end]) {
		end++
	}
	before, isMember := strings.CutSuffix(before, ".")
	if !isMember {
		return after[:end], "this"
	}
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	return after[:end], before[start:]
}

var assignment = regexp.MustCompile(`(?:(\w+)\.)?(\w+)\s*(?:\?\?)?=\s*$`)

// assignedBefore is as wordAt, for the name that the expression at a place is assigned to.
func (f *sourceFile) assignedBefore(place hs.WebPlace) (word, owner string) {
	before, after := f.splitAt(place)
	// The place of such an assignment is that of its operator.
	if strings.HasPrefix(after, "??=") {
		before += "="
	}
	if parts := assignment.FindStringSubmatch(before); parts != nil {
		return parts[2], parts[1]
	}
	return "", ""
}

// classAround is the class whose declaration has a line, or nil.
func (f *sourceFile) classAround(line int) *declaration {
	for _, d := range f.classes {
		if f.Line(d.First) <= line && line <= f.Line(d.Last) {
			return d
		}
	}
	return nil
}

// declarerAt names the class or the extension around a line. It is "" outside those, and for a nil file.
func (f *sourceFile) declarerAt(line int) string {
	if f == nil {
		return ""
	}
	if class := f.classAround(line); class != nil {
		return class.name
	}
	for _, d := range f.extensions {
		if f.Line(d.First) <= line && line <= f.Line(d.Last) {
			return f.Text(d.Name)
		}
	}
	return ""
}

func (f *sourceFile) readClasses() {
	for _, parsed := range f.Declarations() {
		f.noteStatic("", parsed)
		isExtension := f.Is(parsed.First, "extension")
		if isExtension && parsed.Name != parsed.First {
			f.extensions = append(f.extensions, parsed)
		}
		if parsed.Kind != syntax.Class || isExtension {
			continue
		}
		d := &declaration{Declaration: parsed, file: f, name: f.Text(parsed.Name), constructors: []string{""}}
		d.readHead()
		for _, member := range f.Members(parsed) {
			head := syntax.Span{First: member.First, Last: member.Name}
			switch name := f.Text(member.Name); {
			case len(f.Named(head, "static")) > 0:
				f.noteStatic(d.name, member)
			case member.Kind == syntax.Variable:
				isBool := f.Is(member.FirstName-1, "bool") || f.Is(member.FirstName-1, "var", "final") && f.Is(member.Code.First, "true", "false")
				d.fields = append(d.fields, declaredField{name, f.Line(member.Name), isBool, f.typeOf(member)})
			case f.IsQualified(member.Name):
				d.constructors = append(d.constructors, name)
			case name != d.name && !f.Is(member.Name-1, "get", "set"):
				d.methods = append(d.methods, name)
			}
		}
		f.classes = append(f.classes, d)
	}
}

func (f *sourceFile) noteStatic(class string, d syntax.Declaration) {
	if d.Kind == syntax.Variable {
		place := hs.WebPlace{File: f.index, Line: f.Line(d.Name), Column: 1}
		f.statics = append(f.statics, static{class: class, name: f.Text(d.Name), place: place, isDeclaredThere: true, holds: f.typeOf(d)})
	}
}

// readHead finds the supertypes, and passes over their type arguments.
func (d *declaration) readHead() {
	f := d.file
	if f.Is(d.First, "enum") {
		d.bases = []string{"_Enum"}
	}
	list, depth := &d.bases, 0
	for t := d.Name + 1; t < d.Code.First-1; t++ {
		depth += strings.Count(f.Text(t), "<") - strings.Count(f.Text(t), ">")
		switch {
		case f.Is(t-2, "State") && f.Is(t-1, "<"):
			d.widget = f.Text(t)
		case depth > 0 || f.Is(t, "extends", "with"):
		case f.Is(t, "implements", "on"):
			list = &d.interfaces
		case f.IsName(t) && !f.Is(t+1, "."):
			*list = append(*list, f.Text(t))
		}
	}
}

func (d *declaration) place() hs.WebPlace {
	return hs.WebPlace{File: d.file.index, Line: d.file.Line(d.Name), Column: 1}
}

// find is the class that a name most likely means near a library: the only one of that name in the library, in its package or anywhere.
func (s *sourceIndex) find(name, library string) *declaration {
	found, _ := nearest(s.byName[name],
		func(d *declaration) bool { return d.file.library == library },
		func(d *declaration) bool { return packageOf(d.file.library) == packageOf(library) },
		func(*declaration) bool { return true },
	)
	return found
}

// nearest tries one test after the other, until exactly one of some declarations passes.
func nearest[T any](all []T, tests ...func(T) bool) (sole T, found bool) {
	for _, isNear := range tests {
		if i := slices.IndexFunc(all, isNear); i >= 0 && !slices.ContainsFunc(all[i+1:], isNear) {
			return all[i], true
		}
	}
	return sole, false
}

// descends reports whether a class is another, or extends it or mixes it in.
func (s *sourceIndex) descends(d, from *declaration, depth int) bool {
	return d == from || d != nil && depth < dartmodel.DeepestNesting &&
		slices.ContainsFunc(d.bases, func(name string) bool { return s.descends(s.find(name, d.file.library), from, depth+1) })
}

// bindDeclarations gives the classes their declarations, and the supertypes that those name.
func (r *reader) bindDeclarations() {
	for _, c := range r.all {
		d := r.sources.find(c.name, c.library)
		isElsewhere := d != nil && c.library != "" && d.file.library != c.library && (!r.isWasm || isSDK(c.library))
		if d != nil && d.class == nil && !isElsewhere && c.role == roleObject {
			r.bind(c, d)
		}
	}
	r.bindNamesakes()
	// The list grows with each supertype that has no objects of its own.
	for i := 0; i < len(r.all); i++ {
		c := r.all[i]
		if c.source == nil {
			continue
		}
		for _, name := range slices.Concat(c.source.bases, c.source.interfaces) {
			if d := r.sources.find(name, c.library); d == nil {
				r.mark(c, name)
			} else if !c.is(name) {
				c.inherit(r.classFor(d))
			}
		}
	}
}

func (r *reader) classFor(d *declaration) *class {
	if d.class == nil {
		r.bind(r.newClass(d.name, hs.None), d)
	}
	return d.class
}

func (r *reader) bind(c *class, d *declaration) {
	c.source, d.class = d, c
	r.place(c, d.place())
	c.methods = d.methods
	c.fieldLines = map[string]int{}
	for _, f := range d.fields {
		c.declared = append(c.declared, f.name)
		c.fieldLines[f.name] = f.line
	}
}

// tornOff lists the methods of a class that a declaration names without calling them.
func (d *declaration) tornOff(of *class) (methods []string) {
	lineage := of.lineage()
	for t := range d.Code.Tokens() {
		isMethod := func(c *class) bool { return slices.Contains(c.methods, d.file.Text(t)) }
		if d.file.Is(t+1, ")", ",", ";") && (!d.file.IsQualified(t) || d.file.Is(t-2, "this")) && slices.ContainsFunc(lineage, isMethod) {
			methods = append(methods, d.file.Text(t))
		}
	}
	return methods
}

// isTornOffOutside reports whether a public method of a class is named after a dot, and not called, anywhere in its package.
func (s *sourceIndex) isTornOffOutside(method string, of *class) bool {
	if !slices.ContainsFunc(of.lineage(), func(c *class) bool { return slices.Contains(c.methods, method) }) {
		return false
	}
	return slices.ContainsFunc(s.files, func(f *sourceFile) bool {
		return f != nil && packageOf(f.library) == packageOf(of.library) && strings.Contains(f.Source(), "."+method) &&
			slices.ContainsFunc(f.Named(f.All(), method), func(t syntax.Token) bool { return f.IsQualified(t) && f.Is(t+1, ")", ",", ";") })
	})
}

// placeOfMember is where the class declares a name, or zero.
func (d *declaration) placeOfMember(name string) hs.WebPlace {
	for _, member := range d.file.Members(d.Declaration) {
		if d.file.Text(member.Name) == name {
			return hs.WebPlace{Name: name, File: d.file.index, Line: d.file.Line(member.Name), Column: 1}
		}
	}
	return hs.WebPlace{}
}
