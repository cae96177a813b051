// Package printf turns what kernels' printf calls leave in a buffer into text.
//
// A buffer is little-endian, and all its parts are aligned to 8 bytes:
//
//	buffer:   uint32 bytes of records used, uint32 capacity for them; records
//	record:   uint32 size, padding, uint64 address of the format; arguments
//	argument: uint32 Argument.Word, padding; the components
//
// A call reserves its record by adding to the count, which so may pass the
// capacity; the first record that does not fit is given the size zero. A faulty
// kernel can write anything here, so nothing in a buffer is trusted.
package printf

import (
	"encoding/binary"
	"math"
)

// The layout of a buffer, in bytes.
const (
	Align              = 8
	CapacityOffset     = 4
	HeaderSize         = 8
	FormatOffset       = 8
	RecordHeaderSize   = 16
	ArgumentHeaderSize = 8
)

// Argument describes a value in a record. A pointer is an 8-byte integer.
type Argument struct {
	Float bool
	// Bytes is the size of each of the Len components.
	Bytes, Len uint8
}

// Word returns the description as a record holds it.
func (a Argument) Word() uint32 {
	word := uint32(a.Bytes) | uint32(a.Len)<<8
	if a.Float {
		word |= 1 << 16
	}
	return word
}

// Size returns the bytes that the argument takes in a record.
func (a Argument) Size() int64 {
	return ArgumentHeaderSize + (int64(a.Bytes)*int64(a.Len)+Align-1)&^(Align-1)
}

// Reset empties a buffer, which must hold at least HeaderSize bytes.
func Reset(buffer []byte) {
	binary.LittleEndian.PutUint32(buffer, 0)
	binary.LittleEndian.PutUint32(buffer[CapacityOffset:], uint32(min(len(buffer)-HeaderSize, 1<<30))&^(Align-1))
}

// Append appends the text of a buffer's records to out, and reports whether
// any were lost for want of room. Given the address of a format or of a %s
// argument, text returns the string there without its NUL, or false if the
// program has none.
func Append(out, buffer []byte, text func(address uint64) (string, bool)) (_ []byte, overflowed bool) {
	used, capacity := binary.LittleEndian.Uint32(buffer), binary.LittleEndian.Uint32(buffer[CapacityOffset:])
	records := buffer[HeaderSize:]
	records = records[:min(int64(len(records)), int64(used), int64(capacity))]
	for len(records) >= RecordHeaderSize {
		size := int64(binary.LittleEndian.Uint32(records))
		if size < RecordHeaderSize || size > int64(len(records)) {
			break
		}
		if format, ok := text(binary.LittleEndian.Uint64(records[FormatOffset:])); ok {
			p := printer{out: out, arguments: records[RecordHeaderSize:size], text: text}
			p.print(format)
			out = p.out
		}
		records = records[size:]
	}
	return out, used > capacity
}

// value is an argument with its components.
type value struct {
	Argument
	data []byte
}

// next takes the next argument of the record, if there is one.
func (p *printer) next() (value, bool) {
	if len(p.arguments) < ArgumentHeaderSize {
		return value{}, false
	}
	a := Argument{Bytes: p.arguments[0], Len: p.arguments[1], Float: p.arguments[2] != 0}
	if a.Len == 0 || a.Bytes == 0 || a.Bytes > 8 || a.Size() > int64(len(p.arguments)) {
		return value{}, false
	}
	v := value{a, p.arguments[ArgumentHeaderSize:a.Size()]}
	p.arguments = p.arguments[a.Size():]
	return v, true
}

// bits returns component i, extended with zeros.
func (v value) bits(i int) uint64 {
	var word [8]byte
	copy(word[:v.Bytes], v.data[i*int(v.Bytes):])
	return binary.LittleEndian.Uint64(word[:])
}

// signed returns the low bytes of component i as a signed number.
func (v value) signed(i int, bytes uint8) int64 {
	shift := 64 - 8*min(bytes, v.Bytes)
	return int64(v.bits(i)<<shift) >> shift
}

// unsigned returns the low bytes of component i.
func (v value) unsigned(i int, bytes uint8) uint64 {
	return v.bits(i) & (math.MaxUint64 >> (64 - 8*bytes))
}

// float returns component i as a floating-point number.
func (v value) float(i int) float64 {
	switch {
	case !v.Float:
		return float64(v.signed(i, 8))
	case v.Bytes == 4:
		return float64(math.Float32frombits(uint32(v.bits(i))))
	}
	return math.Float64frombits(v.bits(i))
}
