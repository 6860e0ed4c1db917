package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// File is the contents of one file of rules.
type File struct {
	rules    []*Rule
	disabled []disabled
}

// disabled is an entry of a file's disable.
type disabled struct {
	Place
	name string
}

// Parse reads a file of rules. name stands for it in messages. A fault is an *Error.
func Parse(name string, text []byte) (*File, error) {
	return (&reader{file: name}).parse(text)
}

func (r *reader) parse(text []byte) (*File, error) {
	file := &File{}
	if document := r.document(text); document != nil {
		r.checkVersion(document)
		r.readFile(document, file)
	} else {
		r.failf(0, "the file is empty; one of rules starts with version: %d", Version)
	}
	if r.err != nil {
		return nil, r.err
	}
	return file, nil
}

// checkVersion goes first, since a later version has keys that would else be blamed.
func (r *reader) checkVersion(document *yaml.Node) {
	i := slices.IndexFunc(document.Content, func(n *yaml.Node) bool { return n.Value == "version" })
	if document.Kind != yaml.MappingNode || i%2 != 0 {
		r.failf(document.Line, "a file of rules starts with version: %d, and has them in a list under rules:", Version)
		return
	}
	if version := document.Content[i+1]; version.Value != strconv.Itoa(Version) {
		r.failf(version.Line, "this heapsh reads version %d of the format, and not %q", Version, version.Value)
	}
}

func (r *reader) readFile(document *yaml.Node, file *File) {
	var language string
	r.mapping(document, "a file of rules", keys{
		"version":  func(*yaml.Node) {},
		"language": func(n *yaml.Node) { language = r.oneOf(n, dart, javaScript) },
		"disable": func(n *yaml.Node) {
			for _, item := range r.list(n) {
				file.disabled = append(file.disabled, disabled{Place{r.file, item.Line}, r.text(item)})
			}
		},
		"rules": func(n *yaml.Node) {
			if n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
				return
			}
			for _, item := range r.list(n) {
				file.rules = append(file.rules, r.rule(item))
			}
		},
	})
	for _, rule := range file.rules {
		rule.language = language
	}
}

// kindKeys says which keys go together. A rule is of the first kind of which it has a defining key.
var kindKeys = []struct {
	kind             Kind
	defining, others []string
}{
	{
		KindLifecycle,
		[]string{"ended", "needed", "abandoned"},
		[]string{
			"class", "noun", "verb", "abandoned-verb", "finding", "report", "ends-with", "ending", "reruns", "note", "goes-by-noun", "tree-node",
			"open", "open-fix", "goes-by",
		},
	},
	{
		KindRegistration,
		[]string{"field", "through", "under", "kept", "navigator", "code"},
		[]string{
			"class", "not-through", "plumbing", "noun", "remark", "identity", "culprit", "without-holder", "undo", "fix",
			"made-by", "ends-with", "ends-by-itself", "keeps-holder", "excuse",
		},
	},
	{KindCleanup, []string{"made-in"}, []string{"when"}},
	{KindPlumbing, []string{"plumbing"}, nil},
	{KindDebugOnly, []string{"debug-only"}, []string{"class"}},
	{KindEffect, []string{"effect"}, []string{"class"}},
	{KindFramework, []string{"framework", "framework-of"}, nil},
}

var (
	idForm = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{N}_./-]*$`)
	// findingForm is what a signature can start with.
	findingForm = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)
)

func (r *reader) rule(n *yaml.Node) *Rule {
	rule := &Rule{Place: Place{r.file, n.Line}, IsBuiltIn: r.isBuiltIn, source: n}
	found := r.mapping(n, "a rule", r.keysOf(rule))
	if rule.ID == "" {
		r.failf(n.Line, "this rule has no id")
	}
	r.chooseKind(rule, found)
	if r.err == nil {
		r.complete(rule)
	}
	return rule
}

func (r *reader) keysOf(rule *Rule) keys {
	text := func(to *string) func(*yaml.Node) { return func(n *yaml.Node) { *to = r.text(n) } }
	template := func(to *Template) func(*yaml.Node) { return func(n *yaml.Node) { *to = r.template(n) } }
	fields := func(n *yaml.Node) { rule.fields = r.fieldNames(n) }
	known := keys{
		"id":    func(n *yaml.Node) { rule.ID = r.word(n, idForm, "letters, digits and hyphens") },
		"class": func(n *yaml.Node) { rule.class = r.pattern(n, ofObject) },
		"noun":  text(&rule.Noun),

		"ended":          func(n *yaml.Node) { rule.ended = r.condition(n) },
		"needed":         func(n *yaml.Node) { rule.needed = r.condition(n) },
		"abandoned":      func(n *yaml.Node) { rule.abandoned = r.condition(n) },
		"open":           func(n *yaml.Node) { rule.open = r.condition(n) },
		"open-fix":       template(&rule.OpenFix),
		"goes-by":        func(n *yaml.Node) { rule.goesBy = r.terms(n) },
		"verb":           text(&rule.Verb),
		"abandoned-verb": text(&rule.AbandonedVerb),
		"finding":        func(n *yaml.Node) { rule.Finding = r.word(n, findingForm, "small letters and hyphens") },
		"report":         func(n *yaml.Node) { rule.Report = reports[r.oneOf(n, "always", "if-large", "never")] },
		"ends-with":      text(&rule.EndsWith),
		"ending":         text(&rule.Ending),
		"reruns":         text(&rule.Reruns),
		"note":           text(&rule.Note),
		"goes-by-noun":   func(n *yaml.Node) { rule.GoesByNoun = r.boolean(n) },
		"tree-node":      func(n *yaml.Node) { rule.IsTreeNode = r.boolean(n) },

		"field":          fields,
		"through":        func(n *yaml.Node) { rule.Through = r.steps(n) },
		"not-through":    func(n *yaml.Node) { rule.NotThrough = r.steps(n) },
		"under":          func(n *yaml.Node) { rule.Under = r.steps(n) },
		"kept":           func(n *yaml.Node) { rule.Kept = r.pattern(n, ofObject) },
		"navigator":      func(n *yaml.Node) { rule.Navigator = r.pattern(n, ofObject) },
		"ends-by-itself": func(n *yaml.Node) { rule.EndsByItself = r.boolean(n) },
		"keeps-holder":   func(n *yaml.Node) { rule.KeepsHolder = r.boolean(n) },
		"excuse":         func(n *yaml.Node) { rule.Excuse = r.text(n) },
		"remark":         template(&rule.Remark),
		"identity":       text(&rule.Identity),
		"culprit":        template(&rule.Culprit),
		"undo":           template(&rule.Undo),
		"fix":            template(&rule.Fix),
		"made-by":        func(n *yaml.Node) { rule.MadeBy = r.names(n) },
		"without-holder": func(n *yaml.Node) {
			rule.WithoutHolder = &Name{}
			r.mapping(n, "without-holder", keys{"identity": text(&rule.WithoutHolder.Identity), "culprit": template(&rule.WithoutHolder.Culprit)})
		},

		"made-in": func(n *yaml.Node) { rule.madeIn = r.pattern(n, ofStep) },
		"when":    text(&rule.When),

		"along-with": text(&rule.alongWith),
		"plumbing":   func(n *yaml.Node) { rule.plumbing = r.pattern(n, ofClass) },
		"debug-only": fields,
		"effect":     fields,
		"framework":  func(n *yaml.Node) { rule.framework = r.names(n) },
		"framework-of": func(n *yaml.Node) {
			mark := &Pattern{name: globs{"*"}, library: globs{"*"}}
			r.mapping(n, "framework-of", keys{
				"name":    func(n *yaml.Node) { mark.name = r.names(n) },
				"library": func(n *yaml.Node) { mark.library = r.names(n) },
			})
			rule.frameworkOf = mark
		},
	}
	if r.isBuiltIn {
		known["code"] = text(&rule.Code)
	}
	return known
}

func (r *reader) word(n *yaml.Node, form *regexp.Regexp, characters string) string {
	text := r.text(n)
	if !form.MatchString(text) {
		r.failf(n.Line, "%q must be one word of %s", text, characters)
	}
	return text
}

func (r *reader) chooseKind(rule *Rule, found []*yaml.Node) {
	for _, row := range kindKeys {
		defining := slices.IndexFunc(found, func(key *yaml.Node) bool { return slices.Contains(row.defining, key.Value) })
		if defining < 0 {
			continue
		}
		rule.Kind = row.kind
		for _, key := range found {
			if key.Value != "id" && key.Value != "along-with" && !slices.Contains(row.defining, key.Value) && !slices.Contains(row.others, key.Value) {
				r.failf(key.Line, "%s does not go with %s, which makes this a %s rule; write two rules", key.Value, found[defining].Value, row.kind)
			}
		}
		return
	}
	r.failf(rule.Line, "the rule %s says nothing; give it ended, field, through, made-in, plumbing, effect, debug-only or framework", rule.ID)
}

// complete fills in the defaults, and refuses a rule that could have no effect.
func (r *reader) complete(rule *Rule) {
	switch rule.Kind {
	case KindLifecycle:
		if rule.class == nil || !rule.class.tellsClass() {
			r.failf(rule.Line, "the lifecycle %s needs a class, with a name, a library, fields or what it extends", rule.ID)
			return
		}
		rule.Noun = cmp.Or(rule.Noun, rule.class.plainName(), "object")
		rule.Verb = cmp.Or(rule.Verb, "disposed")
		rule.AbandonedVerb = cmp.Or(rule.AbandonedVerb, "never "+rule.Verb)
		rule.Finding = cmp.Or(rule.Finding, "disposed-object")
		rule.Report = cmp.Or(rule.Report, Always)
	case KindRegistration:
		switch {
		case rule.Code == "" && rule.Undo.IsEmpty() == rule.Fix.IsEmpty():
			r.failf(rule.Line, "the registration %s needs either undo, the call that takes it back, or fix, the whole advice", rule.ID)
		case rule.Identity != "" && rule.Culprit.IsEmpty():
			r.failf(rule.Line, "the registration %s has an identity, and so needs a culprit", rule.ID)
		}
	case KindCleanup:
		if rule.When == "" {
			r.failf(rule.Line, "the cleanup %s needs when, which says where such code undoes a registration", rule.ID)
		}
	case KindDebugOnly, KindEffect:
		if rule.class == nil && slices.ContainsFunc(rule.fields, func(field string) bool { return !isStatic(field) }) {
			r.failf(rule.Line, "the rule %s needs the class that has these fields", rule.ID)
		}
	case KindFramework:
		for i, name := range rule.framework {
			rule.framework[i] = PackageName(name)
		}
	case KindPlumbing:
	}
}

// fieldNames takes a field also as a condition spells it, with a point in front.
func (r *reader) fieldNames(n *yaml.Node) []string {
	names := r.names(n)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, ".")
		if strings.Contains(names[i], ".") && !isStatic(name) {
			r.failf(n.Line, "%s is more than a field's name; its class goes under class, and a static is written as: static Class.name", name)
		}
	}
	return names
}
