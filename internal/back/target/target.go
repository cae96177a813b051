// Package target is the contract between the vectoriser and a processor's machine back end, so
// that neither imports the other. The back end says what the processor can do, in Capabilities,
// and the vectoriser gives it code in the forms that are named here.
package target

import (
	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/ir/pass"
)

// Capabilities is what the vectoriser must know of a processor. A back end
// need not compile what they deny: it is given no scatter unless Scatter is set.
type Capabilities struct {
	// Lanes is how many 32-bit values a vector register holds.
	Lanes int
	// Registers is the number of vector registers.
	Registers int
	// MaskRegisters is how many registers can mask an instruction. It is 0
	// if masks live in vector registers, and so compete with other values.
	MaskRegisters int

	// FastMaskedStores says that a store under a mask costs about as much as one without.
	FastMaskedStores bool
	// NarrowMasks says that loads and stores of 8- and 16-bit lanes can be masked.
	NarrowMasks bool
	// Scatter says that one instruction can store each lane to an address of its own, and is worth using.
	Scatter bool
	// WideShuffles says that one instruction can take any lanes of two vectors.
	WideShuffles bool
	// TableWords is the largest table for which ir.OpLookUp beats a gather, or 0.
	TableWords int

	// CanHalve says that the back end can also compile vectors with half as many lanes.
	CanHalve bool
	// IsHalved says that they have. A vector of 64-bit values then takes one register, and not two.
	IsHalved bool
}

// Halved returns the capabilities for vectors of half as many lanes.
func (c Capabilities) Halved() Capabilities {
	c.Lanes, c.TableWords, c.CanHalve, c.IsHalved = c.Lanes/2, c.TableWords/4, false, true
	return c
}

// RegistersOf returns how many vector registers the lanes of a type fill.
func (c Capabilities) RegistersOf(t ir.Type) int {
	if c.IsHalved {
		return 1
	}
	return 1 + t.Bits()/64
}

// The forms that the vectoriser leaves, and a machine back end needs.
const (
	// Words allows 8- and 16-bit integers only next to a load, a store or a conversion of halves.
	Words pass.Form = "arithmetic is on 32 or 64 bits"
	// NativeVectors means that every vector has Capabilities.Lanes lanes.
	NativeVectors pass.Form = "vectors are the processor's"
)
