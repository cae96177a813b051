package core

import "github.com/trefoil/trefoil/internal/ir"

// Addressing is a cl_addressing_mode, and Filter a cl_filter_mode.
type (
	Addressing uint32
	Filter     uint32
)

// The modes of a sampler.
const (
	AddressNone Addressing = 0x1130 + iota
	AddressClampToEdge
	AddressClamp
	AddressRepeat
	AddressMirroredRepeat

	FilterNearest Filter = 0x1140
	FilterLinear  Filter = 0x1141
)

// Sampler says how a kernel reads an image.
type Sampler struct {
	Object
	Context    *Context
	Normalized bool
	Addressing Addressing
	Filter     Filter
}

// NewSampler makes a sampler.
func (c *Context) NewSampler(normalized bool, addressing Addressing, filter Filter) (*Sampler, error) {
	if err := c.checkImageSupport(); err != nil {
		return nil, err
	}
	if addressing < AddressNone || addressing > AddressMirroredRepeat || filter != FilterNearest && filter != FilterLinear {
		return nil, Errorf(InvalidValue, "unknown addressing mode %#x or filter %#x", addressing, filter)
	}
	if err := c.hold(); err != nil {
		return nil, err
	}
	s := &Sampler{Context: c, Normalized: normalized, Addressing: addressing, Filter: filter}
	s.init(s, InvalidSampler)
	return s, nil
}

func (s *Sampler) destroy() { s.Context.drop() }

func (s *Sampler) bits() uint64 {
	bits := uint64(s.Addressing-AddressNone)*ir.SamplerClampToEdge | ir.SamplerNearest<<(s.Filter-FilterNearest)
	if s.Normalized {
		bits |= ir.SamplerNormalized
	}
	return bits
}
