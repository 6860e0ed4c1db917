package dartvm

// This file reads a static field of a running program, and the objects behind it, without running any of its code.

import (
	"context"
	"errors"
	"slices"
)

func (v instanceRef) isObject() bool { return v.Kind == "PlainInstance" }

func (v instanceRef) hasEntries() bool { return v.Length != nil && *v.Length > 0 }

// instance is an object with its fields, or a list with its elements.
type instance struct {
	Fields []struct {
		Declaration declarationRef `json:"decl"`
		Value       instanceRef    `json:"value"`
	} `json:"fields"`
	Elements []instanceRef `json:"elements"`
}

// field is the zero instanceRef if the object has no such field.
func (o instance) field(name string) instanceRef {
	for _, field := range o.Fields {
		if field.Declaration.Name == name {
			return field.Value
		}
	}
	return instanceRef{}
}

// static names a static field.
type static struct{ library, class, field string }

var errNoStatic = errors.New("the program has no such field")

// findStatic is the id of a field.
func (z idZone) findStatic(ctx context.Context, classes []declarationRef, wanted static) (string, error) {
	i := slices.IndexFunc(classes, func(class declarationRef) bool {
		return class.Name == wanted.class && class.libraryURI() == wanted.library
	})
	if i < 0 {
		return "", errNoStatic
	}
	var class struct {
		Fields []declarationRef `json:"fields"`
	}
	if err := z.getObject(ctx, classes[i].ID, &class); err != nil {
		return "", err
	}
	i = slices.IndexFunc(class.Fields, func(field declarationRef) bool { return field.Name == wanted.field })
	if i < 0 {
		return "", errNoStatic
	}
	return class.Fields[i].ID, nil
}

// readStatic is the object in a field. It is empty if the field is null or not set yet.
func (z idZone) readStatic(ctx context.Context, field string) (o instance, _ error) {
	var answer struct {
		Value instanceRef `json:"staticValue"`
	}
	if err := z.getObject(ctx, field, &answer); err != nil || !answer.Value.isObject() {
		return o, err
	}
	return o, z.getObject(ctx, answer.Value.ID, &o)
}

// classes lists those of the zone's isolate. The shorter list of scripts would not do: it
// gives one that has a mixin the id of some library that applies it.
func (z idZone) classes(ctx context.Context) ([]declarationRef, error) {
	var answer struct {
		Classes []declarationRef `json:"classes"`
	}
	err := z.client.Call(ctx, "getClassList", objectParams{Isolate: z.isolate.ID}, &answer)
	return answer.Classes, err
}
