// Package datafile reads and writes a kernel's data as .npy, CSV, PNG or raw
// bytes, converting between a file's numbers and the kernel's layout.
//
// Nothing is silently misread. A number that does not fit its type is an error,
// though floating point is rounded; where a file could mean two things, the
// error says so, and a Dialect settles it. Memory use is in proportion to the file.
package datafile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// Element is the layout of one value in memory: a number, a vector or a struct.
type Element struct {
	Name   string
	Size   int
	fields []field
}

// field is one number of an element.
type field struct {
	scalar
	offset int
}

// maxElementSize bounds the list of fields, which has an entry for each number.
const maxElementSize = 16 << 20

// ElementOf returns the element of a C type. A union counts as its first member.
func ElementOf(l *ir.Layout) (Element, error) {
	e := Element{Name: l.Name, Size: int(l.Size)}
	if l.Size <= maxElementSize {
		e.addFields(l, 0)
	}
	if len(e.fields) == 0 {
		return e, fmt.Errorf("%s is empty, or too large for one element", l.Name)
	}
	return e, nil
}

func (e *Element) addFields(l *ir.Layout, offset int) {
	switch {
	case l.Scalar != "":
		s, ok := scalarNamed(l.Scalar)
		if !ok {
			s = scalar{unsigned, int(l.Size)} // a pointer
		}
		for i := range l.Len {
			e.fields = append(e.fields, field{s, offset + i*s.size})
		}
	case l.Elem != nil && l.Elem.Size > 0:
		for i := range l.Len {
			e.addFields(l.Elem, offset+i*int(l.Elem.Size))
		}
	default:
		for i, f := range l.Fields {
			if i == 0 || !l.Union {
				e.addFields(f.Layout, offset+int(f.Offset))
			}
		}
	}
}

// uniform returns the type of the element's numbers, if they all have the same.
func (e Element) uniform() (scalar, error) {
	for _, f := range e.fields {
		if f.scalar != e.fields[0].scalar {
			return scalar{}, fmt.Errorf("%s mixes types of number, so only CSV and raw files can hold it", e.Name)
		}
	}
	return e.fields[0].scalar, nil
}

func (e Element) hasFloats() bool {
	return slices.ContainsFunc(e.fields, func(f field) bool { return f.kind == floating })
}

// Array is elements as a kernel sees them.
type Array struct {
	Element
	Shape []int // in elements, the slowest dimension first
	Data  []byte
	Notes []string // on how a file was understood
}

// Len returns the number of elements.
func (a *Array) Len() int { return len(a.Data) / a.Size }

// String describes the array, with the fastest dimension first: "640x480 uchar4".
func (a *Array) String() string {
	sizes := make([]string, len(a.Shape))
	for i, n := range a.Shape {
		sizes[len(sizes)-1-i] = strconv.Itoa(n)
	}
	return strings.Join(sizes, "x") + " " + a.Name
}

// newArray returns zeros with room for numbers of a shape.
func newArray(e Element, numbers ...int) (*Array, error) {
	count := 1
	for _, n := range numbers {
		count *= n
	}
	each := len(e.fields)
	switch {
	case count == 0:
		return nil, fmt.Errorf("there are no numbers")
	case count%each != 0:
		return nil, fmt.Errorf("%d numbers do not make whole elements of %s, which has %d", count, e.Name, each)
	}
	a := &Array{Element: e, Shape: []int{count / each}, Data: make([]byte, count/each*e.Size)}
	switch last := len(numbers) - 1; {
	case last < 1:
	case numbers[last] == each && each > 1:
		a.Shape = numbers[:last]
	case numbers[last]%each == 0:
		a.Shape = append(numbers[:last:last], numbers[last]/each)
	default:
		a.Notes = []string{fmt.Sprintf("rows of %d numbers were run together, as %s has %d", numbers[last], e.Name, each)}
	}
	return a, nil
}

func (a *Array) count() int { return a.Len() * len(a.fields) }

// slot returns the type and the bytes of the array's i'th number.
func (a *Array) slot(i int) (scalar, []byte) {
	f := a.fields[i%len(a.fields)]
	return f.scalar, a.Data[i/len(a.fields)*a.Size+f.offset:][:f.size]
}

func (a *Array) get(i int) number {
	s, data := a.slot(i)
	return s.load(data)
}

func (a *Array) set(i int, n number) error {
	s, data := a.slot(i)
	return s.store(data, n)
}

// ParseList reads numbers that are separated by commas, as on a command line.
func ParseList(text string, e Element) (*Array, error) {
	words := strings.Split(text, ",")
	a, err := newArray(e, len(words))
	for i := 0; err == nil && i < len(words); i++ {
		s, data := a.slot(i)
		err = s.parse(data, strings.TrimSpace(words[i]))
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Text returns the numbers with a separator between them, and a line for each
// element, or for each row if the array has rows.
func (a *Array) Text(separator byte) []byte {
	perLine := len(a.fields)
	if len(a.Shape) > 1 {
		perLine *= a.Shape[len(a.Shape)-1]
	}
	var text []byte
	for i := range a.count() {
		s, data := a.slot(i)
		text = append(s.appendText(text, data), separator)
		if (i+1)%perLine == 0 {
			text[len(text)-1] = '\n'
		}
	}
	return text
}
