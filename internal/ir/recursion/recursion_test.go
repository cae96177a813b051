package recursion

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

// What the loops compute is checked by test/cases and by random kernels.
func TestOnlyRecursionThatCanBeALoopIsAccepted(t *testing.T) {
	const call = "%r = call i32 @f arg:0 arg:1\n"
	for _, test := range []struct {
		why, body string
		accepted  bool
	}{
		{"a tail call", call + "return %r", true},
		{"a sum", call + "%s = add i32 %r arg:0\nreturn %s", true},
		{"a load that nothing can change", call + "%x = load i32 #4 arg:1\n%s = xor i32 %r %x\nreturn %s", true},
		{"a load after a store", "store #4 arg:1 arg:0\n" + call + "%x = load i32 #4 arg:1\n%s = xor i32 %r %x\nreturn %s", false},
		{"a store after the call", call + "store #4 arg:1 arg:0\nreturn %r", false},
		{"two operations", call + "%s = add i32 %r arg:0\n%p = mul i32 %s arg:0\nreturn %p", false},
		{"a square", call + "%p = mul i32 %r %r\nreturn %p", false},
		{"a subtrahend", call + "%d = sub i32 arg:0 %r\nreturn %d", false},
		{"another result", call + "return arg:0", true},
		{"a maximum", call + "%m = maxs i32 %r arg:0\nreturn %m", true},
		{"a narrowed result", call + "%n = trunc i8 %r\n%w = sext i32 %n\nreturn %w", false},
		{"a wide maximum", call + "%w = zext i64 %r\n%a = sext i64 arg:0\n%m = maxs i64 %w %a\n%n = trunc i32 %m\nreturn %n", false},
		{"two calls", call + "%q = call i32 @f %r arg:1\n%s = add i32 %r %q\nreturn %s", false},
	} {
		for _, reached := range []bool{true, false} {
			kernel := "kernel @k global -> void\n"
			if reached {
				kernel += "%r = call i32 @f i32:3 arg:0\n"
			}
			m, err := ir.Parse("func @f i32 global -> i32\n" + test.body + "\n" + kernel + "return")
			if err != nil {
				t.Fatalf("%s: %v", test.why, err)
			}
			err = Remove(m)
			if test.accepted || !reached {
				if err != nil || m.Recursive() != nil || ir.Verify(m) != nil {
					t.Errorf("%s, reached %v: got %v and\n%s", test.why, reached, err, m.FuncString(m.Funcs[0], false))
				}
			} else if !strings.Contains(fmt.Sprint(err), "'f' calls itself") {
				t.Errorf("%s: got %v", test.why, err)
			}
		}
	}
}
