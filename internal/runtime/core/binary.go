package core

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/trefoil/trefoil/internal/ir"
)

// BinaryType is a cl_program_binary_type.
type BinaryType uint32

// The kinds of binary.
const (
	BinaryNone       BinaryType = 0
	BinaryObject     BinaryType = 1
	BinaryLibrary    BinaryType = 2
	BinaryExecutable BinaryType = 4
)

// The format is described in docs/binaries.md. Every later release must read
// every version, so change binaryVersion only together with a migration.
const (
	binaryMagic   = "TREFOIL\x00"
	binaryVersion = 1
	binaryHeader  = len(binaryMagic) + 4*4

	binaryUnoptimised    = 1 << 0
	binaryFlushDenormals = 1 << 1
)

// unit is compiled code: what a binary holds. Its built-ins are not linked in,
// so it suits any device.
type unit struct {
	kind   BinaryType
	load   LoadOptions
	module *ir.Module
}

func (u *unit) encode() []byte {
	var flags uint32
	if u.load.Unoptimised {
		flags |= binaryUnoptimised
	}
	if u.load.FlushDenormals {
		flags |= binaryFlushDenormals
	}
	body := ir.Encode(u.module)
	data := []byte(binaryMagic)
	for _, word := range [...]uint32{binaryVersion, uint32(u.kind), flags, uint32(len(body))} {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	data = append(data, body...)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func decodeUnit(data []byte) (*unit, error) {
	if len(data) < binaryHeader+4 || !bytes.HasPrefix(data, []byte(binaryMagic)) {
		return nil, Errorf(InvalidBinary, "this is not a Trefoil program binary")
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(data[len(binaryMagic)+4*i:]) }
	version, kind, flags, size := word(0), BinaryType(word(1)), word(2), word(3)
	if version != binaryVersion {
		return nil, Errorf(InvalidBinary, "the program binary has format version %d, and this release reads %d", version, binaryVersion)
	}
	end := len(data) - 4
	if int(size) != end-binaryHeader || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, Errorf(InvalidBinary, "the program binary is damaged: its length or checksum is wrong")
	}
	if kind != BinaryObject && kind != BinaryLibrary && kind != BinaryExecutable {
		return nil, Errorf(InvalidBinary, "the program binary is of unknown kind %d", kind)
	}
	m, err := ir.Decode(data[binaryHeader:end])
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		return nil, Errorf(InvalidBinary, "the program binary is damaged: %w", err)
	}
	return &unit{kind, LoadOptions{Unoptimised: flags&binaryUnoptimised != 0, FlushDenormals: flags&binaryFlushDenormals != 0}, m}, nil
}
