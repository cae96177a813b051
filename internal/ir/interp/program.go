package interp

import (
	"fmt"
	"slices"

	"github.com/trefoil/trefoil/internal/ir"
)

// program is a kernel and all that it calls, as one list of scalar
// instructions that starts with the kernel's.
//
// Nothing recurses, so every register and slot has a fixed place. First come
// the registers of floating values and of functions' parameters and results.
// The others are a stack: a region's are free after its end, and a callee's
// lie above those of all its callers.
type program struct {
	module *ir.Module
	kernel int

	isVectorised   bool     // see Vectorised
	poisonRegister register // only in vectorised code

	code      []instruction
	positions []ir.Pos // by instruction

	constants    []uint64 // the first values of the fixed registers
	numRegisters int32
	parameters   []register // the kernel's
	groupInputs  []groupInput
	slots        []slot

	privateSize, align         int64
	hasBarrier, hasSubgroupOps bool
}

// The registers that every program has.
const (
	zeroRegister     = 0
	localIDRegister  = 1
	globalIDRegister = localIDRegister + 3
	commonRegisters  = globalIDRegister + 3
)

// groupInput is a floating value that a whole work-group shares.
type groupInput struct {
	ir.Inst
	register register
}

// slot is a register that holds an address in private memory.
type slot struct {
	offset   int64
	register register
}

// function is what callers and their callee agree on.
type function struct {
	registers      []register // the first of each value
	parameters     []register
	result         register
	firstSlot      int   // index into program.slots
	privateBase    int64 // where its slots may start
	registerBase   register
	hasSubgroupOps bool
	calls          []int // the instructions that call it
}

func decode(module *ir.Module, kernel int, isVectorised bool) (*program, error) {
	if f := module.Recursive(); f != nil {
		return nil, fmt.Errorf("function %s is recursive", f.Name)
	}
	p := &program{module: module, kernel: kernel, isVectorised: isVectorised, constants: make([]uint64, commonRegisters), align: minAlign}
	if isVectorised {
		p.poisonRegister = p.fixedRegisters(ir.I64, poison)
	}
	for _, g := range module.Globals {
		if g.Space == ir.Local {
			p.align = max(p.align, g.Align)
		}
	}
	if k := module.Funcs[kernel].Kernel; k != nil {
		for _, param := range k.Params {
			if param.Kind == ir.ParamLocal && param.Layout != nil {
				p.align = max(p.align, param.Layout.Align)
			}
		}
	}
	d := decoder{program: p, functions: make([]function, len(module.Funcs))}
	order := module.Reach(kernel)
	for _, index := range order {
		if module.Funcs[index].IsDeclaration() {
			return nil, fmt.Errorf("function %s is not defined", module.Funcs[index].Name)
		}
		d.placeFixed(index)
	}
	p.parameters, p.hasSubgroupOps = d.functions[kernel].parameters, d.functions[kernel].hasSubgroupOps
	p.numRegisters = register(len(p.constants))
	d.functions[kernel].registerBase = p.numRegisters
	for _, index := range slices.Backward(order) {
		if err := d.function(index); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *program) fixedRegisters(t ir.Type, bits uint64) register {
	first := register(len(p.constants))
	for range t.Len() {
		p.constants = append(p.constants, bits)
	}
	return first
}

// placeFixed gives a function its fixed registers. Its callees have theirs.
func (d *decoder) placeFixed(index int) {
	f, fn := d.module.Funcs[index], &d.functions[index]
	fn.registers = make([]register, f.Len())
	fn.result = d.fixedRegisters(f.Result, 0)
	for _, t := range f.Params {
		fn.parameters = append(fn.parameters, d.fixedRegisters(t, 0))
	}
	fn.firstSlot = len(d.slots)
	for range f.Slots {
		d.slots = append(d.slots, slot{register: d.fixedRegisters(ir.PtrPrivate, 0)})
	}
	for v := range f.Len() {
		in := f.At(v)
		if in.Op.IsFloating() {
			fn.registers[v] = d.floating(fn, in)
		}
		fn.hasSubgroupOps = fn.hasSubgroupOps || d.awaitsSubgroup(in)
	}
}

func (d *decoder) floating(fn *function, in *ir.Inst) register {
	switch {
	case in.Op == ir.OpConst:
		return d.fixedRegisters(in.Type, in.Bits())
	case in.Op == ir.OpUndef && d.isVectorised:
		return d.fixedRegisters(in.Type, poison&in.Type.Mask())
	case in.Op == ir.OpUndef:
		return d.fixedRegisters(in.Type, 0)
	case in.Op == ir.OpArg:
		return fn.parameters[in.ArgIndex()]
	case in.Op == ir.OpSlotAddr:
		return d.slots[fn.firstSlot+in.SlotIndex()].register
	case in.Asks(ir.LocalID):
		_, dim := in.Query()
		return localIDRegister + register(dim)
	case in.Asks(ir.GlobalID):
		_, dim := in.Query()
		return globalIDRegister + register(dim)
	}
	r := d.fixedRegisters(in.Type, 0)
	d.groupInputs = append(d.groupInputs, groupInput{*in, r})
	return r
}

func (d *decoder) awaitsSubgroup(in *ir.Inst) bool {
	return in.Op == ir.OpSubgroupBarrier || in.Op == ir.OpSubgroupShuffle ||
		in.Op == ir.OpCall && d.functions[in.Callee()].hasSubgroupOps
}

// placeSlots lays out a function's slots above its callers', and returns their end.
func (d *decoder) placeSlots(f *ir.Func, fn *function) int64 {
	end := fn.privateBase
	for i, s := range f.Slots {
		offset := ir.AlignUp(end, s.Align)
		d.slots[fn.firstSlot+i].offset = offset
		end = offset + min(s.Size, maxStateBytes+1) // too much either way, but the sum cannot wrap
		d.align = max(d.align, min(s.Align, maxStateBytes))
	}
	d.privateSize = max(d.privateSize, end)
	return end
}
