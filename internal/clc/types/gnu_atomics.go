package types

import "strings"

func isGNUAtomic(name string) bool {
	return strings.HasPrefix(name, "__sync_") || strings.HasPrefix(name, "__atomic_")
}

// checkAtomicSize refuses a call of one of GCC's atomic functions that would access more or fewer bytes
// than the object has. Other calls take a pointer to another type with only a warning.
func (c *checker) checkAtomicSize(call *Expr, pointer *Type) *Expr {
	if call.Op != Call || pointer.Kind != Pointer || call.Func.Params[0].Type.Kind != Pointer {
		return call
	}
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
