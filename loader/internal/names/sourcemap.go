package names

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sourceMap is the keys of a source map that heapsh reads.
type sourceMap struct {
	Version    int      `json:"version"`
	SourceRoot string   `json:"sourceRoot,omitempty"`
	Sources    []string `json:"sources"`
	Names      []string `json:"names"`
	Mappings   *string  `json:"mappings"`
	// Sections is what an index map has in place of the above.
	Sections []struct {
		Offset struct{ Line, Column int }
		Map    sourceMap
	} `json:"sections,omitempty"`
	Dart struct {
		Minified struct {
			// Global alternates a name in the build with an index into Names, all joined by commas.
			Global string `json:"global"`
		} `json:"minified_names"`
		Frames string `json:"frames"`
	} `json:"x_org_dartlang_dart2js,omitzero"`
	// Snapshot is only there if the file is a V8 heap snapshot.
	Snapshot *struct{} `json:"snapshot,omitempty"`
}

func parseSourceMap(text []byte, folder string) (*Map, error) {
	var file sourceMap
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, jsonError("source map", text, err)
	}
	if file.Sections != nil {
		return parseIndexMap(&file, folder)
	}
	if err := file.check(); err != nil {
		return nil, err
	}
	m := &Map{Kind: JavaScript, IsDart: slices.ContainsFunc(file.Sources, isDartSDK)}
	// dart2wasm names classes by their numbers, and has its own part of the SDK.
	if strings.HasPrefix(file.Dart.Minified.Global, "Class1,") || slices.ContainsFunc(file.Sources, isWasmSDK) {
		m.Kind = Wasm
	}
	if m.IsDart {
		m.mappings, m.names = *file.Mappings, file.Names
	}
	var err error
	if m.Originals, err = file.originals(); err != nil {
		return nil, err
	}
	sources := sourcesOf(&file, folder)
	whole, err := parseSection(&file, sources)
	if err != nil {
		return nil, err
	}
	m.sections = []section{whole}
	if m.inlining, err = parseFrames(file.Dart.Frames, sources, file.Names); err != nil {
		return nil, err
	}
	return m, nil
}

func isDartSDK(source string) bool { return strings.HasPrefix(source, "org-dartlang-sdk:") }

func isWasmSDK(source string) bool {
	return isDartSDK(source) && strings.Contains(source, "/_internal/wasm/")
}

// parseIndexMap reads a map that joins those of several pieces of a bundle.
func parseIndexMap(file *sourceMap, folder string) (*Map, error) {
	m := &Map{Kind: JavaScript}
	for i, part := range file.Sections {
		if err := part.Map.check(); err != nil {
			return nil, fmt.Errorf("section %d of the source map: %w", i+1, err)
		}
		s, err := parseSection(&part.Map, sourcesOf(&part.Map, folder))
		if err != nil {
			return nil, err
		}
		s.line = part.Offset.Line
		s.column = part.Offset.Column
		m.sections = append(m.sections, s)
	}
	return m, nil
}

func (file *sourceMap) check() error {
	switch {
	case file.Snapshot != nil:
		return errors.New("this is a heap snapshot; " + wanted)
	case file.Mappings == nil:
		return errors.New(`this JSON is no source map: it has no "mappings"; ` + wanted)
	case file.Version != 3:
		return fmt.Errorf("this source map has version %d, and only version 3 is known", file.Version)
	}
	return nil
}

func (file *sourceMap) originals() (map[string]string, error) {
	list := file.Dart.Minified.Global
	if list == "" {
		return map[string]string{}, nil
	}
	parts := strings.Split(list, ",")
	if len(parts)%2 != 0 {
		return nil, errors.New("the source map is damaged: its minified names do not make pairs")
	}
	originals := make(map[string]string, len(parts)/2)
	for i := 0; i < len(parts); i += 2 {
		index, err := strconv.Atoi(parts[i+1])
		if err != nil || index < 0 || index >= len(file.Names) {
			return nil, fmt.Errorf("the source map is damaged: %.40q is to be name %.40q of its %d", parts[i], parts[i+1], len(file.Names))
		}
		originals[parts[i]] = file.Names[index]
	}
	return originals, nil
}
