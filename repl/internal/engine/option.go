package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/query"
)

// option is an option whose value is a T. The same variable stands in a command's
// row, and reads the value when the command runs.
type option[T any] struct {
	optionSpec
	parse func(text string) (T, error)
}

// optionSpec is what parsing, completion and help know of an option of any type.
type optionSpec struct {
	long, short string
	// placeholder stands for the value in the help. A switch has none.
	placeholder string
	help        string
	// fallback is the default, as it would be typed. Without one, that is the zero value.
	fallback string
	choices  []string
	isPath   bool
	// isValue says that it takes a value of the language, such as .name.
	isValue bool
	// negatable lets --no-NAME turn a switch off again.
	negatable bool
}

// anyOption is an option of any type.
type anyOption interface {
	spec() *optionSpec
	read(text string) (optionValue, error)
}

// optionValue is the value of an option in one call.
type optionValue struct {
	// value has the type of its option, which alone takes it out again.
	value any
	// word is where it was typed, unless it is the default.
	word *query.Word
	// earlier is what it replaced, if the option was typed before.
	earlier *optionValue
}

func (o *optionSpec) spec() *optionSpec { return o }

func (o *option[T]) read(text string) (optionValue, error) {
	value, err := o.parse(text)
	return optionValue{value: value}, err
}

// of is the option's value, or else the command's default. It is the zero value
// for a command that has no such option.
func (o *option[T]) of(c *call) (value T) {
	if found, ok := c.options[o.long]; ok {
		return found.value.(T)
	}
	return value
}

// all is each value that was typed, in order.
func (o *option[T]) all(c *call) (values []T) {
	for found := new(c.options[o.long]); found != nil && found.word != nil; found = found.earlier {
		values = append(values, found.value.(T))
	}
	slices.Reverse(values)
	return values
}

// given reports whether the option was typed.
func (o *optionSpec) given(c *call) bool { return c.options[o.long].word != nil }

// word is the value as it was typed. The option must have been given.
func (o *optionSpec) word(c *call) query.Word { return *c.options[o.long].word }

// errorf is an error at the option, which must have been given.
func (o *optionSpec) errorf(c *call, format string, args ...any) error {
	return lex.Errorf(o.word(c).Offset, format, args...)
}

// with is the option with another default and help, for one command's row.
func (o *option[T]) with(fallback, help string) *option[T] {
	variant := *o
	variant.fallback = fallback
	variant.help = help
	return &variant
}

func (o *optionSpec) isSwitch() bool { return o.placeholder == "" }

func (o *optionSpec) usage() string {
	usage := "--" + o.long
	if o.short != "" {
		usage = "-" + o.short + ", " + usage
	}
	return strings.TrimSpace(usage + " " + o.placeholder)
}

func (o *optionSpec) meaning() string {
	if o.fallback == "" || o.fallback == "-1" {
		return o.help
	}
	return o.help + " (default " + o.fallback + ")"
}

func switchOption(spec optionSpec) *option[bool] {
	return &option[bool]{spec, strconv.ParseBool}
}

// textOption needs a placeholder in its spec.
func textOption(spec optionSpec) *option[string] {
	return &option[string]{spec, func(text string) (string, error) { return text, nil }}
}

// pathOption needs a placeholder in its spec.
func pathOption(spec optionSpec) *option[string] {
	spec.isPath = true
	return textOption(spec)
}

// limitOption takes a number, where -1 is no limit.
func limitOption(spec optionSpec) *option[int] {
	spec.placeholder = "N"
	return &option[int]{spec, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < -1 {
			return 0, fmt.Errorf("%q is no number; -1 means no limit", text)
		}
		return n, nil
	}}
}

func sizeOption(spec optionSpec) *option[int64] {
	spec.placeholder = "SIZE"
	return &option[int64]{spec, lex.ParseSize}
}

// durationOption takes a bare number for seconds.
func durationOption(spec optionSpec) *option[time.Duration] {
	spec.placeholder = "DURATION"
	return &option[time.Duration]{spec, func(text string) (time.Duration, error) {
		withUnit := text
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			withUnit += "s"
		}
		duration, err := time.ParseDuration(withUnit)
		if err != nil || duration <= 0 {
			return 0, fmt.Errorf("%q is no duration, such as 30s, 5m or 1h30m", text)
		}
		return duration, nil
	}}
}

// choiceOption takes one of some words, by default the first.
func choiceOption[T ~string](spec optionSpec, choices ...T) *option[T] {
	for _, choice := range choices {
		spec.choices = append(spec.choices, string(choice))
	}
	spec.placeholder = strings.Join(spec.choices, "|")
	spec.fallback = spec.choices[0]
	return &option[T]{spec, func(text string) (T, error) {
		if !slices.Contains(spec.choices, text) {
			return "", fmt.Errorf("%q is none of %s", text, strings.Join(spec.choices, ", "))
		}
		return T(text), nil
	}}
}
