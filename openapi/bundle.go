// Package openapi holds the hand-written spec. Each folder is one family of schemas, split into files by
// resource; a family's files are merged into one document, so they refer to each other by "#/components/...".
package openapi

import (
	"embed"
	"fmt"
	"io/fs"
	"path"

	"go.yaml.in/yaml/v3"
)

//go:embed */*.yaml
var files embed.FS

// Document is an OpenAPI document, or any object inside one.
type Document = map[string]any

// Bundle merges the files of one family.
func Bundle(family string) (Document, error) {
	names, err := fs.Glob(files, path.Join(family, "*.yaml"))
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no spec files in %s", family)
	}
	whole := Document{}
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var part Document
		if err := yaml.Unmarshal(text, &part); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if err := Merge(whole, part); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return whole, nil
}

// Merge adds part to whole, and fails where both give a value that is not an object.
func Merge(whole, part Document) error {
	for key, value := range part {
		present, taken := whole[key]
		if !taken {
			whole[key] = value
			continue
		}
		into, presentIsObject := present.(Document)
		from, valueIsObject := value.(Document)
		if !presentIsObject || !valueIsObject {
			return fmt.Errorf("%s is defined twice", key)
		}
		if err := Merge(into, from); err != nil {
			return fmt.Errorf("%s.%w", key, err)
		}
	}
	return nil
}

// Walk calls visit with every object inside value, an outer one before those that it holds.
func Walk(value any, visit func(Document)) {
	switch value := value.(type) {
	case Document:
		visit(value)
		for _, inner := range value {
			Walk(inner, visit)
		}
	case []any:
		for _, inner := range value {
			Walk(inner, visit)
		}
	}
}
