package query

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// completionTime is how long Tab may keep the user waiting.
const completionTime = 3 * time.Second

// completeComparison completes the condition of where that text ends with.
func (env *Env) completeComparison(operand, text string) (word string, candidates []string) {
	typed := Words(text + "_")
	word = text[typed[len(typed)-1].Offset:]
	if strings.HasPrefix(word, ".") {
		return env.CompleteValue(operand, word)
	}
	for _, attribute := range values.Attributes() {
		comparator := "=="
		if attribute.IsNumber() && attribute != values.ID {
			comparator = ">="
		}
		candidates = append(candidates, string(attribute)+comparator)
	}
	if word == "" {
		_, fields := env.CompleteValue(operand, ".")
		candidates = append(candidates, fields...)
	}
	return word, candidates
}

// CompleteValue is Complete for the last of some values with commas between them.
// The fields are those of the objects that an expression selects.
func (env *Env) CompleteValue(expression, text string) (word string, candidates []string) {
	word = text
	for {
		term, err := values.ParseTerm(word, 0)
		if err != nil || !strings.HasPrefix(word[len(term.Text):], ",") {
			break
		}
		word = word[len(term.Text)+1:]
	}
	point := strings.LastIndexByte(word, '.')
	if point < 0 {
		return word, values.AttributeNames()
	}
	var before values.Term
	if point > 0 {
		var err error
		if before, err = values.ParseTerm(word[:point], 0); err != nil || before.Text != word[:point] || before.Attribute != "" {
			return word, nil
		}
	}
	for _, name := range env.namesAfter(expression, before.Steps, word[point+1:]) {
		candidates = append(candidates, word[:point+1]+name)
	}
	return word, candidates
}

// namesAfter lists the fields that start with typed or, if there are none, the attributes.
func (env *Env) namesAfter(expression string, steps []values.Step, typed string) (names []string) {
	if env.Graph == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), completionTime)
	defer cancel()
	// Tab must name no set, and give no warning.
	quiet := *env
	quiet.Sets = maps.Clone(env.Sets)
	quiet.Miss = nil
	quiet.Misses = nil
	quiet.Warn = nil
	set, err := quiet.Query(ctx, expression)
	if err != nil {
		return nil
	}
	// Out of time, it still has some names.
	found, _ := values.Names(ctx, env.Graph, set, steps)
	for _, name := range found {
		if strings.HasPrefix(name, typed) && values.IsPlainField(name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && len(steps) > 0 {
		return values.AttributeNames()
	}
	return names
}
