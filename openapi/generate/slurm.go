package main

import (
	"fmt"
	"strings"

	"sluice/openapi"
)

// forSlurm reshapes one of Slurm's families for the code that serves it. Requests are read leniently by
// slurmjson, so the routes bind only their paths. Replies are written by slurmjson, which takes names, versions
// and widths from tags, so every integer is an int64 and every enum a string.
func forSlurm(document openapi.Document) {
	openapi.Walk(document, func(object openapi.Document) {
		if _, isOperation := object["operationId"]; isOperation {
			delete(object, "parameters")
			delete(object, "requestBody")
		}
		delete(object, "enum")
		properties, _ := object["properties"].(openapi.Document)
		if properties != nil {
			delete(object, "allOf") // the envelope, which is written apart from the payload
		}
		for _, property := range properties {
			tag(property.(openapi.Document), object["x-sparse"] == true)
		}
	})
}

// tag prepares one property. In a sparse object each is a pointer, which is written only where it is set.
func tag(property openapi.Document, sparse bool) {
	tags := openapi.Document{}
	for _, key := range []string{"name", "since", "until"} {
		if value, given := property["x-"+key]; given {
			tags[key] = fmt.Sprint(value)
		}
	}
	if property["format"] == "int32" || holdsNarrowNumber(property) {
		tags["bits"] = "32"
	}
	if property["type"] == "integer" {
		property["format"] = "int64"
	}
	if len(tags) == 0 && !sparse {
		return
	}
	if target, isReference := property["$ref"]; isReference {
		delete(property, "$ref")
		property["allOf"] = []any{openapi.Document{"$ref": target}}
	}
	property["x-oapi-codegen-extra-tags"] = tags
	if sparse {
		property["x-go-type-skip-optional-pointer"] = false
	}
}

func holdsNarrowNumber(property openapi.Document) bool {
	if wrapped, isWrapped := property["allOf"].([]any); isWrapped {
		property = wrapped[0].(openapi.Document)
	}
	target, _ := property["$ref"].(string)
	return strings.HasSuffix(target, "uint16_no_val_struct") || strings.HasSuffix(target, "uint32_no_val_struct")
}
