package v8

import (
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// sourceNames is what a heap shows of the words in its program's source, for telling
// those from data. V8 drops the bytecode of what has not run for a while, so it is not all.
type sourceNames struct {
	// inLiteral has the keys of object literals and the names of the host's globals. inCode has
	// the strings that bytecode uses, the names of functions, and the engine's own words.
	inLiteral, inCode map[string]bool
	// isNamedByData says, by class, that no code spells its name.
	isNamedByData []bool
	// sparse is the arrays with so few elements that an index is more of a key than a position.
	sparse hs.Set
}

func (r *runtime) findSourceNames() *sourceNames {
	g := r.g
	names := &sourceNames{inLiteral: map[string]bool{}, inCode: map[string]bool{}, sparse: g.NewSet()}
	for _, name := range slices.Concat(namespaces, hostGlobals) {
		names.inLiteral[name] = true
		names.inCode[name] = true
	}
	r.addRestoredNames(names)
	for o := hs.Root; int(o) <= g.Len(); o++ {
		switch class := g.Class(o); {
		case r.roles[o] == roleArray && r.isSparse(o):
			names.sparse.Add(o)
		case r.roles[o] == roleClosure:
			// Only the function's description has a name such as Cart.Item, which V8 infers.
			names.inCode[g.Value(o).Text] = true
			names.inCode[strings.TrimPrefix(g.Value(r.internal(o, "shared")).Text, "system / SharedFunctionInfo / ")] = true
		case r.roles[o] == roleRootGroup && class.Name == "(Read-only roots)":
			r.addStrings(o, names.inCode)
		case class.Origin == hs.OriginMetadata && g.Value(o).Text == "(constant pool)":
			r.readConstantPool(o, names)
		case class.Origin == hs.OriginMetadata && r.isScript(o):
			r.readScriptStart(o, names)
		}
	}
	names.isNamedByData = make([]bool, len(g.Classes()))
	for id, class := range g.Classes() {
		role := r.classRoles[id]
		isScriptsObject := role.hasProperties() && role != roleNative && role != roleDOM && class.Library != wasmLibrary
		names.isNamedByData[id] = isScriptsObject && !names.spellsClass(class.Name)
	}
	return names
}

// addRestoredNames adds those that come from a source map, or from knowing the Dart SDK.
func (r *runtime) addRestoredNames(names *sourceNames) {
	for _, originals := range append([]map[string]string{r.originals}, r.restoredFields...) {
		for _, name := range originals {
			names.inCode[name] = true
		}
	}
}

// classesWithoutCode are the names that heapsh gives, and the engine's tags that it keeps nowhere else.
var classesWithoutCode = []string{"(anonymous)", "(prototype)", "Arguments", "AsyncGenerator", "Iterator Helper", "Segmenter String Iterator"}

// classSuffixes are what the engine adds to the name of a class, for its global object or its iterator.
var classSuffixes = []string{" [JSGlobalObject]", " [JSGlobalProxy]", " (global*)", " (global)", " (prototype)", " (internal cache)", " Iterator"}

func (n *sourceNames) spellsClass(name string) bool {
	if slices.Contains(classesWithoutCode, name) {
		return true
	}
	for _, suffix := range classSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	// The engine tags the classes in a namespace with both names, as in Intl.Locale.
	namespace, member, _ := strings.Cut(name, ".")
	return n.inCode[name] || slices.Contains(namespaces, namespace) && n.inCode[member]
}

// isSparse reports whether an array has elements at fewer than half of its indices. The file may
// leave out small integers, so an array that is mostly of those counts too.
func (r *runtime) isSparse(array hs.ObjectID) bool {
	elements := r.countElements(array)
	length, _ := r.arrayLength(array)
	return elements > 0 && 2*elements < length
}

func (r *runtime) addStrings(holder hs.ObjectID, to map[string]bool) {
	for _, ref := range r.g.Refs(holder) {
		if value := r.g.Value(ref.Target()); value.Type == hs.ValueString {
			to[value.Text] = true
		}
	}
}

func (r *runtime) readConstantPool(pool hs.ObjectID, names *sourceNames) {
	r.addStrings(pool, names.inCode)
	for _, ref := range r.g.Refs(pool) {
		constant := ref.Target()
		// An older V8 gives the description of a literal no name.
		name := r.g.Value(constant).Text
		isLiteral := name == "" || name == "system / ObjectBoilerplateDescription"
		if isLiteral && r.g.Class(constant).Origin == hs.OriginMetadata {
			r.addStrings(constant, names.inLiteral)
		}
	}
}

var assignedField = regexp.MustCompile(`\bthis\.([\pL_$#][\pL\pN_$]*)\s*=`)

// readScriptStart finds the fields that a script sets, in as much of its text as the file has.
func (r *runtime) readScriptStart(script hs.ObjectID, names *sourceNames) {
	for _, match := range assignedField.FindAllStringSubmatch(r.g.Value(r.internal(script, "source")).Text, -1) {
		names.inCode[match[1]] = true
	}
}

// standardTags are the elements of HTML, and the common ones of SVG. Any other tag may
// come from a document of data.
var standardTags = strings.Fields(`a abbr address area article aside audio b base bdi bdo blockquote body br button canvas
	caption cite code col colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset figcaption figure font
	footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label legend li link main map mark math
	menu meta meter nav noscript object ol optgroup option output p picture pre progress q rp rt ruby s samp script search section
	select slot small source span strong style sub summary sup table tbody td template textarea tfoot th thead time title tr track
	u ul var video wbr
	svg circle clippath defs ellipse filter foreignobject g image line lineargradient marker mask path pattern polygon polyline
	radialgradient rect stop symbol text tspan use`)

func isStandardTag(tag string) bool { return slices.Contains(standardTags, strings.ToLower(tag)) }
