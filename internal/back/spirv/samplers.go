package spirv

import (
	"strings"

	"github.com/trefoil/trefoil/internal/ir"
)

// flagRescale marks a read whose coordinates must be divided by the image's size.
const flagRescale = ir.FlagApprox

// normaliseVolumeSamplers takes a kernel whose image functions are still calls. Vulkan forbids reading a
// 3D image through a sampler with unnormalised coordinates, so where the sampler is a constant
// this pass leaves one with normalised coordinates, and has the emitter divide by the image's size:
//
//	read_imagef(image, UNNORMALISED, x)   =>   read_imagef(image, NORMALISED, (floor(x) + 0.5) / size)
func normaliseVolumeSamplers(m *ir.Module, f *ir.Func) *ir.Func {
	r := ir.NewRewriter(f)
	r.Visit = func(v ir.Value) bool {
		call := *f.At(v)
		if call.Op != ir.OpCall || !strings.Contains(m.Funcs[call.Callee()].Name, "image3d_t,sampler_t") {
			return false
		}
		args := r.NewOperands(v)
		image, sampler, at := args[0], r.At(args[1]), args[2]
		bits, constant := r.ConstBits(sampler.Args[0])
		if sampler.Op != ir.OpMakeSampler || !constant || bits&ir.SamplerNormalized != 0 {
			return false
		}
		// Rounding in the division could move a coordinate at a pixel's edge into the next. Its middle is safe.
		if r.TypeOf(at).IsFloat() && bits&ir.SamplerLinear == 0 {
			components := r.Components(at)
			for i, x := range components {
				components[i] = r.Binary(ir.OpFAdd, r.Unary(ir.OpFloor, x), r.Float(ir.F32, 0.5))
			}
			at = r.Build(components...)
		}
		call.Flags |= flagRescale
		r.Set(v, r.EmitList(call, image, r.Convert(ir.OpMakeSampler, ir.Sampler, r.Const(ir.I32, bits|ir.SamplerNormalized)), at))
		return true
	}
	return r.Run()
}
