package widen

import (
	"math"

	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/analysis"
)

// A window that is clipped at an edge gives each lane its own first index:
//
//	for (int i = max(x - r, 0); i <= x + r; i++) sum += image[i] * weight[i - x + r];
//
// But all lanes then move alike. If they start within one vector's worth of
// memory they stay so, and each trip needs one load and one permutation, where
// a gather takes several times as long.

// slide is what is known, before its loop, of such a load.
type slide struct {
	root         ir.Value // in the old function
	displacement int64
	step, trips  ir.Value
	lowest       partValues // the least offset in the first trip
	above        partValues // each lane's offset, less that
	// lastPlace is the last place in a page at which a vector may start; negative if the lanes are too far apart.
	lastPlace partValues
}

// placeSlides prepares the sliding loads of a loop that is about to open. It returns what must begin each trip.
func (z *vectoriser) placeSlides(loop ir.Value) (beginTrip func()) {
	var slides []*slide
	for v := z.src.Body(loop); v < z.src.End(loop); v++ {
		if z.src.Op(v) == ir.OpLoop {
			v = z.src.End(v)
		} else if z.src.Op(v) == ir.OpLoad {
			if delete(z.slides, v); z.maySlide(v) && z.placeSlide(v, loop) {
				slides = append(slides, z.slides[v])
			}
		}
	}
	if len(slides) == 0 {
		return func() {}
	}
	counter := newVariable(z.Builder, z.Int(ir.I32, 0))
	return func() {
		trips := z.read(counter, ir.I32)
		z.write(counter, z.BinaryInt(ir.OpAdd, trips, 1))
		for _, s := range slides {
			s.trips = trips
		}
	}
}

func (z *vectoriser) maySlide(load ir.Value) bool {
	address, size := z.AddressOf(load)
	return address.Kind == shape.Likely && address.Pitch() <= size && size <= 4 &&
		z.Clusters[load] == nil && !z.src.At(load).IsVolatile()
}

func (z *vectoriser) placeSlide(load, loop ir.Value) bool {
	f := z.src
	ptr, displacement := analysis.SplitOffset(f, f.At(load).Args[0])
	root, offset := f.At(ptr).Args[0], f.At(ptr).Args[1]
	if f.Op(ptr) != ir.OpPtrAdd || f.TypeOf(offset) != ir.I32 || !z.isFixedIn(loop, root) || !z.Of[root].IsScalar() {
		return false
	}
	step := z.stepOf(offset, loop, maxStepDepth)
	if step == nil || !z.countsByLane(offset, loop) {
		return false
	}
	s := &slide{root: root, displacement: displacement, step: step()}
	size, lanes, dims := int64(f.TypeOf(load).Size()), int64(z.Lanes), z.Of[load].Dims
	for part := range z.Owners(dims) {
		offsets, running := z.inFirstTrip(offset, loop, part), z.maskFor(dims, part)
		lowest := z.leastLane(z.Select(running, offsets, z.Int(z.TypeOf(offsets), math.MaxInt32)))
		s.lowest[part], s.above[part] = z.Extract(lowest, 0), z.Binary(ir.OpSub, offsets, lowest)
		isNear := z.CompareInt(ir.OpEq, z.BinaryInt(ir.OpAnd, s.above[part], ^((lanes-1)*size)), 0)
		s.lastPlace[part] = z.Select(z.all(z.Binary(ir.OpOr, isNear, z.Not(running))), z.Int(ir.I32, pageSize-lanes*size), z.Int(ir.I32, -1))
	}
	z.slides[load] = s
	return true
}

// leastLane returns a vector's least lane, in all lanes.
func (z *vectoriser) leastLane(x ir.Value) ir.Value {
	for distance := 1; distance < z.Lanes; distance *= 2 {
		partners := z.ConstVector(z.TypeOf(x), func(i int) uint64 { return uint64(i ^ distance) })
		x = z.Binary(ir.OpMinS, x, z.Binary(ir.OpPermute, x, partners))
	}
	return x
}

// loadSliding reads whole vectors only from a page that some running lane reads. A narrow value comes as an i32.
func (z *vectoriser) loadSliding(v ir.Value, part int) ir.Value {
	s, t := z.slides[v], z.wideType(z.src.TypeOf(v))
	return z.ifAny(z.Of[v].Dims, part, func() []ir.Value {
		root := z.PtrOffset(z.first(s.root, part), s.displacement)
		lowest := z.Binary(ir.OpAdd, s.lowest[part], z.Binary(ir.OpMul, s.trips, s.step))
		start := z.PtrAdd(root, lowest)
		label := z.If(z.Compare(ir.OpLeS, z.placeInPage(start), s.lastPlace[part]))
		if z.Reachable() {
			near := z.Convert(ir.OpZExt, abi.InRegister(t), z.Load(t, start, 1, 0))
			z.Break(label, z.Binary(ir.OpPermute, near, z.BinaryInt(ir.OpDivU, s.above[part], int64(t.Elem().Size()))))
		}
		if z.Else(); z.Reachable() {
			z.Break(label, z.gatherAt(v, root, z.Binary(ir.OpAdd, s.above[part], z.splat(lowest)), part))
		}
		return z.End()
	})[0]
}
