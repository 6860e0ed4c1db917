package dart

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// renamedClasses are in every Dart program, and obfuscation renames them. Each has its library.
var renamedClasses = map[string]string{
	"StringBuffer": "dart:core", "ListQueue": "dart:collection", "_HashMap": "dart:collection", "_Timer": "dart:isolate",
}

// leastSDKClasses is far fewer classes than any real program has from the SDK.
const leastSDKClasses = 50

func isObfuscated(classes []declaredClass) bool {
	fromSDK := 0
	for _, class := range classes {
		if !dartmodel.IsSDK(class.Library) {
			continue
		}
		if renamedClasses[class.Name] != "" {
			return false
		}
		fromSDK++
	}
	return fromSDK >= leastSDKClasses
}

// originals gives the name in the source for an obfuscated one.
type originals map[string]string

// of leaves a name that the map lacks as it is.
func (o originals) of(name string) string { return cmp.Or(o[name], name) }

// restoreClasses gives classes, their libraries and their fields the names of the source,
// if there is a map and it fits. The statics are among the fields, those of Isolate.
func (d *decoder) restoreClasses(classes []declaredClass) {
	d.info.Obfuscated = isObfuscated(classes)
	names := d.options.Names
	if names == nil || names.Obfuscation == nil {
		return
	}
	if !d.info.Obfuscated {
		names.Misfit("this heap is not obfuscated")
		return
	}
	restored := originals(names.Obfuscation)
	if conflict := restored.conflict(classes); conflict != "" {
		names.Misfit("it is of another build: " + conflict)
		return
	}
	for i := range classes {
		class := &classes[i]
		if class.Library != "" {
			class.Name = restored.of(class.Name)
			class.Library = restored.of(class.Library)
		}
		for slot := range class.fields {
			field := &class.fields[slot]
			field.Name = restored.of(field.Name)
			field.Alias = restored.of(field.Alias)
		}
	}
	d.info.Obfuscated = false
	d.originals = restored
}

// conflict is something that the map says and that cannot be true of the heap, or "".
// Every build draws on the same short names, in the order in which the compiler meets
// the originals. So another build's map has them all, but a few places off.
func (o originals) conflict(classes []declaredClass) string {
	var declared int
	var unlikely []string
	var restoresSDK bool
	for _, class := range classes {
		if class.Library == "" {
			continue
		}
		name, library := o.of(class.Name), o.of(class.Library)
		home := renamedClasses[name]
		switch {
		case !isURI(library):
			return fmt.Sprintf("it has no URI for the library %s", class.Library)
		case dartmodel.IsSDK(library) && library != class.Library:
			// The SDK's libraries keep their URIs. Only their files, which follow the program's, are renamed.
			return fmt.Sprintf("it would make %s of the library %s", library, class.Library)
		case isURI(name), home != "" && dartmodel.IsSDK(library) && library != home:
			return fmt.Sprintf("it would call a class of %s %s", library, name)
		case strings.HasPrefix(library, flutterSources) && flutterHomes[name] != "" && library != flutterSources+flutterHomes[name]:
			return fmt.Sprintf("it would put %s into %s", name, library)
		case !typeName.MatchString(name):
			unlikely = append(unlikely, name)
		}
		declared++
		restoresSDK = restoresSDK || home == library
	}
	// A few classes do start with a small letter, such as int and pragma.
	const mostPercent, leastCount = 3, 10
	if len(unlikely) > max(leastCount, declared*mostPercent/100) {
		return fmt.Sprintf("it would give %d classes the names of members, such as %s", len(unlikely), unlikely[len(unlikely)-1])
	}
	if !restoresSDK {
		return "it does not restore the SDK's own classes"
	}
	return ""
}

const flutterSources = "package:flutter/src/"

// flutterHomes has classes of every Flutter app. URIs are renamed last, so nearly any change to an app shifts theirs.
var flutterHomes = map[string]string{"BuildOwner": "widgets/framework.dart", "PipelineOwner": "rendering/object.dart"}

func isURI(name string) bool { return strings.IndexByte(name, ':') > 0 }

// typeName also matches "::", the class of a library's top level.
var typeName = regexp.MustCompile(`^[_$]*[^_$a-z]`)

// identifier takes a colon along, so that the VM's "get:" is never looked up.
var identifier = regexp.MustCompile(`[\w$]+:?`)

// restoreMetadata renames the objects that describe the program: functions, fields,
// classes, libraries, scripts, code and type arguments.
func (d *decoder) restoreMetadata() {
	if d.originals == nil {
		return
	}
	g := d.builder.Draft()
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if g.Class(o).Origin != hs.OriginMetadata {
			continue
		}
		name := g.Value(o)
		if name.Type != hs.ValueName {
			continue
		}
		// Most are put together from several names, as "Ab.cd" and "<Ab, List<Ef>>" are.
		restored, whole := d.originals[name.Text]
		if !whole {
			restored = identifier.ReplaceAllStringFunc(name.Text, d.originals.of)
		}
		if restored != name.Text {
			d.builder.SetName(o, []byte(restored))
		}
	}
}
