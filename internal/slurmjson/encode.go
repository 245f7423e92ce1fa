package slurmjson

import (
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"sluice/internal/memo"
)

// flushSize is how much of a stream is gathered for one write.
const flushSize = 64 << 10

// Encoder writes one object, which may be put together from several structs.
type Encoder struct {
	printer
	out     io.Writer
	version Version
	err     error
}

var encoders = sync.Pool{New: func() any { return new(Encoder) }}

// NewEncoder begins an object. Nothing reaches out before Close, unless a stream is long.
func NewEncoder(out io.Writer, version Version, yaml bool) *Encoder {
	e := encoders.Get().(*Encoder)
	*e = Encoder{printer: printer{text: e.text[:0], yaml: yaml}, out: out, version: version}
	e.open('{')
	return e
}

// Indent gives each value of JSON a line of its own. Call it before Fields.
func (e *Encoder) Indent() { e.indent = !e.yaml }

// Fields adds the fields of the struct that value points to.
func (e *Encoder) Fields(value any) {
	v := reflect.ValueOf(value).Elem()
	e.members(v, membersOf(v.Type(), e.version))
}

// Close ends the object and the encoder's use. It returns the first error of writing.
func (e *Encoder) Close() error {
	e.close('}')
	e.text = append(e.text, '\n')
	e.flush()
	err := e.err
	e.out = nil
	encoders.Put(e)
	return err
}

func (e *Encoder) flush() {
	if e.err == nil {
		_, e.err = e.out.Write(e.text)
	}
	e.text = e.text[:0]
}

type writeFunc func(*Encoder, reflect.Value)

type member struct {
	index    int
	key      key
	optional bool
	write    writeFunc
}

type versionedType struct {
	reflect.Type
	version Version
}

var knownMembers memo.Table[versionedType, []member]

func membersOf(t reflect.Type, version Version) []member {
	return knownMembers.Get(versionedType{t, version}, func() (members []member) {
		for _, f := range fieldsIn(t, version) {
			members = append(members, member{
				f.Index[0], keyOf(f.name), f.Type.Kind() == reflect.Pointer, writerOf(f.Type, version, f.most),
			})
		}
		return members
	})
}

func (e *Encoder) members(v reflect.Value, members []member) {
	for i := range members {
		m := &members[i]
		if value := v.Field(m.index); !m.optional || !value.IsNil() {
			e.key(m.key)
			m.write(e, value)
		}
	}
}

func writerOf(t reflect.Type, version Version, most int64) writeFunc {
	if t == limitType {
		return func(e *Encoder, v reflect.Value) { e.wrapped(*limitAt(v), most) }
	}
	switch t.Kind() {
	case reflect.String:
		return func(e *Encoder, v reflect.Value) { e.string(v.String()) }
	case reflect.Bool:
		return func(e *Encoder, v reflect.Value) { e.bool(v.Bool()) }
	case reflect.Int64:
		return func(e *Encoder, v reflect.Value) { e.int(min(v.Int(), most)) }
	case reflect.Float32, reflect.Float64:
		return func(e *Encoder, v reflect.Value) { e.text = strconv.AppendFloat(e.scalar(), v.Float(), 'f', -1, 64) }
	case reflect.Struct:
		members := membersOf(t, version)
		return func(e *Encoder, v reflect.Value) {
			e.open('{')
			e.members(v, members)
			e.close('}')
		}
	case reflect.Pointer:
		write := writerOf(t.Elem(), version, most)
		return func(e *Encoder, v reflect.Value) { write(e, v.Elem()) }
	case reflect.Slice:
		return sliceWriter(writerOf(t.Elem(), version, math.MaxInt64))
	case reflect.Map:
		return mapWriter(writerOf(t.Elem(), version, math.MaxInt64))
	case reflect.Func:
		item := t.In(0).In(0).Elem()
		return streamWriter(writerOf(item, version, math.MaxInt64))
	}
	return nil // the items of the retired lists and objects, which have no type and are always empty
}

func sliceWriter(write writeFunc) writeFunc {
	return func(e *Encoder, v reflect.Value) {
		e.open('[')
		for i := range v.Len() {
			e.item()
			write(e, v.Index(i))
		}
		e.close(']')
	}
}

func mapWriter(write writeFunc) writeFunc {
	return func(e *Encoder, v reflect.Value) {
		e.open('{')
		if v.Len() > 0 {
			values := make(map[string]reflect.Value, v.Len())
			for name, value := range v.Seq2() {
				values[name.String()] = value
			}
			for _, name := range slices.Sorted(maps.Keys(values)) {
				e.key(keyOf(name))
				write(e, values[name])
			}
		}
		e.close('}')
	}
}

func streamWriter(write writeFunc) writeFunc {
	return func(e *Encoder, v reflect.Value) {
		e.open('[')
		v.Interface().(stream).each(func(item reflect.Value) bool {
			e.item()
			write(e, item)
			if len(e.text) >= flushSize {
				e.flush()
			}
			return e.err == nil
		})
		e.close(']')
	}
}
