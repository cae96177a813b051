//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"math"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

//export icdCreateSampler
func icdCreateSampler(context handle, normalized, addressing, filter uint32, status *int32) handle {
	defer guard(status)
	c := context.context()
	require(normalized <= C.CL_TRUE, core.InvalidValue, "normalized_coords is neither true nor false")
	return publish(c.NewSampler(normalized == C.CL_TRUE, core.Addressing(addressing), core.Filter(filter)))
}

//export icdCreateSamplerWithProperties
func icdCreateSamplerWithProperties(context handle, properties *uint64, status *int32) handle {
	defer guard(status)
	c := context.context()
	normalized, addressing, filter := true, core.AddressClamp, core.FilterNearest
	kept := readProperties(properties, core.InvalidValue, func(name, value uint64) bool {
		switch name {
		case C.CL_SAMPLER_NORMALIZED_COORDS:
			normalized = value == C.CL_TRUE
			return value <= C.CL_TRUE
		case C.CL_SAMPLER_ADDRESSING_MODE:
			addressing = core.Addressing(value)
		case C.CL_SAMPLER_FILTER_MODE:
			filter = core.Filter(value)
		default:
			return false
		}
		return value <= math.MaxUint32
	})
	return handles.add(must(c.NewSampler(normalized, addressing, filter)), kept)
}

//export icdGetSamplerInfo
func icdGetSamplerInfo(sampler handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(samplerInfo(sampler.sampler(), name), size, value, sizeRet)
	return
}

func samplerInfo(s *core.Sampler, name uint32) []byte {
	switch name {
	case C.CL_SAMPLER_REFERENCE_COUNT:
		return word(s.RefCount())
	case C.CL_SAMPLER_CONTEXT:
		return encode(handleOf(s.Context))
	case C.CL_SAMPLER_NORMALIZED_COORDS:
		return boolean(s.Normalized)
	case C.CL_SAMPLER_ADDRESSING_MODE:
		return word(s.Addressing)
	case C.CL_SAMPLER_FILTER_MODE:
		return word(s.Filter)
	case C.CL_SAMPLER_PROPERTIES:
		return encode(handleOf(s).properties()...)
	}
	panic(unknownQuery())
}
