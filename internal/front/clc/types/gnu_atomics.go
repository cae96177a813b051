package types

import "strings"

func isGNUAtomic(name string) bool {
	return strings.HasPrefix(name, "__sync_") || strings.HasPrefix(name, "__atomic_")
}

// refinedAtomicCall folds or checks a call of one of GCC's atomic functions, given the first argument's own type.
func (c *checker) refinedAtomicCall(call *Expr, pointer *Type) *Expr {
	switch {
	case call.Op != Call || !call.Func.Builtin:
		return call
	case strings.HasSuffix(call.Func.Name, "_lock_free") && call.List[0].Op == Const:
		size := call.List[0].Bits
		return c.constant(call.Pos, boolType, boolBits(size == 1 || size == 2 || size == 4 || size == 8))
	case pointer.Kind != Pointer || call.Func.Params[0].Type.Kind != Pointer:
		return call
	}
	// A pointer to another type draws only a warning, but here the function would access the wrong bytes.
	if accessed := call.Func.Params[0].Type.Elem; accessed.Kind != Void && accessed.Size() != pointer.Elem.Size() {
		return c.badf(call.Pos, "'%s' is not supported for the type '%s'", call.Func.Name, pointer.Elem.unqualified())
	}
	return call
}

// openCLAtomic returns the function of OpenCL C 2.0 that has the same parameters as one of clang's
// __c11_atomic_ and __opencl_atomic_ built-ins, or "".
func openCLAtomic(library Library, name string) string {
	for _, prefix := range [...]string{"__c11_atomic_", "__opencl_atomic_"} {
		switch operation, ok := strings.CutPrefix(name, prefix); {
		case !ok:
		case operation == "init":
			return "atomic_init"
		case operation == "thread_fence" || operation == "signal_fence":
			return "__atomic_" + operation
		case library.Lookup("atomic_"+operation+"_explicit") != "":
			return "atomic_" + operation + "_explicit"
		}
	}
	return ""
}
