package rules

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Set is rules in the order in which they are tried. It never changes.
type Set struct{ rules []*Rule }

// All lists the rules. The slice must not be changed.
func (s *Set) All() []*Rule { return s.rules }

// Find is the rule with an id, or nil.
func (s *Set) Find(id string) *Rule {
	if i := slices.IndexFunc(s.rules, func(r *Rule) bool { return r.ID == id }); i >= 0 {
		return s.rules[i]
	}
	return nil
}

// IDs lists the ids of the rules.
func (s *Set) IDs() (ids []string) {
	for _, r := range s.rules {
		ids = append(ids, r.ID)
	}
	return ids
}

// Equal reports whether two sets have the same rules in the same order.
func (s *Set) Equal(other *Set) bool {
	return slices.EqualFunc(s.rules, other.rules, func(a, b *Rule) bool { return a == b || a.language == b.language && a.YAML() == b.YAML() })
}

//go:embed builtin/*.yaml
var builtinFiles embed.FS

// foundations are the files whose rules come last, in this order. What a package builds on
// them says more: its subscription is also one of the SDK.
var foundations = []string{"flutter.yaml", "dart.yaml", "javascript.yaml"}

// BuiltIn is the rules that heapsh comes with.
var BuiltIn = sync.OnceValue(func() *Set {
	// The files are part of the program, and a test reads them.
	entries, _ := builtinFiles.ReadDir("builtin")
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return slices.Index(foundations, a.Name()) - slices.Index(foundations, b.Name())
	})
	set := &Set{}
	for _, entry := range entries {
		text, _ := builtinFiles.ReadFile("builtin/" + entry.Name())
		file, err := (&reader{file: entry.Name(), isBuiltIn: true}).parse(text)
		if err == nil {
			err = set.add(file)
		}
		if err != nil {
			panic(err)
		}
	}
	return set
})

func (s *Set) add(file *File) error {
	for _, rule := range file.rules {
		if other := s.Find(rule.ID); other != nil {
			return &Error{rule.Place, fmt.Sprintf("the id %s is taken, at %s", rule.ID, other.Place)}
		}
		s.rules = append(s.rules, rule)
	}
	return nil
}

// New puts the rules of some files before the built-in ones. A rule with the id of a built-in
// one takes its place in the order instead. A fault is an *Error.
func New(files ...*File) (*Set, error) {
	own := &Set{}
	for _, file := range files {
		if err := own.add(file); err != nil {
			return nil, err
		}
	}
	set := &Set{rules: slices.DeleteFunc(slices.Clone(own.rules), func(r *Rule) bool { return BuiltIn().Find(r.ID) != nil })}
	for _, rule := range BuiltIn().rules {
		if replacement := own.Find(rule.ID); replacement != nil {
			rule = replacement
		}
		set.rules = append(set.rules, rule)
	}
	all := &Set{rules: slices.Clone(set.rules)}
	for _, file := range files {
		for _, entry := range file.disabled {
			isMeant := func(r *Rule) bool { return r.ID == entry.name || r.IsBuiltIn && r.File == entry.name }
			if !slices.ContainsFunc(all.rules, isMeant) {
				hint := lex.Suggest(entry.name, append(all.IDs(), foundations...))
				return nil, &Error{entry.Place, fmt.Sprintf("there is no rule or built-in file %s to disable%s", entry.name, hint)}
			}
			set.rules = slices.DeleteFunc(set.rules, isMeant)
		}
	}
	return set, nil
}

// largestFile is far more than any rules, and keeps a snapshot that was given by mistake out of memory.
const largestFile = 1 << 20

// Load is New for the files at some paths. A fault is an *Error.
func Load(paths ...string) (*Set, error) {
	var files []*File
	for _, path := range paths {
		text, err := readFile(path)
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		if err != nil {
			return nil, &Error{Place{File: path}, err.Error()}
		}
		file, err := Parse(path, text)
		if err != nil {
			return nil, quoting(err)
		}
		files = append(files, file)
	}
	set, err := New(files...)
	return set, quoting(err)
}

// quoting marks a fault, since the file can be any that someone has named.
func quoting(err error) error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return words.QuotingFile(err, fmt.Sprintf("%s: these are no valid rules; heapsh --rules FILE -c rules says why", fault.Place))
	}
	return err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(text) > largestFile {
		return nil, errors.New("it has more than 1 MiB, and so is no file of rules")
	}
	return text, err
}
