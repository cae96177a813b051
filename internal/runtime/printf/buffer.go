// Package printf turns what kernels' printf calls leave in a buffer into text.
//
// A buffer is little-endian, and all its parts are aligned to 8 bytes:
//
//	buffer:   uint32 bytes of records used, uint32 capacity for them; records
//	record:   uint32 size, padding, uint64 address of the format; arguments
//	argument: uint32 Argument.Word, uint32 length of a copied string; the components; that string
//
// A call reserves its record by adding to the count, which so may pass the
// capacity; the first record that does not fit is given the size zero. An unchecked
// kernel can write anything here, so nothing in a buffer is trusted.
//
// Program binaries hold the code that writes records, so the layout can only be added to.
package printf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

// The layout of a buffer, in bytes.
const (
	Align              = 8
	CapacityOffset     = 4
	HeaderSize         = 8
	FormatOffset       = 8
	RecordHeaderSize   = 16
	LengthOffset       = 4
	ArgumentHeaderSize = 8
)

const (
	// MaxCapacity is the most bytes of records in any buffer.
	MaxCapacity = 1 << 30
	// Overflowed is a count that is past any capacity.
	Overflowed = MaxCapacity + Align
	// FormatIsArgument, as the address of a format, says that the record's first argument is the format.
	FormatIsArgument = 0
)

// Argument describes a value in a record. A pointer is an 8-byte integer.
type Argument struct {
	Float bool
	// Copied marks a pointer that is followed by as much of its string as the format asks for.
	Copied bool
	// Bytes is the size of each of the Len components.
	Bytes, Len uint8
}

// Word returns the description as a record holds it.
func (a Argument) Word() uint32 {
	word := uint32(a.Bytes) | uint32(a.Len)<<8
	if a.Float {
		word |= 1 << 16
	}
	if a.Copied {
		word |= 1 << 24
	}
	return word
}

// Size returns the bytes that the argument takes in a record, without a copied string.
func (a Argument) Size() int64 {
	return ArgumentHeaderSize + padded(int64(a.Bytes)*int64(a.Len))
}

func padded(size int64) int64 { return (size + Align - 1) &^ (Align - 1) }

// Header returns the start of an empty buffer of some size, which is at least HeaderSize.
func Header(size int) []byte {
	return binary.LittleEndian.AppendUint32(make([]byte, CapacityOffset), uint32(min(size-HeaderSize, MaxCapacity))&^(Align-1))
}

// Reset empties a buffer.
func Reset(buffer []byte) { copy(buffer, Header(len(buffer))) }

func counts(header []byte) (used, capacity uint32) {
	return binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[CapacityOffset:])
}

// IsEmpty reports whether no call has used the buffer that has this header.
func IsEmpty(header []byte) bool { return binary.LittleEndian.Uint32(header) == 0 }

// Extent returns how many bytes are in use, of the buffer that has this header.
func Extent(header []byte) int {
	used, capacity := counts(header)
	return HeaderSize + int(min(used, capacity, MaxCapacity))
}

// Constants returns the string at an address among a program's constants, or false if it is not among them.
type Constants func(address uint64) (string, bool)

// StringAt returns the string at an offset into data, without its NUL, or false if the offset is outside.
func StringAt(data []byte, offset uint64) (string, bool) {
	if offset >= uint64(len(data)) {
		return "", false
	}
	text, _, _ := bytes.Cut(data[offset:], []byte{0})
	return string(text), true
}

// writeSize is how much text is gathered for one write. The text of a call is never split.
const writeSize = 64 << 10

// Write writes the text of a buffer's records. It fails if w does, or if calls found the buffer full.
func Write(w io.Writer, buffer []byte, constants Constants) error {
	p := printer{constants: constants}
	records := buffer[HeaderSize:min(len(buffer), Extent(buffer))]
	for len(records) >= RecordHeaderSize {
		size := int64(binary.LittleEndian.Uint32(records))
		if size < RecordHeaderSize || size > int64(len(records)) {
			break
		}
		p.record(records[:size])
		records = records[size:]
		if err := p.flush(w, writeSize); err != nil {
			return err
		}
	}
	if err := p.flush(w, 1); err != nil {
		return err
	}
	if used, capacity := counts(buffer); used > capacity {
		return fmt.Errorf("output of printf was lost: its buffer of %d MiB filled before it could be emptied; print less in one launch", (int64(capacity)+HeaderSize)>>20)
	}
	return nil
}

// flush writes the text so far, if there are at least so many bytes.
func (p *printer) flush(w io.Writer, least int) error {
	if len(p.out) < least {
		return nil
	}
	if _, err := w.Write(p.out); err != nil {
		return fmt.Errorf("output of printf was lost: %w", err)
	}
	p.out = p.out[:0]
	return nil
}

func (p *printer) record(record []byte) {
	p.arguments = record[RecordHeaderSize:]
	if address := binary.LittleEndian.Uint64(record[FormatOffset:]); address != FormatIsArgument {
		format, _ := p.constants(address)
		p.print(format)
	} else if format, ok := p.next(); ok {
		p.print(string(format.text))
	}
}

// value is an argument with its components, and its string if that was copied.
type value struct {
	Argument
	data, text []byte
}

// next takes the next argument of the record, if there is one.
func (p *printer) next() (value, bool) {
	rest := p.arguments
	if len(rest) < ArgumentHeaderSize {
		return value{}, false
	}
	a, length := Argument{Bytes: rest[0], Len: rest[1], Float: rest[2] != 0, Copied: rest[3] != 0}, int64(0)
	if a.Copied {
		length = int64(binary.LittleEndian.Uint32(rest[LengthOffset:]))
	}
	size := a.Size() + padded(length)
	if a.Len == 0 || a.Bytes == 0 || a.Bytes > 8 || size > int64(len(rest)) {
		return value{}, false
	}
	p.arguments = rest[size:]
	return value{a, rest[ArgumentHeaderSize:a.Size()], rest[a.Size():][:length]}, true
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

// float returns component i as a floating-point number. As in C, an integer is not converted: its bits are taken.
func (v value) float(i int) float64 {
	if v.Bytes == 4 && (v.Float || v.Len > 1) {
		return float64(math.Float32frombits(uint32(v.bits(i))))
	}
	return math.Float64frombits(v.bits(i))
}
