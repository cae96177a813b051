package cl

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// A saved program is binaryMagic, a checksum of the rest, and for each device
// its identity and its driver's binary, each after its length. Vendors' drivers
// crash on damaged or foreign binaries, so they are never shown one.
const binaryMagic = "trefoil/cl 1\n"

func (d *Device) identity() string {
	return d.Platform.Name + ": " + d.Name + ", driver " + d.DriverVersion
}

func packBinaries(binaries [][]byte, devices []*Device) []byte {
	var body []byte
	for i, d := range devices {
		for _, field := range [][]byte{[]byte(d.identity()), binaries[i]} {
			body = append(binary.AppendUvarint(body, uint64(len(field))), field...)
		}
	}
	return append(binary.LittleEndian.AppendUint32([]byte(binaryMagic), crc32.ChecksumIEEE(body)), body...)
}

func unpackBinaries(data []byte, devices []*Device) ([][]byte, error) {
	damaged := errorf(ErrInvalidBinary, "the data is not a saved program, or is damaged")
	body, ok := bytes.CutPrefix(data, []byte(binaryMagic))
	if !ok || len(body) < 4 || binary.LittleEndian.Uint32(body) != crc32.ChecksumIEEE(body[4:]) {
		return nil, damaged
	}
	saved := map[string][]byte{}
	for body = body[4:]; len(body) > 0; {
		var fields [2][]byte
		for i := range fields {
			size, n := binary.Uvarint(body)
			if n <= 0 || size > uint64(len(body)-n) {
				return nil, damaged
			}
			fields[i], body = body[n:][:size], body[n:][size:]
		}
		saved[string(fields[0])] = fields[1]
	}
	binaries := make([][]byte, len(devices))
	for i, d := range devices {
		binaries[i] = bytes.Clone(saved[d.identity()])
		if len(binaries[i]) == 0 {
			return nil, errorf(ErrInvalidBinary, "the program was not saved for %s", d.identity())
		}
	}
	return binaries, nil
}
