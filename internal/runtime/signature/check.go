package signature

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// CheckPlain checks that a type is numbers alone, which a device can copy.
func CheckPlain(t reflect.Type) error {
	if t.Size() == 0 {
		return fmt.Errorf("%v is empty", t)
	}
	if bad := firstReference(t); bad == t {
		return fmt.Errorf("a device cannot use %v", t)
	} else if bad != nil {
		return fmt.Errorf("a device cannot use %v, which holds a %v", t, bad)
	}
	return nil
}

func firstReference(t reflect.Type) reflect.Type {
	switch {
	case t.Kind() <= reflect.Complex128:
		return nil
	case t.Kind() == reflect.Array:
		return firstReference(t.Elem())
	case t.Kind() != reflect.Struct:
		return t
	}
	for field := range t.Fields() {
		if bad := firstReference(field.Type); bad != nil {
			return bad
		}
	}
	return nil
}

// CheckValue checks that a Go type has a layout. Any plain type suits a nil one.
func CheckValue(t reflect.Type, l *ir.Layout) error {
	if err := CheckPlain(t); err != nil || l == nil {
		return err
	}
	return match(t, l, "")
}

// CheckElement is CheckValue for what a pointer points at, where numbers and
// vectors of them may stand for each other.
func CheckElement(t reflect.Type, l *ir.Layout) error {
	if err := CheckPlain(t); err != nil || l == nil {
		return err
	}
	inner := l
	for inner.Elem != nil {
		inner = inner.Elem
	}
	// Go's packed [3]float32 is not a float3, which is padded.
	if inner.Scalar != "" && onlyOf(t, inner.Scalar) && (inner.Len != 3 || t.Size()%uintptr(inner.Size) == 0 || isNumber(t)) {
		return nil
	}
	return match(t, l, "")
}

func isNumber(t reflect.Type) bool { return t.Kind() < reflect.Complex64 }

// onlyOf reports whether all the numbers in a type are of one scalar type.
func onlyOf(t reflect.Type, scalar string) bool {
	name := t.Kind().String()
	switch t.Kind() {
	case reflect.Array:
		return onlyOf(t.Elem(), scalar)
	case reflect.Struct:
		fields := fieldsOf(t)
		return len(fields) > 0 && !slices.ContainsFunc(fields, func(f reflect.StructField) bool { return !onlyOf(f.Type, scalar) })
	case reflect.Int:
		name = fmt.Sprint("int", t.Bits())
	case reflect.Uint, reflect.Uintptr:
		name = fmt.Sprint("uint", t.Bits())
	case reflect.Complex64, reflect.Complex128:
		name = fmt.Sprint("float", t.Bits()/2)
	}
	return name == GoScalar(scalar) || name == "uint8" && scalar == "char" // text is bytes in Go
}

// fieldsOf returns the fields of a struct that are not padding.
func fieldsOf(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Name == "_" })
}

// match compares a type with a layout. path names the field that they belong to.
func match(t reflect.Type, l *ir.Layout, path string) error {
	fail := func(format string, args ...any) error {
		if path != "" {
			format = "field " + path + ": " + format
		}
		return fmt.Errorf(format, args...)
	}
	switch {
	case l.Scalar != "":
		if !onlyOf(t, l.Scalar) || int64(t.Size()) != l.Size {
			wanted := GoScalar(l.Scalar)
			if l.Len > 1 {
				wanted = fmt.Sprintf("[%d]%s", Stored(l), wanted)
			}
			return fail("%s needs Go's %s, not %v", l.Name, wanted, t)
		}
	case l.Elem != nil:
		if t.Kind() != reflect.Array || t.Len() != l.Len {
			return fail("it needs an array of %d, not %v", l.Len, t)
		}
		return match(t.Elem(), l.Elem, path)
	case l.Union: // no one member is the right one
	case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8: // Go has no packed structs
	case t.Kind() != reflect.Struct:
		return fail("%s needs a Go struct, not %v", l.Name, t)
	default:
		if err := matchFields(t, l, path); err != nil {
			return err
		}
	}
	if int64(t.Size()) != l.Size {
		return fail("%s has %d bytes, and %v has %d%s", l.Name, l.Size, t, t.Size(), padAdvice(l.Size-int64(t.Size()), "at its end"))
	}
	return nil
}

func padAdvice(bytes int64, where string) string {
	if bytes <= 0 {
		return ""
	}
	return fmt.Sprintf("; put _ [%d]byte %s", bytes, where)
}

func bare(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func matchFields(t reflect.Type, l *ir.Layout, path string) error {
	if path != "" {
		path += "."
	}
	fields := fieldsOf(t)
	for i, c := range l.Fields {
		if i == len(fields) {
			return fmt.Errorf("field %s%s of %s is missing from %v", path, c.Name, l.Name, t)
		}
		f := fields[i]
		// Names may differ, but not in a way that shows the order to be wrong.
		namesake := func(other reflect.StructField) bool { return bare(other.Name) == bare(c.Name) }
		if !strings.HasPrefix(bare(f.Name), bare(c.Name)) && slices.ContainsFunc(fields, namesake) {
			return fmt.Errorf("field %s%s: %s has %s in its place", path, f.Name, l.Name, c.Name)
		}
		if err := match(f.Type, c.Layout, path+f.Name); err != nil {
			return err
		}
		if int64(f.Offset) != c.Offset {
			return fmt.Errorf("field %s%s is at byte %d in %v, and %s is at byte %d in %s%s",
				path, f.Name, f.Offset, t, c.Name, c.Offset, l.Name, padAdvice(c.Offset-int64(f.Offset), "before it"))
		}
	}
	if len(fields) > len(l.Fields) {
		return fmt.Errorf("field %s%s of %v is not in %s; name padding _", path, fields[len(l.Fields)].Name, t, l.Name)
	}
	return nil
}
