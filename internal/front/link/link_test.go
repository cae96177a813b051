package link

import (
	"fmt"
	"testing"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc"
)

func TestWhatIsLeftUndefinedIsNamed(t *testing.T) {
	const source = "int a(void), b(void), native(void); kernel void k(global float *p) { *p = sin(*p) + a() + native() + b(); }"
	m, _, err := clc.Source{Text: source}.Compile(front.Request{Separate: true})
	if err != nil {
		t.Fatal(err)
	}
	err = Complete(m, func(symbol string) bool { return symbol == "native" })
	if want := "undefined reference to 'a', 'b'"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
