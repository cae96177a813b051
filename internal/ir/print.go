package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// The text form has one line an instruction:
//
//	%name = op.flag type #imm operands  ; file:line
//
// A type is bool, i8 to i64, f32, f64, image, sampler, or for a pointer its address space, such
// as global. A vector adds its length, as in f32x4. The flags are those of flagNames.
//
// Constructs are named like values, and exits name their target first.
// Floating instructions are written where they are used, as in i32:7, f32:0.5,
// i32:undef, arg:0, slot:1, @table and global_id:0, or global_id:0<=255 for an i32 with a limit.
// #imm is an alignment, a component, an unroll hint, an atomic's kind or an address space.
// An access of a pointerless function has object:N ahead of its operands.
// Parse reads it back, less positions and what the host knows of kernels.

var queryNames = [numQueries]string{
	GlobalID: "global_id", LocalID: "local_id", GroupID: "group_id", GlobalSize: "global_size", LocalSize: "local_size",
	EnqueuedLocalSize: "enqueued_local_size", NumGroups: "num_groups", GlobalOffset: "global_offset", WorkDim: "work_dim", SubgroupSize: "subgroup_size",
}

var (
	linkageNames  = [...]string{"", " internal", " weak", " per-module"}
	inliningNames = [...]string{"", " always_inline", " noinline"}
)

// immediateNames has the words that stand for an operation's numbers.
var immediateNames = map[Op]map[uint32]string{
	OpLoop: {UnrollNever: "never-unroll", UnrollFully: "unroll", EachItem: "each-item"},
	OpAtomic: {
		uint32(AtomicLoad): "load", uint32(AtomicStore): "store", uint32(AtomicExchange): "exchange", uint32(AtomicCompareExchange): "compare-exchange",
		uint32(AtomicAdd): "add", uint32(AtomicAnd): "and", uint32(AtomicOr): "or", uint32(AtomicXor): "xor",
		uint32(AtomicMinS): "mins", uint32(AtomicMinU): "minu", uint32(AtomicMaxS): "maxs", uint32(AtomicMaxU): "maxu",
	},
	OpInSpace: {uint32(Private): "private", uint32(GlobalSpace): "global", uint32(Local): "local"},
}

// String returns the module's text form.
func (m *Module) String() string {
	var out strings.Builder
	for _, g := range m.Globals {
		fmt.Fprintf(&out, "var @%s %s %d %d%s", quoteName(g.Name), g.Space, g.Size, g.Align, linkageNames[g.Linkage])
		if g.Declaration {
			out.WriteString(" extern")
		}
		if len(g.Init) > 0 {
			fmt.Fprintf(&out, " init:%x", g.Init)
		}
		for _, r := range g.Relocs {
			fmt.Fprintf(&out, " reloc:%d:%d:%d", r.Offset, r.Global, r.Addend)
		}
		out.WriteByte('\n')
	}
	for _, f := range m.Funcs {
		out.WriteString(m.FuncString(f, false))
	}
	return out.String()
}

// quoteName keeps a name in one word.
func quoteName(name string) string { return strings.ReplaceAll(name, " ", "~") }

// FuncString returns the text form of a function that refers to m's functions
// and globals, with source positions if asked.
func (m *Module) FuncString(f *Func, positions bool) string {
	last := Pos(0)
	return m.AnnotatedString(f, func(v Value) string {
		if pos := f.At(v).Pos; positions && pos != last && pos != 0 {
			last = pos
			return m.Where(pos)
		}
		return ""
	})
}

// AnnotatedString is FuncString with the caller's comment, unless that is empty, after each instruction.
func (m *Module) AnnotatedString(f *Func, comment func(v Value) string) string {
	p := printer{m: m, f: f, names: make([]int, f.Len())}
	keyword := "func"
	if f.Kernel != nil {
		keyword = "kernel"
	}
	fmt.Fprintf(&p.out, "%s @%s", keyword, quoteName(f.Name))
	for _, t := range f.Params {
		p.out.WriteString(" " + t.String())
	}
	fmt.Fprintf(&p.out, " -> %s%s%s", f.Result, linkageNames[f.Linkage], inliningNames[f.Inlining])
	if f.Pointerless {
		p.out.WriteString(" pointerless")
	}
	p.out.WriteByte('\n')
	for _, s := range f.Slots {
		fmt.Fprintf(&p.out, "  slot %d %d\n", s.Size, s.Align)
	}
	depth := 1
	for v := range f.Len() {
		in := f.At(v)
		if in.Op == OpNop || in.Op.IsFloating() {
			continue
		}
		if in.Op == OpElse || in.Op == OpEnd {
			depth--
		}
		p.out.WriteString(strings.Repeat("  ", max(depth, 0)))
		p.inst(v)
		if text := comment(v); text != "" {
			p.out.WriteString("  ; " + text)
		}
		p.out.WriteByte('\n')
		if in.Op == OpElse || in.Op.Opens() {
			depth++
		}
	}
	return p.out.String()
}

type printer struct {
	m     *Module
	f     *Func
	out   strings.Builder
	names []int
	count int
}

func (p *printer) inst(v Value) {
	in := p.f.At(v)
	if in.Type != Void || in.Op.Opens() {
		p.count++
		p.names[v] = p.count
		fmt.Fprintf(&p.out, "%%%d = ", p.count)
	}
	p.out.WriteString(in.Op.String())
	for bit, name := range flagNames {
		if in.Flags&(1<<bit) != 0 {
			p.out.WriteString("." + name)
		}
	}
	if in.Type != Void {
		p.out.WriteString(" " + in.Type.String())
	}
	switch {
	case in.Op == OpCall:
		p.out.WriteString(" @" + quoteName(p.m.Funcs[in.imm].Name))
	case in.Op.IsExit():
		p.out.WriteString(" " + p.operand(in.link))
	case in.Op == OpIf, in.Op == OpParam, in.Op == OpResult:
	case immediateNames[in.Op][in.imm] != "":
		p.out.WriteString(" #" + immediateNames[in.Op][in.imm])
	case in.imm != 0:
		fmt.Fprintf(&p.out, " #%d", in.imm)
	}
	if p.f.Pointerless && in.Op.has(addresses) {
		fmt.Fprintf(&p.out, " object:%d", in.Object())
	}
	if in.MayStray() {
		fmt.Fprintf(&p.out, " site:%d", in.Site())
	}
	for _, a := range p.f.Operands(v) {
		p.out.WriteString(" " + p.operand(a))
	}
}

func (p *printer) operand(v Value) string {
	switch in := p.f.At(v); in.Op {
	case OpConst:
		return in.Type.String() + ":" + constString(in.Type, in.bits())
	case OpUndef:
		return in.Type.String() + ":undef"
	case OpArg:
		return fmt.Sprint("arg:", in.imm)
	case OpSlotAddr:
		return fmt.Sprint("slot:", in.imm)
	case OpGlobalAddr:
		return "@" + quoteName(p.m.Globals[in.imm].Name)
	case OpWorkItem:
		q, dim := in.Query()
		if in.Type == I32 {
			return fmt.Sprint(queryNames[q], ":", dim, "<=", in.Limit())
		}
		return fmt.Sprint(queryNames[q], ":", dim)
	case OpPrintfBuffer:
		return "printf:buffer"
	}
	return "%" + strconv.Itoa(p.names[v])
}

func constString(t Type, bits uint64) string {
	switch {
	case t.IsBool():
		return strconv.FormatUint(bits, 10)
	case !t.IsFloat():
		return strconv.FormatInt(t.Signed(bits), 10)
	case Eval(OpFNe, Bool, t, bits, bits, 0) != 0:
		return "0x" + strconv.FormatUint(bits, 16)
	}
	return strconv.FormatFloat(t.Float(bits), 'g', -1, t.Bits())
}
