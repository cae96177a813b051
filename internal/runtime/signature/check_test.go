package signature

import (
	"image/color"
	"reflect"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

func TestCheckElement(t *testing.T) {
	field := func(name string, offset int64, l *ir.Layout) ir.Field {
		return ir.Field{Name: name, Offset: offset, Layout: l}
	}
	point := &ir.Layout{Name: "point", Size: 8, Fields: []ir.Field{field("x", 0, Builtin("int")), field("y_max", 4, Builtin("int"))}}
	path := &ir.Layout{Name: "path", Size: 32, Fields: []ir.Field{
		field("tag", 0, Builtin("uchar")), field("points", 8, &ir.Layout{Size: 16, Len: 2, Elem: point}),
	}}
	type xy struct{ X, YMax int32 }
	type loose struct {
		Tag    byte
		_      [7]byte
		Points [2]xy
	}
	for _, c := range []struct {
		value  any
		layout *ir.Layout
		want   string
	}{
		{float32(0), Builtin("float4"), ""},
		{float32(0), Builtin("float3"), ""},
		{[4]float32{}, Builtin("float"), ""},
		{color.NRGBA{}, Builtin("uchar4"), ""},
		{complex64(0), Builtin("float2"), ""},
		{byte(0), Builtin("char"), ""},
		{uint16(0), Builtin("half"), ""},
		{xy{}, nil, ""},
		{xy{}, point, ""},
		{[8]byte{}, point, ""},
		{struct{ A, B int32 }{}, point, ""},
		{struct {
			Tag    byte
			_      [7]byte
			Points [2]xy
			_      int64
		}{}, path, ""},

		{[3]float32{}, Builtin("float3"), "float3 needs Go's [4]float32, not [3]float32"},
		{float64(0), Builtin("float"), "float needs Go's float32, not float64"},
		{uint32(0), Builtin("int"), "int needs Go's int32, not uint32"},
		{struct{ _ int32 }{}, Builtin("float"), "float needs"},
		{struct{}{}, nil, "is empty"},
		{struct{ P [1]*int }{}, nil, "holds a *int"},
		{int64(0), point, "point needs a Go struct"},
		{struct{ YMax, X int32 }{}, point, "field YMax: point has x in its place"},
		{struct{ X int32 }{}, point, "field y_max of point is missing"},
		{struct{ X, Y, Z int32 }{}, point, "field Z of"},
		{loose{}, path, "path has 32 bytes, and signature.loose has 24; put _ [8]byte at its end"},
		{struct {
			Tag    byte
			Points [2]xy
		}{}, path, "at byte 8 in path; put _ [4]byte before it"},
		{struct {
			Tag    byte
			Points [2]struct{ X, Y float32 }
		}{}, path, "field Points.X: int needs Go's int32, not float32"},
		{struct {
			Tag    byte
			Points [3]xy
		}{}, path, "field Points: it needs an array of 2"},
	} {
		err := CheckElement(reflect.TypeOf(c.value), c.layout)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%T: got %v, want %q", c.value, err, c.want)
		}
	}
}
