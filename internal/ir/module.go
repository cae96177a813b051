package ir

import (
	"slices"
	"strconv"
)

// Module is a translation unit or a linked program. Once built it is shared
// and never changed: a pass makes new functions.
type Module struct {
	Funcs   []*Func
	Globals []*Global
	Files   []string // the names that positions refer to
}

// Global is a variable in the constant, global or local space. A local one
// exists once for each work-group.
type Global struct {
	Name        string
	Space       Space
	Linkage     Linkage
	Declaration bool // defined in another module
	Size, Align int64
	Init        []byte // the first bytes; the rest are zero
	Relocs      []Reloc
}

// Reloc is a pointer within a global's initial value.
type Reloc struct {
	Offset int64 // where the pointer lies
	Global int   // what it points into
	Addend int64
}

// Kernel is what the host knows of a kernel.
type Kernel struct {
	Params        []KernelParam // one for each of Func.Params
	RequiredSize  [3]int        // reqd_work_group_size, or zeros
	Attributes    string        // as CL_KERNEL_ATTRIBUTES gives them
	UniformGroups bool          // the local size must divide the global size
	ArgInfo       bool          // built with -cl-kernel-arg-info
	Sites         int           // the accesses that may report a stray, once it is confined; binaries do not keep it
	// HasFarPointers says, once it is confined, that a pointer may be more than MaxDrift bytes
	// outside its object where it leaves a branch, goes to a function or is stored.
	HasFarPointers bool
}

// MaxDrift is explained at Kernel.HasFarPointers.
const MaxDrift = 1 << 24

// ParamKind says what the host passes for a kernel parameter.
type ParamKind uint8

// The kinds of kernel parameter.
const (
	ParamValue   ParamKind = iota // a scalar or a vector
	ParamStruct                   // a struct or union; the function takes a constant pointer to its bytes
	ParamBuffer                   // a global or constant pointer
	ParamLocal                    // a local pointer
	ParamImage                    // an image
	ParamSampler                  // a sampler
)

// Access is an image's access qualifier.
type Access uint8

// The access qualifiers.
const (
	AccessNone Access = iota
	ReadOnly
	WriteOnly
	ReadWrite
)

// KernelParam describes a kernel's parameter as it was declared.
type KernelParam struct {
	Name     string
	TypeName string // as CL_KERNEL_ARG_TYPE_NAME gives it
	Kind     ParamKind
	Access   Access
	Image    ImageKind

	Const, Restrict, Volatile bool // of a pointer

	// Layout describes the value, or what the pointer points at. It is nil for
	// images, samplers and pointers to incomplete types.
	Layout *Layout
}

// Layout describes a C type to the host. It is a number or vector (Scalar is
// set), an array (Elem is set), or else a struct or union.
type Layout struct {
	Name        string // as the source spells the type
	Size, Align int64
	Scalar      string // "char" to "ulong", "half", "float", "double", "bool" or "pointer"
	Len         int    // components or elements
	Elem        *Layout
	Fields      []Field
	Union       bool
}

// Field is a member of a struct or union.
type Field struct {
	Name   string
	Offset int64
	Layout *Layout
}

// Clone returns a module in which functions can be replaced without changing m.
func (m *Module) Clone() *Module {
	return &Module{Funcs: slices.Clone(m.Funcs), Globals: m.Globals, Files: m.Files}
}

// FuncNamed returns the index of a function, or -1.
func (m *Module) FuncNamed(name string) int {
	for i, f := range m.Funcs {
		if f.Name == name {
			return i
		}
	}
	return -1
}

// Where returns a position as "file:line", or "" for none.
func (m *Module) Where(p Pos) string {
	if p == 0 || p.File() >= len(m.Files) {
		return ""
	}
	return m.Files[p.File()] + ":" + strconv.Itoa(p.Line())
}

// Reach returns the indices of the function root and all that it calls, callees first.
func (m *Module) Reach(root int) []int {
	var order []int
	seen := make([]bool, len(m.Funcs))
	var visit func(int)
	visit = func(index int) {
		if seen[index] {
			return
		}
		seen[index] = true
		f := m.Funcs[index]
		for i := range f.Insts {
			if in := &f.Insts[i]; in.Op == OpCall {
				visit(int(in.imm))
			}
		}
		order = append(order, index)
	}
	visit(root)
	return order
}

// Walk calls visit on each instruction that the function root can reach.
func (m *Module) Walk(root int, visit func(*Inst)) {
	for _, index := range m.Reach(root) {
		f := m.Funcs[index]
		for i := range f.Insts {
			visit(&f.Insts[i])
		}
	}
}

// Segment is the globals of some address spaces, laid out in one block of memory.
type Segment struct {
	Offsets     []int64 // by index of global; -1 for those that are elsewhere
	Size, Align int64
}

// LayOut places the globals that include accepts.
func (m *Module) LayOut(include func(index int) bool) Segment {
	s := Segment{Offsets: make([]int64, len(m.Globals)), Align: 1}
	for i, g := range m.Globals {
		s.Offsets[i] = -1
		if include(i) {
			s.Offsets[i] = AlignUp(s.Size, g.Align)
			s.Size = s.Offsets[i] + g.Size
			s.Align = max(s.Align, g.Align)
		}
	}
	return s
}

// ProgramData places the constant and global variables, which last as long as the program.
func (m *Module) ProgramData() Segment {
	return m.LayOut(func(i int) bool { return m.Globals[i].Space != Local })
}

// LocalData places the local variables that a kernel reaches.
func (m *Module) LocalData(kernel int) Segment {
	used := make([]bool, len(m.Globals))
	m.Walk(kernel, func(in *Inst) {
		if in.Op == OpGlobalAddr {
			used[in.imm] = true
		}
	})
	return m.LayOut(func(i int) bool { return used[i] && m.Globals[i].Space == Local })
}

// Initialise writes a segment's initial values into zeroed memory, which
// kernels will see at the given address.
func (m *Module) Initialise(s Segment, memory []byte, address uint64) {
	for i, g := range m.Globals {
		if s.Offsets[i] < 0 {
			continue
		}
		data := memory[s.Offsets[i]:]
		copy(data, g.Init)
		for _, r := range g.Relocs {
			target := address + uint64(s.Offsets[r.Global]+r.Addend)
			for b := range min(8, g.Size-r.Offset) {
				data[r.Offset+b] = byte(target >> (8 * b))
			}
		}
	}
}

// AlignUp rounds n up to a multiple of align.
func AlignUp(n, align int64) int64 {
	align = max(align, 1)
	return (n + align - 1) / align * align
}
