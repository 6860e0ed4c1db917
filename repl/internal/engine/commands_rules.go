package engine

import (
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func rulesCommand() *command {
	return &command{
		name: "rules", arguments: "[ID]", args: []argument{argRule},
		summary: "Lists the rules, with where each is from and how many live objects it matches, or prints one",
		details: "Rules say when an object's life is over and what undoes a registration. Yours come from --rules and from heapsh.yaml in the " +
			"working folder, and are read when a snapshot is loaded. Without a snapshot, it only checks and lists them.",
		example: "rules state", run: runRules,
	}
}

func runRules(c *call) (result.Result, error) {
	set, bound, err := c.currentRules()
	if err != nil {
		return nil, err
	}
	answer := &result.Rules{Rules: []result.Rule{}}
	listed := set.All()
	if len(c.words) > 0 {
		id := c.words[0]
		rule := set.Find(id.Text)
		if rule == nil {
			return nil, lex.Errorf(id.Offset, "there is no rule %s%s", id.Text, lex.Suggest(id.Text, set.IDs()))
		}
		listed = []*rules.Rule{rule}
	}
	for _, rule := range listed {
		row := result.Rule{ID: rule.ID, Kind: string(rule.Kind), File: rule.File, Line: rule.Line, IsBuiltIn: rule.IsBuiltIn}
		switch {
		case len(c.words) > 0:
			row.Text = rule.YAML()
		case bound != nil && rule.IsBuiltIn && !bound.Applies(rule):
			continue
		}
		if bound != nil {
			survey, err := bound.Survey(c.ctx, rule)
			if err != nil {
				return nil, err
			}
			row.Survey = &survey
		}
		answer.Rules = append(answer.Rules, row)
	}
	return answer, nil
}

// currentRules is those of the current snapshot. Without one, it is what a load would get, and bound is nil.
func (c *call) currentRules() (_ *rules.Set, bound *rules.Heap, err error) {
	if c.current == nil {
		read, err := c.readRules()
		if err != nil {
			return nil, nil, err
		}
		return read.set, nil, nil
	}
	for _, path := range c.current.rules.changed() {
		remedy := "load that again to use the new rules"
		if c.engine.settings.PinsRules {
			remedy = whyRulesArePinned
		}
		c.warn(path + " has changed since " + c.current.name + " was loaded; " + remedy)
	}
	return c.current.rules.set, rules.Of(c.current.graph), nil
}

// checkRules notes where the user's rules can miss objects of some snapshots.
func (c *call) checkRules(series ...*snapshot) error {
	last := series[len(series)-1]
	for _, s := range series {
		if !s.rules.set.Equal(last.rules.set) {
			c.warn(s.name + " and " + last.name + " were loaded with different rules; load them again")
		}
	}
	doubts, err := rules.Doubts(c.ctx, last.graph)
	for _, doubt := range doubts {
		c.miss(query.Miss{Gap: doubt.Gap, Message: doubt.Message})
	}
	return err
}

// ruleIDs is what the argument of rules can be completed to.
func (s *session) ruleIDs() []string {
	if s.current == nil {
		return rules.BuiltIn().IDs()
	}
	return s.current.rules.set.IDs()
}
