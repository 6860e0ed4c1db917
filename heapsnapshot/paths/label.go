package paths

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Label spells a link of owner as a step of a path. A general label stands for
// many links, and leaves out their indices and keys.
func (r Reader) Label(owner hs.ObjectID, link hs.Link, general bool) string {
	switch link.Kind {
	case hs.LinkField:
		if link.Name == hiddenName {
			return r.BareTitle(owner) + r.ShortLabel(link, general)
		}
		return r.BareTitle(owner) + "." + link.Name
	case hs.LinkInternal, hs.LinkUnused:
		if link.Name != "" {
			return r.BareTitle(owner) + "." + link.Name
		}
		if link.Kind == hs.LinkUnused {
			return "an unused slot of " + r.BareTitle(owner)
		}
		return r.BareTitle(owner) + r.ShortLabel(link, general)
	case hs.LinkPart:
		if r.Graph.Class(owner).Kind == hs.KindString {
			return "its characters"
		}
		return r.ShortLabel(link, general)
	case hs.LinkKey:
		return "a key of the " + r.BareTitle(owner)
	case hs.LinkMember:
		return "a member of the " + r.BareTitle(owner)
	case hs.LinkCaptured:
		if link.Scope == "" {
			return r.ShortLabel(link, general)
		}
		if link.Idle {
			return "a variable that the " + link.Scope + " holds but does not use"
		}
		if link.Name == "" {
			return "a variable captured by the " + link.Scope
		}
		return "variable " + link.Name + " of the " + link.Scope
	case hs.LinkSuspended:
		return "a local in suspended " + cmp.Or(link.Scope, "async code")
	case hs.LinkLocal, hs.LinkHandle:
		return rootLabel(link, r.variable(link, general).Names)
	default:
		return r.ShortLabel(link, general)
	}
}

// ShortLabel is Label for a place that shows the owner already.
func (r Reader) ShortLabel(link hs.Link, general bool) string {
	switch link.Kind {
	case hs.LinkElement, hs.LinkInternal, hs.LinkField:
		if link.Name == hiddenName {
			return "[" + hiddenName + "]"
		}
		if link.Name != "" {
			return link.Name
		}
		if general {
			return "[*]"
		}
		return "[" + strconv.Itoa(link.Index) + "]"
	case hs.LinkValue:
		return "[" + r.key(link.Key, general) + "]"
	case hs.LinkEntry:
		if link.Scope != "" {
			return "its entry in the " + link.Scope
		}
		return "[" + r.key(link.Key, general) + "] (while that key lives)"
	case hs.LinkKey, hs.LinkMember:
		return "a " + link.Kind.String()
	case hs.LinkCaptured:
		if link.Idle {
			return "a captured variable that it does not use"
		}
		if names := r.variable(link, general).Names; len(names) > 0 {
			return "captured " + strings.Join(names, " and ")
		}
		if link.Name == "" {
			return "a captured variable"
		}
		return "captured " + link.Name
	case hs.LinkSuspended:
		return "a local"
	case hs.LinkUnused:
		return "an unused slot"
	case hs.LinkPart:
		return "its storage"
	case hs.LinkPhrase:
		return link.Name
	case hs.LinkLocal, hs.LinkHandle:
		// A row of a tree has no room for the callers, nor for the only isolate.
		link.Scope = ""
		if info := r.Graph.Info(); link.Thread == info.Name && len(info.Run) <= 1 {
			link.Thread = ""
		}
		return rootLabel(link, r.variable(link, general).Names)
	default:
		return rootLabel(link, nil)
	}
}

// variable is what a running call holds an object in, unless a general label may stand for others too.
func (r Reader) variable(link hs.Link, general bool) sites.Variable {
	if variable := r.Graph.Variable(link); !general || !variable.HasRivals {
		return variable
	}
	return sites.Variable{}
}

// rootLabel spells a root. locals is the names of the variables that have it, if they are known.
func rootLabel(link hs.Link, locals []string) string {
	var label string
	switch link.Kind {
	case hs.LinkStatic:
		label = staticLabel(link)
	case hs.LinkLocal:
		label = "a local on the stack"
		switch {
		case len(locals) > 1:
			label = "locals " + strings.Join(locals, " and ") + " in " + link.Name
		case len(locals) == 1:
			label = "local " + locals[0] + " in " + link.Name
		case link.Name != "":
			label = "a local in " + link.Name
		}
		if link.Unmarked {
			label = "a local or a native handle"
		}
		if link.Scope != "" {
			label += " ← " + link.Scope
		}
	case hs.LinkHandle:
		label = cmp.Or(link.Name, "a native handle")
	case hs.LinkDebugger:
		label = "the debugger"
	default:
		label = "the runtime's " + cmp.Or(link.Name, "tables")
	}
	if link.Thread != "" {
		label += ", isolate " + link.Thread
	}
	return label
}

func staticLabel(link hs.Link) string {
	name := cmp.Or(link.Name, "(unnamed)")
	switch {
	case link.OfWindow && link.Name == "":
		return "window"
	case link.OfWindow:
		return "window." + name
	case link.OfScript && link.Name == "":
		return "the scope of " + link.Scope
	case link.OfScript:
		return "variable " + name + " of " + link.Scope
	case link.Scope != "":
		return "static " + link.Scope + "." + name
	}
	return "static " + name
}

const keyWidth = 48

func (r Reader) key(key hs.ObjectID, general bool) string {
	switch {
	case general:
		return "*"
	case key == hs.None || r.Redact:
		return "…"
	}
	if literal := r.literal(key, keyWidth); literal != "" {
		return literal
	}
	return fmt.Sprintf("%s @%d", r.BareTitle(key), r.Graph.PublicID(key))
}

// literal spells a string or a scalar as the source would. It is "" for anything else.
func (r Reader) literal(o hs.ObjectID, width int) string {
	switch v := r.Graph.Value(o); v.Type {
	case hs.ValueString:
		text := words.Clip(v.Text, width)
		if v.Truncated && text == v.Text {
			text += "…"
		}
		return `"` + text + `"`
	case hs.ValueNull:
		return "null"
	case hs.ValueBool:
		return strconv.FormatBool(v.Int != 0)
	case hs.ValueInt:
		return strconv.FormatInt(v.Int, 10)
	case hs.ValueFloat:
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	default:
		return ""
	}
}
