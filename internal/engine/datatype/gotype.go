package datatype

import (
	"reflect"
	"sync"

	"github.com/simrun-hpc/simrun/internal/fault"
)

var goScalars = [...]*Type{
	reflect.Bool: Bool, reflect.Int: Int64, reflect.Uint: Uint64, reflect.Uintptr: Uint64,
	reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
	reflect.Float32: Float32, reflect.Float64: Float64, reflect.Complex64: Complex64, reflect.Complex128: Complex128,
}

var goComposites sync.Map // reflect.Type to *Type

// For gives the datatype of a Go type that holds no pointers. A struct's padding counts as bytes of
// data, so that a slice of any such type is contiguous.
func For[T any]() (*Type, error) { return forGoType(reflect.TypeFor[T](), reflect.TypeFor[T]()) }

func forGoType(part, whole reflect.Type) (*Type, error) {
	if kind := part.Kind(); int(kind) < len(goScalars) {
		return goScalars[kind], nil
	}
	if t, ok := goComposites.Load(part); ok {
		return t.(*Type), nil
	}
	return describeComposite(part, whole)
}

// describeComposite stands apart because it allocates even on entry, and every Go message looks its type up.
func describeComposite(part, whole reflect.Type) (*Type, error) {
	var b builder
	switch part.Kind() {
	case reflect.Array:
		element, err := forGoType(part.Elem(), whole)
		if err != nil {
			return nil, err
		}
		b.add(0, part.Len(), element.size, element)
	case reflect.Struct:
		for field := range part.Fields() {
			t, err := forGoType(field.Type, whole)
			if err != nil {
				return nil, err
			}
			b.add(b.made.size, int(field.Offset)-b.made.size, 1, Byte)
			b.add(int(field.Offset), 1, 0, t)
		}
		b.add(b.made.size, int(part.Size())-b.made.size, 1, Byte)
	default:
		return nil, fault.New(fault.Type, "the element type %v holds a pointer (in %v)", whole, part).
			Advise("Ranks do not share a heap. Use numbers, booleans, and arrays and structs of them.")
	}
	t, _ := goComposites.LoadOrStore(part, b.assemble())
	return t.(*Type), nil
}
