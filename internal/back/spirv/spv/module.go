// Package spv writes and reads SPIR-V's binary form. It knows the order of a
// module's sections, and gives equal types and constants one id; what the
// instructions mean is its user's business.
package spv

//go:generate go run ../../../tools/bindgen spv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// ID names a result. It is a plain word, since operands mix ids and literals.
type ID = uint32

// magic is the first word of a module.
const magic = 0x07230203

const (
	headerWords = 5
	// MaxWords is the length of the longest instruction.
	MaxWords = 0xffff

	// These are among the specification's Universal Limits, which every consumer must accept.
	maxIDBound         = 0x3fffff
	maxStructMembers   = 0x3fff
	maxGlobalVariables = 0xffff
	maxLocalVariables  = 0x7ffff
)

// LimitError is what this package panics with if a module is too large to be valid.
type LimitError struct {
	What  string
	Limit int
}

// IsRefusal tells the compiler's passes that the fault is the program's, and not theirs.
func (LimitError) IsRefusal() {}

func (e LimitError) Error() string {
	return fmt.Sprintf("the program exceeds SPIR-V's limit of %d %s", e.Limit, e.What)
}

func checkLimit(count, limit int, what string) {
	if count > limit {
		panic(LimitError{what, limit})
	}
}

// Version returns a version as the header has it.
func Version(major, minor uint32) uint32 { return major<<16 | minor<<8 }

// Section is a run of instructions.
type Section []uint32

// Add appends an instruction.
func (s *Section) Add(op uint32, operands ...uint32) {
	checkLimit(len(operands)+1, MaxWords, "words in one name, string or table")
	if op == OpTypeStruct {
		checkLimit(len(operands)-1, maxStructMembers, "words in the push constants")
	}
	*s = append(append(*s, uint32(len(operands)+1)<<16|op), operands...)
}

// Module is a compute shader module under construction.
type Module struct {
	Version uint32

	EntryPoints, ExecutionModes, Strings, Names, Annotations, Globals, Functions, Trailer Section

	capabilities []uint32
	extensions   []string
	imports      Section
	unique       map[string]ID
	lastID       ID

	globalVariables, localVariables int
}

// NewModule starts a module.
func NewModule(version uint32) *Module {
	return &Module{Version: version, capabilities: []uint32{CapabilityShader}, unique: map[string]ID{}}
}

// NewID returns an unused id.
func (m *Module) NewID() ID {
	m.lastID++
	checkLimit(int(m.lastID)+1, maxIDBound, "ids")
	return m.lastID
}

// Require declares a capability.
func (m *Module) Require(capability uint32) {
	if !slices.Contains(m.capabilities, capability) {
		m.capabilities = append(m.capabilities, capability)
	}
}

// Extend declares an extension, unless it is part of SPIR-V 1.minor and so of this module.
func (m *Module) Extend(name string, minor uint32) {
	if m.Version < Version(1, minor) && !slices.Contains(m.extensions, name) {
		m.extensions = append(m.extensions, name)
	}
}

// Once returns the id that define gave, or gives now, for a key.
func (m *Module) Once(key []uint32, define func(id ID)) ID {
	var room [64]byte
	text := room[:0]
	for _, word := range key {
		text = binary.LittleEndian.AppendUint32(text, word)
	}
	id, ok := m.unique[string(text)]
	if !ok {
		id = m.NewID()
		m.unique[string(text)] = id
		define(id)
	}
	return id
}

func (m *Module) declare(s *Section, op uint32, before, after []uint32) ID {
	var room [16]uint32
	key := append(append(append(room[:0], op), before...), after...)
	return m.Once(key, func(id ID) { s.Add(op, slices.Concat(before, []ID{id}, after)...) })
}

// Import returns an extended instruction set.
func (m *Module) Import(name string) ID {
	return m.declare(&m.imports, OpExtInstImport, nil, Text(name))
}

// String returns a string.
func (m *Module) String(s string) ID { return m.declare(&m.Strings, OpString, nil, Text(s)) }

// Type returns a type without decorations.
func (m *Module) Type(op uint32, operands ...uint32) ID {
	return m.declare(&m.Globals, op, nil, operands)
}

// Constant returns a constant of type t.
func (m *Module) Constant(op uint32, t ID, operands ...uint32) ID {
	return m.declare(&m.Globals, op, []ID{t}, operands)
}

// Uint returns a 32-bit constant.
func (m *Module) Uint(n uint32) ID { return m.Constant(OpConstant, m.Type(OpTypeInt, 32, 0), n) }

// Define appends an instruction with a result of type t to a section.
func (m *Module) Define(s *Section, op uint32, t ID, operands ...uint32) ID {
	var room [16]uint32
	id := m.NewID()
	s.Add(op, append(append(room[:0], t, id), operands...)...)
	return id
}

// Variable declares a variable of type t: in locals if its storage class is Function, and else in Globals.
func (m *Module) Variable(locals *Section, storage uint32, t ID, initial ...ID) ID {
	section := locals
	if storage == StorageClassFunction {
		m.localVariables++
		checkLimit(m.localVariables, maxLocalVariables, "private variables")
	} else {
		section = &m.Globals
		m.globalVariables++
		checkLimit(m.globalVariables, maxGlobalVariables, "buffers, images and local variables")
	}
	return m.Define(section, OpVariable, m.Type(OpTypePointer, storage, t), append([]uint32{storage}, initial...)...)
}

// Decorate gives an id a decoration, followed by its operands.
func (m *Module) Decorate(id ID, decoration ...uint32) {
	var room [4]uint32
	m.Annotations.Add(OpDecorate, append(append(room[:0], id), decoration...)...)
}

// Words returns the finished module.
func (m *Module) Words() []uint32 {
	head := Section{magic, m.Version, 0, m.lastID + 1, 0}
	for _, c := range m.capabilities {
		head.Add(OpCapability, c)
	}
	for _, name := range m.extensions {
		head.Add(OpExtension, Text(name)...)
	}
	head = append(head, m.imports...)
	addressing := uint32(AddressingModelLogical)
	if slices.Contains(m.capabilities, CapabilityPhysicalStorageBufferAddresses) {
		addressing = AddressingModelPhysicalStorageBuffer64
	}
	head.Add(OpMemoryModel, addressing, MemoryModelGLSL450)
	return slices.Concat(head, m.EntryPoints, m.ExecutionModes, m.Strings, m.Names, m.Annotations, m.Globals, m.Functions, m.Trailer)
}

// Text returns a string as literal operands.
func Text(s string) []uint32 {
	words := make([]uint32, len(s)/4+1)
	for i := range len(s) {
		words[i/4] |= uint32(s[i]) << (i % 4 * 8)
	}
	return words
}

// ReadText returns the string at the start of some operands.
func ReadText(words []uint32) string {
	text := Bytes(words)
	if end := slices.Index(text, 0); end >= 0 {
		text = text[:end]
	}
	return string(text)
}

// Bytes returns words in little-endian order, as a file holds them.
func Bytes(words []uint32) []byte {
	data := make([]byte, 0, 4*len(words))
	for _, word := range words {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

// Walk calls visit on each instruction of a module, which may be malformed.
func Walk(words []uint32, visit func(op uint32, operands []uint32)) error {
	if len(words) < headerWords || words[0] != magic {
		return errors.New("not a SPIR-V module")
	}
	for words = words[headerWords:]; len(words) > 0; {
		length := int(words[0] >> 16)
		if length == 0 || length > len(words) {
			return errors.New("the SPIR-V module is cut short or damaged")
		}
		visit(words[0]&0xffff, words[1:length:length])
		words = words[length:]
	}
	return nil
}
