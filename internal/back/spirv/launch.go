package spirv

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
	"github.com/trefoil/trefoil/internal/ir/confine"
	"github.com/trefoil/trefoil/internal/ir/opt"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Kernel is a kernel on its way to our own Vulkan device.
type Kernel struct {
	// Flat says that the kernel cannot tell which work-group a work-item is in, so that any groups will do.
	Flat bool
	// Strides marks the integer parameters for which FourTimes is worth knowing.
	Strides []bool
	// Bounds marks those for which Exactly is, if they are small.
	Bounds        []bool
	PrivateMemory int64
	// HasScratchMemory says that it has local or private memory, without which Variant.Clears changes nothing.
	HasScratchMemory bool
	// Confined is set by With. The shaders then have its tests.
	Confined *confine.Confined

	m     *ir.Module
	f     *ir.Func
	index int // of f in m
}

// preparation steers the optimiser for both layouts. OpenCL lets either product of a*b + c*d be fused. Shaders
// fuse the second, as docs/vulkan.md promises: with the first, results that users have stored would change in their last bits.
var preparation = opt.Options{InlineAll: true, FuseSecond: true}

// Prepare does the work that all shaders of a linked module's kernel share.
// A kernel that is to be confined has no shaders of its own: they come from With.
func Prepare(m *ir.Module, kernel int, isToBeConfined bool) (k *Kernel, err error) {
	defer pass.Catch(&err)
	options := preparation
	options.KeepsStrays = isToBeConfined
	m = opt.Prepare(m, kernel, options)
	f := opt.Sweep(m.Funcs[kernel])
	m.Funcs[kernel] = f
	structure := analysis.Of(f)
	k = &Kernel{Flat: !observesGroups(f), Strides: findStrides(structure), Bounds: findBounds(structure), m: m, f: f, index: kernel}
	for v := range f.Len() {
		in := f.At(v)
		if in.Op == ir.OpSlotAddr {
			k.PrivateMemory += f.Slots[in.SlotIndex()].Size
		}
		k.HasScratchMemory = k.HasScratchMemory || in.Type == ir.PtrLocal || k.PrivateMemory > maxAlwaysCleared
	}
	return k, nil
}

// Analyse is confine.Analyse of the kernel.
func (k *Kernel) Analyse() *confine.Kernel { return confine.Analyse(k.m, k.index) }

// With returns the kernel in a form that has come from its analysis. That has further parameters, of which nothing is worth knowing.
func (k *Kernel) With(c *confine.Confined) *Kernel {
	form := *k
	form.Confined, form.m, form.f = c, c.Module, c.Module.Funcs[k.index]
	form.Strides, form.Bounds = forEachParam(form.f, k.Strides), forEachParam(form.f, k.Bounds)
	return &form
}

// Sites returns how many records of strays the kernel's shaders may use.
func (k *Kernel) Sites() int { return k.f.Kernel.Sites }

// forEachParam pads a list with zeros.
func forEachParam[T any](f *ir.Func, list []T) []T {
	return slices.Concat(list, make([]T, len(f.Params)-len(list)))
}

// Variant is what a shader takes for granted about its launches.
type Variant struct {
	Local [3]uint32
	// Regrouped is for a Flat kernel and ids under 2^31. Local is then the device's own choice, and need
	// not divide the global size. The host puts in the input EnqueuedLocalSize how many work-items
	// along x each group is to take: either Local[0], or Shader.Items times that.
	Regrouped bool
	Wide      bool // ids or sizes need more than 32 bits
	// Distinct says that no two buffer arguments overlap, which is opt.Options.DistinctBuffers. A sum that a loop
	// builds up in a buffer can then stay in a register. On an H200 that makes gesummv 3.9 times as fast.
	Distinct bool
	// Clears is for a confined kernel. Its local and private memory then start as zeros, and not as whatever an earlier shader has left.
	Clears bool
	// Facts has, by parameter: the size of a local argument, the bits of a
	// sampler, the ImageFact of an image, or FourTimes or Exactly. Others are zero.
	Facts []uint64
}

// AppendKey appends bytes that tell a kernel's variants apart.
func (v *Variant) AppendKey(key []byte) []byte {
	for _, holds := range [...]bool{v.Regrouped, v.Wide, v.Distinct, v.Clears} {
		key = strconv.AppendBool(key, holds)
	}
	for _, n := range v.Local {
		key = binary.AppendUvarint(key, uint64(n))
	}
	for _, fact := range v.Facts {
		key = binary.AppendUvarint(key, fact)
	}
	return key
}

// Shader is a module with one entry point, named as its kernel, and no descriptors.
type Shader struct {
	Code []uint32
	// Inputs make up a record of InputSize bytes. The record is the push constants, unless it is too large
	// for them. Then Indirect is set, and they hold its device address, which must be a multiple of 128.
	Inputs    []Input
	InputSize int
	Indirect  bool
	Items     int // work-items that an invocation can take on
}

// Device is a Target for Shader.
type Device struct {
	Target
	PushConstants int // bytes
	SubgroupSize  int
	// MaxUnrolledAccesses is that of opt.Options, for a driver that is slow to compile accesses.
	MaxUnrolledAccesses int
}

// Shader compiles the kernel for some launches.
func (k *Kernel) Shader(d Device, v Variant) (s *Shader, err error) {
	defer pass.Catch(&err)
	s, v.Facts = &Shader{Items: 1}, forEachParam(k.f, v.Facts)
	lay := newLayout(d.Target, k.m, k.f)
	lay.isConfined, lay.clears = k.Confined != nil, v.Clears
	// If facts about arguments can change the code, other variants must give the same bits as this one.
	lay.repeatable = slices.Contains(k.Strides, true) || slices.Contains(k.Bounds, true)
	out := spv.NewModule(d.Version)
	emit(out, k.m, k.passes(&d, &v, s, lay).On(k.m, k.f), lay)
	s.Code = out.Words()
	return s, nil
}
