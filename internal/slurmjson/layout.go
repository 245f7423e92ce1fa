// Package slurmjson reads and writes the bodies of Slurm's REST API.
//
// It writes the types generated from the spec, in JSON or YAML, as one version of the API has them: every field
// of that version and no other, never null, and no number wider than declared. It reads any version's request
// leniently, and keeps track of the fields that nobody asked for.
package slurmjson

import (
	"cmp"
	"math"
	"reflect"
	"strconv"
	"strings"

	"sluice/internal/limit"
)

// Version is the last number of a version of the API: 44 for v0.0.44.
type Version int

func (v Version) String() string { return "v0.0." + strconv.Itoa(int(v)) }

// Stream is a list whose items are made as it is written. It may yield the same pointer each time.
type Stream[T any] func(yield func(*T) bool)

type stream interface {
	each(yield func(reflect.Value) bool)
}

func (s Stream[T]) each(yield func(reflect.Value) bool) {
	if s != nil {
		s(func(item *T) bool { return yield(reflect.ValueOf(item).Elem()) })
	}
}

var limitType = reflect.TypeFor[limit.Limit]()

func limitAt(v reflect.Value) *limit.Limit { return v.Addr().Interface().(*limit.Limit) }

// field is one field of a generated struct, as its tags describe it.
type field struct {
	reflect.StructField
	name string
	most int64
}

// fieldsIn returns the fields that a struct has in one version.
func fieldsIn(t reflect.Type, version Version) []field {
	var fields []field
	for i := range t.NumField() {
		f := field{StructField: t.Field(i), most: math.MaxInt64}
		since, _ := strconv.Atoi(f.Tag.Get("since"))
		until, _ := strconv.Atoi(f.Tag.Get("until"))
		if int(version) < since || until != 0 && int(version) > until {
			continue
		}
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		f.name = cmp.Or(f.Tag.Get("name"), key)
		if f.Tag.Get("bits") == "32" {
			f.most = math.MaxInt32
		}
		fields = append(fields, f)
	}
	return fields
}
