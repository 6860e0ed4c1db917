package query

import (
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// WarnOfGaps tells Env.Warn what a command could not read of a value in a set.
func (env *Env) WarnOfGaps(ctx context.Context, term values.Term, set hs.Set, gaps values.Gaps) error {
	return (&evaluator{Env: env, ctx: ctx}).warnOfGaps(term, set, gaps)
}

func (ev *evaluator) warnOfGaps(term values.Term, set hs.Set, gaps values.Gaps) error {
	if gaps.Unknown > 0 {
		ev.warn(ev.notInFile(term, gaps.Unknown, ""))
	}
	if gaps.Estimated > 0 {
		ev.warn(term.Text + " of " + words.Count(gaps.Estimated, "object") + " is an estimate, because the snapshot does not state it")
	}
	if gaps.Prefixes > 0 {
		ev.warn("the snapshot has only the start of the string in " + term.Text + " of " + words.Count(gaps.Prefixes, "object"))
	}
	if gaps.Missing == 0 || gaps.Known+gaps.Unknown > 0 {
		return nil
	}
	hint, isUnknown, err := ev.whyMissing(term, set)
	message := "no object of the set has " + term.Text + " (" + words.Count(gaps.Missing, "object") + ")" + hint
	if isUnknown {
		ev.miss(hs.GapUnknownName, message)
	} else {
		ev.warn(message)
	}
	return err
}

// notInFile says that count values are unknown, and why that may be.
func (ev *evaluator) notInFile(term values.Term, count int64, consequence string) string {
	if ev.Redact && term.Attribute == "" {
		return "redaction hides " + term.Text + " of " + words.Count(count, "object") + consequence
	}
	g := ev.Graph
	message := "the snapshot does not hold " + term.Text + " of " + words.Count(count, "object") + consequence
	switch {
	case g.Info().NoValues:
		return message + "; an export of DevTools has no text or numbers"
	case len(term.Steps) == 0:
		return message
	case g.FieldsVary():
		return message + "; it may have been written without numbers"
	}
	return message + "; the file leaves out unboxed numbers and what is in typed data"
}

// whyMissing has a hint for a value that no object of a set has, or "". isUnknown says that a
// name is at fault, and not a field on the way that is null or a collection without the entry.
func (ev *evaluator) whyMissing(term values.Term, set hs.Set) (hint string, isUnknown bool, err error) {
	if len(term.Steps) == 0 {
		hint, err = ev.whyNoAttribute(term, set)
		return hint, true, err
	}
	for i, step := range term.Steps {
		if step.Name == "" {
			continue
		}
		names, err := values.Names(ev.ctx, ev.Graph, set, term.Steps[:i])
		if err != nil {
			return "", false, err
		}
		if !slices.Contains(names, step.Name) {
			if isUnknown, err = ev.leadsAnywhere(term.Steps[:i], set); err != nil {
				return "", false, err
			}
			hint, err = ev.suggestField(step.Name, names)
			return hint, isUnknown, err
		}
	}
	return "", false, nil
}

// leadsAnywhere reports whether some steps lead from an object of a set to anything but null.
func (ev *evaluator) leadsAnywhere(steps []values.Step, set hs.Set) (bool, error) {
	reader, err := values.NewReader(ev.ctx, ev.Graph, values.Term{Steps: steps})
	if err != nil {
		return false, err
	}
	leading, err := ev.Graph.Select(ev.ctx, set, func(o hs.ObjectID) bool {
		kind := reader.Read(o).Kind
		return kind != values.Missing && kind != values.Null
	})
	return leading.First() != hs.None, err
}

// suggestField is a hint for a name that is none of some fields, or "".
func (ev *evaluator) suggestField(typed string, fields []string) (string, error) {
	names, err := ev.withoutHidden(fields)
	if err != nil {
		return "", err
	}
	if hint := lex.Suggestion(lex.Nearest(typed, names, 3)); hint != "" {
		return hint, nil
	}
	const mostListed = 8
	if len(names) > 0 && len(names) <= mostListed {
		return "; in place of " + typed + " there " + isOrAre(len(names)) + " " + strings.Join(names, ", "), nil
	}
	return "", nil
}

func (ev *evaluator) whyNoAttribute(term values.Term, set hs.Set) (string, error) {
	names, err := values.Names(ev.ctx, ev.Graph, set, nil)
	switch {
	case slices.Contains(names, term.Text):
		return "; the field of that name is ." + term.Text, err
	case term.Attribute == values.Length:
		return "; strings, typed data, lists, maps, sets and queues do", err
	case term.Attribute == values.Function:
		return "; closures and suspended calls do", err
	case term.Attribute == values.Isolate:
		return "; garbage belongs to none", err
	}
	return "", err
}
