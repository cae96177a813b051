package spirv

import "github.com/trefoil/trefoil/internal/ir"

// class says how a shader reaches an object.
type class uint8

const (
	physical class = iota // by device address; the others are logical
	private
	workgroup
	table // constants inside the module
	storageBuffer
	uniformBuffer
	pushConstants
	handle // an image or a sampler
)

// object is a piece of memory, such as a buffer or a private array. A logical one becomes a SPIR-V array of one type, its unit.
type object struct {
	name  string
	class class
	space ir.Space
	size  int64 // in bytes, unless it is only known later
	align int64 // that the program may see in its address

	address      place  // of a physical object: where its address is stored
	set, binding uint32 // of a descriptor
	data         []byte // of a table
	// A local argument has as many elements as a specialisation constant says.
	lengthID    uint32
	elementSize int64
	// param is the argument that the object is, if its qualifiers concern the object.
	param *ir.KernelParam
	// inWords marks an object that holds arguments. It is read in 32-bit words, which needs no capability.
	inWords bool
	// constants marks the program's constants. Their tag is always 0, since any pointers among them are filled in early.
	constants bool
	// holdsRecords marks InputRecords, whose atomics order nothing of the kernel's own.
	holdsRecords bool

	// The rest is found by analyse.
	id                int
	unit              ir.Type
	atomic            ir.Type // the widest that atomics use
	written, volatile bool
	escapes           bool // its address is stored or made an integer
	tagged            bool // some pointer must say that it points here
	tag               uint64
	coherent          bool
}

func (o *object) writable() bool { return o.space != ir.Constant }

// start returns how far past its tag the object's made-up address lies. That is never zero, so
// that no address is null.
func (o *object) start() int64 { return max(4096, o.align) }

// place is some bytes into an object.
type place struct {
	*object
	offset int64
}

// layout says where everything outside a kernel's own code is: its arguments, its variables and
// the facts of its launch. inputs.go makes one for our own device, and clspv.go one for clspv's hosts.
// The passes that lower the kernel add its private variables.
type layout struct {
	Target
	objects []*object

	// args has, for each parameter, where its value lies or what it points at.
	args    []place
	globals []place // by index; only those that the kernel uses
	printf  place
	// query answers a work-item query with an i32 or an i64.
	query func(l *lowerer, q ir.Query, dim int) ir.Value

	// These are set if images and samplers are Vulkan's. Otherwise an image is a
	// pointer to its descriptor, and a sampler is its bits.
	literalSamplers map[uint32]place
	imageFormats    map[formatQuery]place

	// repeatable says that other shaders of the kernel must give the same bits, so that the driver
	// may rearrange nothing.
	repeatable bool
	// isConfined says that the shader must touch no memory but its objects.
	isConfined bool
	clears     bool // see Variant

	groupSize [3]uint32 // zeros if specialisation constants give it
	specIDs   map[ir.Query]uint32
}

func newLayout(t Target, m *ir.Module, f *ir.Func) *layout {
	return &layout{Target: t, args: make([]place, len(f.Params)), globals: make([]place, len(m.Globals))}
}

func (lay *layout) add(o object) place {
	o.id = len(lay.objects)
	lay.objects = append(lay.objects, &o)
	return place{&o, 0}
}

func (lay *layout) addLocal(g *ir.Global) place {
	return lay.add(object{name: g.Name, class: workgroup, space: ir.Local, size: g.Size, align: g.Align})
}

// addressType is the integer that stands for any pointer.
func (lay *layout) addressType() ir.Type { return ir.IntType(lay.AddressBits) }

// isReference reports whether values of a type point into objects.
func (lay *layout) isReference(t ir.Type) bool {
	return t.IsPtr() || t == ir.Image || t == ir.Sampler && lay.literalSamplers != nil
}

// numberType returns the type that a value has in memory.
func (lay *layout) numberType(t ir.Type) ir.Type {
	switch {
	case t == ir.Sampler:
		return ir.I32
	case lay.isReference(t):
		return lay.addressType()
	}
	return t
}

const (
	wordSize     = 4
	maxChunkSize = 16 // the widest access that GPUs have
)

// chunkType returns the type of the equal accesses that make up one of a t.
func chunkType(t ir.Type, align int) ir.Type {
	size := min(align, t.Size()&-t.Size(), maxChunkSize)
	switch elem := t.Elem().Size(); {
	case elem >= wordSize && elem <= size:
		return t.Vec(size / elem)
	case size < wordSize:
		// NVIDIA's driver (580) stores wrong values when two bytes are packed into 16 bits.
		return plainType(min(size, elem))
	}
	return plainType(size)
}

// plainType returns integers of so many bytes, a power of two.
func plainType(size int) ir.Type {
	if size < wordSize {
		return ir.IntType(8 * size)
	}
	return ir.I32.Vec(size / wordSize)
}

// allows reports whether an object's class can hold the type. Words always will do.
func (t *Target) allows(c class, unit ir.Type) bool {
	switch {
	case c == pushConstants:
		return unit == ir.I32
	case c == uniformBuffer:
		return unit.Size() == wordSize || unit.Size() == maxChunkSize
	case unit.Size() >= wordSize:
		return true
	case c == workgroup:
		return unit == ir.I8 && t.Int8 || unit == ir.I16 && t.Int16
	case c == physical || c == storageBuffer:
		return unit == ir.I8 && t.Storage8 || unit == ir.I16 && t.Storage16
	}
	return false
}
