package engine

import (
	"errors"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/query"
)

// typedOption is an option as it stands in a line.
type typedOption struct {
	option anyOption
	// value is nil unless it is attached, as in -n5 and --max=5.
	value *query.Word
}

// parseOptions sorts words into c.options and c.words. Options may stand anywhere,
// and are blanked out of c.rest.
func (c *call) parseOptions(words []query.Word) error {
	if err := c.setDefaults(); err != nil {
		return err
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word.Quoted || !query.IsOption(word.Text) {
			c.words = append(c.words, word)
			continue
		}
		options, err := c.splitOptions(word)
		if err != nil {
			return err
		}
		for _, typed := range options {
			spec := typed.option.spec()
			if typed.value == nil && spec.isSwitch() {
				typed.value = &query.Word{Text: "true", Offset: word.Offset, End: word.End}
			}
			if typed.value == nil {
				if i+1 == len(words) {
					return lex.Errorf(word.End, "--%s needs a value: %s", spec.long, spec.usage())
				}
				i++
				typed.value = &words[i]
			}
			value, err := typed.option.read(typed.value.Text)
			if err != nil {
				return lex.Errorf(typed.value.Offset+offsetOf(err), "--%s: %v", spec.long, err)
			}
			value.word = typed.value
			value.earlier = new(c.options[spec.long])
			c.options[spec.long] = value
		}
		c.rest = blankOut(c.rest, word.Offset, words[i].End)
	}
	return nil
}

// offsetOf is where in an option's value the fault is.
func offsetOf(err error) int {
	if placed, ok := errors.AsType[*lex.Error](err); ok {
		return placed.Offset
	}
	return 0
}

func (c *call) setDefaults() error {
	c.options = map[string]optionValue{}
	for _, o := range c.command.options {
		if o.spec().fallback == "" {
			continue
		}
		value, err := o.read(o.spec().fallback)
		if err != nil {
			return err
		}
		c.options[o.spec().long] = value
	}
	return nil
}

// splitOptions reads one word: a long option, or short ones that share it, as in -cn5.
func (c *call) splitOptions(word query.Word) (options []typedOption, err error) {
	text := c.line[word.Offset:word.End]
	if strings.HasPrefix(text, "--") {
		name, _, _ := strings.Cut(text, "=")
		typed, err := c.readOption(word, name, word.Offset+len(name))
		return []typedOption{typed}, err
	}
	for at := word.Offset + 1; at < word.End; at++ {
		typed, err := c.readOption(word, "-"+c.line[at:at+1], at+1)
		if err != nil {
			return nil, err
		}
		options = append(options, typed)
		if !typed.option.spec().isSwitch() {
			break // The rest of the word was its value.
		}
	}
	return options, nil
}

// readOption finds the option with a name, which ends at an offset within word, and
// the value that is attached to it.
func (c *call) readOption(word query.Word, name string, end int) (typedOption, error) {
	typed := typedOption{option: c.command.optionNamed(name)}
	if typed.option == nil {
		return typed, c.unknownOption(word)
	}
	spec := typed.option.spec()
	attached, hasEquals := strings.CutPrefix(c.line[end:word.End], "=")
	if spec.isSwitch() && hasEquals {
		return typed, lex.Errorf(end, "--%s takes no value", spec.long)
	}
	if name == "--no-"+spec.long {
		typed.value = &query.Word{Text: "false", Offset: word.Offset, End: word.End}
	}
	if spec.isSwitch() || attached == "" && !hasEquals {
		return typed, nil
	}
	typed.value = &query.Word{Offset: word.End - len(attached), End: word.End}
	if unquoted := query.Words(attached); len(unquoted) > 0 {
		typed.value.Text = unquoted[0].Text
	}
	return typed, nil
}

// optionNamed takes a name with its dashes. It is nil if the command has no such option.
func (cmd *command) optionNamed(name string) anyOption {
	for _, o := range cmd.options {
		spec := o.spec()
		if name == "--"+spec.long || spec.short != "" && name == "-"+spec.short || spec.negatable && name == "--no-"+spec.long {
			return o
		}
	}
	return nil
}

func (c *call) unknownOption(word query.Word) error {
	names := c.command.optionNames()
	name, _, _ := strings.Cut(word.Text, "=")
	hint := lex.Suggest(name, names)
	if name == "--help" || name == "-h" {
		hint = "; write: help " + c.command.name
	}
	if hint == "" && len(names) > 0 {
		hint = "; it has " + strings.Join(names, ", ")
	}
	return lex.Errorf(word.Offset, "%s has no option %s%s", c.command.name, name, hint)
}
