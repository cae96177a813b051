package cl

import (
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
)

// Addressing is what a kernel reads outside an image.
type Addressing int

// The kinds of addressing. The last two need normalized coordinates.
const (
	ClampToEdge Addressing = iota
	ClampToBorder
	Repeat
	MirroredRepeat
)

// SamplerConfig says how a kernel reads an image.
type SamplerConfig struct {
	Normalized bool // coordinates run from 0 to 1, instead of counting pixels
	Linear     bool // blend the nearest pixels, instead of taking one
	Addressing Addressing
}

// Sampler is the argument for a sampler_t.
type Sampler struct {
	handle *handle // first, for bindObject
}

// NewSampler makes a sampler.
func (c *Context) NewSampler(config SamplerConfig) (*Sampler, error) {
	switch {
	case config.Addressing < ClampToEdge || config.Addressing > MirroredRepeat:
		return nil, errorf(ErrInvalidValue, "unknown addressing %d", config.Addressing)
	case config.Addressing >= Repeat && !config.Normalized:
		return nil, errorf(ErrInvalidValue, "a sampler that repeats needs normalized coordinates")
	}
	filter := core.FilterNearest
	if config.Linear {
		filter = core.FilterLinear
	}
	h, err := create(c, &resource{kind: "sampler"}, func(own driver.Context) (driver.Object, error) {
		return own.NewSampler(config.Normalized, core.AddressClampToEdge+core.Addressing(config.Addressing), filter)
	})
	if err != nil {
		return nil, err
	}
	return &Sampler{h}, nil
}

// Close releases the sampler.
func (s *Sampler) Close() error {
	s.handle.close()
	return nil
}
