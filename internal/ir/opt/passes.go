package opt

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trefoil/trefoil/internal/ir"
)

// Passes applies passes to one function of a module.
type Passes struct {
	Module *ir.Module
	Func   *ir.Func
}

// PassError is a broken invariant inside the compiler.
type PassError struct {
	Pass, Func string
	Problem    any
}

func (e *PassError) Error() string {
	return fmt.Sprintf("internal compiler error in pass %s, function '%s': %v", e.Pass, e.Func, e.Problem)
}

// Debugging reports whether TREFOIL_DEBUG, a list with commas, has the word.
func Debugging(word string) bool { return slices.Contains(debugWords(), word) }

var debugWords = sync.OnceValue(func() []string {
	return strings.FieldsFunc(os.Getenv("TREFOIL_DEBUG"), func(c rune) bool { return c == ',' })
})

// Run replaces the function with what the pass returns, and reports whether
// that is another. A pass with nothing to do returns its argument.
func (p *Passes) Run(name string, pass func(*ir.Func) *ir.Func) bool {
	before := p.Func
	if Debugging("no-" + name) {
		return false
	}
	p.Stage(name, func() {
		p.Func = pass(before)
		if p.Func != before && (Debugging("dump") || Debugging("dump-"+name)) {
			fmt.Fprintf(os.Stderr, "; after %s\n%s\n", name, p.Module.FuncString(p.Func, false))
		}
		if p.Func != before && Debugging("verify") {
			if err := ir.VerifyFunc(p.Module, p.Func); err != nil {
				panic(err)
			}
		}
	})
	return p.Func != before
}

// Stage runs a step of compilation, so that a panic in it becomes a *PassError.
func (p *Passes) Stage(name string, step func()) {
	if Debugging("time") {
		defer func(start time.Time) {
			fmt.Fprintf(os.Stderr, "%-12s %-24s %6d instructions %10v\n", name, p.Func.Name, p.Func.Len(), time.Since(start))
		}(time.Now())
	}
	if !Debugging("panic") {
		defer func() {
			switch problem := recover().(type) {
			case nil:
			case *LimitError, *PassError:
				panic(problem)
			default:
				panic(&PassError{name, p.Func.Name, problem})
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
	case *LimitError:
		*err = problem
	case *PassError:
		*err = problem
	default:
		panic(problem)
	}
}
