package cpu

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Explanation is how a kernel is compiled.
type Explanation struct {
	InstructionSet string
	Lanes, Vectors int // lanes in a vector, and vectors in flight
	Notes          []Note
	Plan, IR       string
	Code           []byte
	InnerSpills    int // stores of spilled values in the innermost loops
}

// Note is a remark on a source line.
type Note struct {
	File string
	Line int
	Text string
}

// Explain compiles a kernel of a linked module for a work-group size, or for a
// typical one if that is zero, and small buffers that do not overlap. It uses
// the instruction set that the environment chooses, even if this machine lacks
// it, or AVX2 for the interpreter.
func Explain(m *ir.Module, kernel int, local [3]uint64) (*Explanation, error) {
	set, err := chosenInstructionSet()
	if err != nil {
		return nil, err
	}
	return Config{InstructionSet: max(set, AVX2), ForAMD: host().isAMD, Strategy: abi.DebuggedStrategy()}.Explain(m, kernel, local)
}

// Explain is the function of that name for any configuration.
func (config Config) Explain(m *ir.Module, kernel int, local [3]uint64) (*Explanation, error) {
	p := &program{device: &device{Config: config}, module: m, opts: core.LoadOptions{Unchecked: true}, segment: m.ProgramData()}
	k, err := p.prepare(kernel)
	if err != nil {
		return nil, err
	}
	if local == [3]uint64{} {
		local = k.typicalGroup()
	}
	size := uint64(1)
	for _, n := range local {
		size *= min(max(n, 1), maxGroupSize+1)
		if size > maxGroupSize {
			return nil, errors.New("the work-group is larger than the device allows")
		}
	}
	if size == 1 {
		k = k.inGroupsOf([3]uint64{1, 1, 1})
	}
	program, code, err := k.compile(k.typicalVariant(local))
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		InstructionSet: config.InstructionSet.String(), Lanes: program.Lanes, Vectors: program.Vectors, Plan: program.Plan.String(),
		Code: code.Bytes[:code.TextSize], InnerSpills: code.InnerSpills,
	}
	for _, index := range program.Module.Reach(kernel) {
		e.IR += program.Module.FuncString(program.Module.Funcs[index], true)
	}
	for _, n := range program.Notes {
		e.Notes = append(e.Notes, Note{m.Files[n.Pos.File()], n.Pos.Line(), n.Text})
	}
	slices.SortFunc(e.Notes, func(a, b Note) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Text, b.Text))
	})
	e.Notes = slices.Compact(e.Notes)
	return e, nil
}
