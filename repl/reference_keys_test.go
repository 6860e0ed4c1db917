package repl

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// answers has the types that commands print as JSON. Which one it is can depend on a command's arguments.
var answers = []struct {
	commands string
	types    []any
}{
	{"load", []any{result.LoadedLive{}}},
	{"snapshots", []any{result.Snapshots{}}},
	{"use unload", []any{result.Current{}}},
	{"summary", []any{result.Summary{}}},
	{"stats types", []any{result.Stats{}, result.Types{}, result.Groups{}, result.RetainingGroups{}}},
	{"dstats", []any{result.Contents{}}},
	{"examine", []any{result.Examined{}}},
	{"select", []any{result.Selection{}}},
	{"fields", []any{result.Fields{}}},
	{"duplicates", []any{result.Duplicates{}}},
	{"suspects leaks hunt", []any{result.Hunt{}}},
	{"why", []any{result.Why{}}},
	{"retainers", []any{result.Retainers{}}},
	{"path", []any{result.Connection{}}},
	{"rules", []any{result.Rules{}}},
	{"dominators tree refs", []any{result.Tree{}}},
	{"diff", []any{result.Difference{}}},
	{"assert", []any{result.Assertion{}}},
	{"apps", []any{result.Apps{}}},
	{"capture", []any{result.Captured{}}},
	{"watch", []any{result.WatchVerdict{}}},
	{"timeline", []any{result.Timeline{}}},
	{"report export save", []any{result.Written{}}},
	{"serve", []any{result.Serving{}}},
	{"eval", []any{result.Set{}}},
	{"info", []any{result.Sets{}}},
	{"clear", []any{result.Cleared{}}},
	{"describe-filter", []any{result.Matches{}}},
	{"help", []any{result.Help{}}},
}

// parts are the objects that occur in several places, or have many keys. Each is listed once, under its name.
var parts = []struct {
	name  string
	types []any
}{
	{"total", []any{hs.Total{}}},
	{"omitted", []any{result.Omitted{}}},
	{"finding", []any{result.Finding{}, findings.Finding{}}},
	{"reason", []any{paths.Reason{}}},
	{"step", []any{paths.Step{}}},
	{"object", []any{paths.Object{}}},
	{"allocated", []any{paths.Allocated{}}},
	{"row", []any{views.Node{}}},
	{"moment", []any{result.Moment{}}},
	{"spike", []any{result.SpikeAccount{}, watch.Account{}, watch.Spike{}}},
	{"allocation", []any{watch.Allocation{}}},
	{"snapshot", []any{watch.Shot{}}},
	{"local", []any{watch.Local{}}},
	{"event", []any{watch.Event{}}},
	{"call", []any{dart.NotedCall{}}},
	{"notes", []any{dart.Notes{}}},
}

// opaque are the types that are one value to a reader, whatever their fields.
var opaque = []any{time.Time{}, result.Entry{}, findings.Witness{}}

// keyReference lists the keys of all JSON that heapsh prints or stores.
func keyReference(t *testing.T, all []result.Topic) string {
	var out strings.Builder
	// A script prints what its commands do, and quit nothing.
	listed := []string{"source", "quit"}
	for _, answer := range answers {
		commands := strings.Fields(answer.commands)
		listed = append(listed, commands...)
		fmt.Fprintf(&out, "- **%s**: %s\n", strings.Join(commands, ", "), spellKeys(typesOf(answer.types), map[reflect.Type]string{}))
	}
	for _, topic := range all {
		if isCommand(topic) {
			assert.Contains(t, listed, topic.Name, "add the type of its result to answers")
		}
	}
	out.WriteString("\nThese objects occur within those, or in files:\n\n")
	for _, part := range parts {
		fmt.Fprintf(&out, "- *%s*: %s\n", part.name, spellKeys(typesOf(part.types), map[reflect.Type]string{}))
	}
	return out.String()
}

func typesOf(values []any) (types []reflect.Type) {
	for _, value := range values {
		types = append(types, reflect.TypeOf(value))
	}
	return types
}

// jsonKey is a key of an object. Its structs are the types of its value or, if that is a list, of the elements.
type jsonKey struct {
	name    string
	structs []reflect.Type
}

// spellKeys lists the keys of some structs together, each with those of its value. Seen has the key under
// which a struct was spelled out already.
func spellKeys(structs []reflect.Type, seen map[reflect.Type]string) string {
	var spelled []string
	for _, key := range keysOf(structs) {
		text := "`" + key.name + "`"
		if len(key.structs) > 0 {
			text += " (" + spellValue(key, seen) + ")"
		}
		spelled = append(spelled, text)
	}
	return strings.Join(spelled, ", ")
}

func spellValue(key jsonKey, seen map[reflect.Type]string) string {
	for _, part := range parts {
		if slices.Contains(typesOf(part.types), key.structs[0]) {
			return "*" + part.name + "*"
		}
	}
	// To name another key is no shorter than to repeat two.
	if earlier, isSeen := seen[key.structs[0]]; isSeen && len(keysOf(key.structs)) > 2 {
		return "as `" + earlier + "`"
	}
	seen[key.structs[0]] = key.name
	return spellKeys(key.structs, seen)
}

// keysOf merges the keys of some structs, in the order of their fields.
func keysOf(structs []reflect.Type) (keys []jsonKey) {
	for _, owner := range structs {
		for _, key := range ownKeys(owner) {
			if at := slices.IndexFunc(keys, func(other jsonKey) bool { return other.name == key.name }); at >= 0 {
				keys[at].structs = append(keys[at].structs, key.structs...)
			} else {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// ownKeys lists the keys of a struct, with those of the structs that it embeds.
func ownKeys(owner reflect.Type) (keys []jsonKey) {
	for field := range owner.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		key, value := jsonKey{name: name}, field.Type
		for value.Kind() == reflect.Pointer || value.Kind() == reflect.Slice {
			if value.Kind() == reflect.Slice {
				key.name += "[]"
			}
			value = value.Elem()
		}
		if value.Kind() == reflect.Struct && !slices.Contains(typesOf(opaque), value) {
			key.structs = []reflect.Type{value}
		}
		switch {
		case name == "" && field.Anonymous:
			keys = append(keys, keysOf(key.structs)...)
		case name != "" && name != "-":
			keys = append(keys, key)
		}
	}
	return keys
}
