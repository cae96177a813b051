package plan

import (
	"github.com/trefoil/trefoil/internal/back/spmd/abi"
	"github.com/trefoil/trefoil/internal/back/spmd/shape"
)

// A vector of 64-bit values takes two registers. Where many are live, as in SHA-3, half
// the lanes are faster, since nothing is spilled. They also suit groups whose rows are that short.

// HasHalfRows reports whether no row of a work-group would fill more than half a vector.
func HasHalfRows(s *abi.Setting) bool {
	return !s.Flat && !s.LocalIsBound && max(s.Group[0], s.Group[1], s.Group[2]) == int64(s.Lanes/2)
}

// HalvedRatio estimates the time of a kernel with halved vectors, over that with whole ones.
func (p *Planner) HalvedRatio() float64 {
	if p.IsSerial {
		return 1
	}
	halved := *p.anyVector
	halved.has = p.Halved()
	var times [2]float64
	for _, each := range p.phases {
		for i, v := range [...]*Version{p.anyVector, &halved} {
			times[i] += tileTime(p.survey(v, each), shape.OneVector, v.has) / float64(v.has.Lanes)
		}
	}
	return times[1] / times[0]
}
