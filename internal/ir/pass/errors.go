package pass

import (
	"fmt"
	"os"
	"time"

	"github.com/trefoil/trefoil/internal/ir"
)

// Passes return no errors: they panic. Stage names the pass in the panic, and
// Catch, at the edge of the compiler, turns it into an error.

// Refusal is a panic that is no fault of the compiler: the program asks for what cannot be given.
type Refusal interface {
	error
	IsRefusal()
}

// LimitError refuses a program that is too large to compile.
type LimitError struct {
	Func, Limit string
}

// IsRefusal makes it a Refusal.
func (*LimitError) IsRefusal() {}

func (e *LimitError) Error() string {
	return fmt.Sprintf("function '%s' exceeds the limit on %s", e.Func, e.Limit)
}

// Fault is a broken invariant inside the compiler.
type Fault struct {
	Pass, Func string
	Problem    any
}

func (e *Fault) Error() string {
	return fmt.Sprintf("internal compiler error in pass %s, function '%s': %v", e.Pass, e.Func, e.Problem)
}

// Stage runs a step of compiling f, so that any panic in it but a Refusal becomes a *Fault.
// Tables call it for each pass. Call it directly for a step whose result is not IR.
func Stage(name string, f *ir.Func, step func()) {
	if Debugging("time") {
		defer func(start time.Time) {
			fmt.Fprintf(os.Stderr, "%-12s %-24s %6d instructions %10v\n", name, f.Name, f.Len(), time.Since(start))
		}(time.Now())
	}
	if !Debugging("panic") {
		defer func() {
			switch problem := recover().(type) {
			case nil:
			case Refusal, *Fault:
				panic(problem)
			default:
				panic(&Fault{name, f.Name, problem})
			}
		}()
	}
	step()
}

// Catch, when deferred, turns the panics of passes into an error.
func Catch(err *error) {
	if Debugging("panic") {
		return
	}
	switch problem := recover().(type) {
	case nil:
	case Refusal:
		*err = problem
	case *Fault:
		*err = problem
	default:
		panic(problem)
	}
}
