package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

const npyMagic = "\x93NUMPY"

type npyHeader struct {
	scalar
	bigEndian, fortranOrder bool
	complex                 bool // the last dimension is the two parts
	shape                   []int
}

var errNPYHeader = errors.New("the .npy header is damaged, or is not laid out as numpy.save writes it")

// splitNPY returns a file's header and the bytes of its numbers.
func splitNPY(data []byte) (header npy.Header, body []byte, err error) {
	const version, version2Length = len(npyMagic), len(npyMagic) + 2
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		return header, nil, errors.New("it is an .npz archive; save one array with numpy.save")
	case !bytes.HasPrefix(data, []byte(npyMagic)) || len(data) < version2Length+4:
		return header, nil, errors.New("it is not a NumPy file")
	case data[version] > 1 && int64(binary.LittleEndian.Uint32(data[version2Length:])) > int64(len(data)):
		return header, nil, errNPYHeader // npyio would allocate that much
	case data[version] == 3:
		// This differs from version 2, the last that npyio knows, only in how it encodes the names of fields.
		data = slices.Concat(data[:version], []byte{2}, data[version+1:])
	}
	defer func() {
		if recover() != nil { // npyio slices a damaged header without checking
			err = errNPYHeader
		}
	}()
	rest := bytes.NewBuffer(data)
	reader, err := npy.NewReader(rest)
	if err != nil {
		return header, nil, fmt.Errorf("%w: %w", errNPYHeader, err)
	}
	return reader.Header, rest.Bytes(), nil
}

// describeNPY says what a header means in OpenCL's types.
func describeNPY(header npy.Header) (npyHeader, error) {
	const maxDimensions = 64
	h, descr := npyHeader{fortranOrder: header.Descr.Fortran, shape: header.Descr.Shape}, strings.Trim(header.Descr.Type, "'")
	switch {
	case strings.HasPrefix(descr, "["):
		return h, errors.New("it is a structured array; save its bytes with tofile, as .raw")
	case len(descr) < 2 || len(h.shape) > maxDimensions || slices.ContainsFunc(h.shape, func(n int) bool { return n < 0 }):
		return h, errNPYHeader
	}
	h.bigEndian, h.kind = descr[0] == '>', kind(descr[1])
	h.size, _ = strconv.Atoi(descr[2:])
	if h.kind == 'c' {
		h.kind, h.size, h.complex, h.shape = floating, h.size/2, true, append(h.shape, 2)
	}
	if h.String() == "" || !strings.Contains("<>|=", descr[:1]) {
		return h, fmt.Errorf("its type, %+.20q, is no type of OpenCL's", descr)
	}
	return h, nil
}

// strides returns how many numbers apart the file has neighbours in each dimension.
func (h *npyHeader) strides() []int {
	strides, step := make([]int, len(h.shape)), 1
	order := make([]int, len(h.shape))
	for i := range order {
		order[i] = len(order) - 1 - i
	}
	if h.fortranOrder && h.complex {
		slices.Reverse(order[1:])
	} else if h.fortranOrder {
		slices.Reverse(order)
	}
	for _, d := range order {
		strides[d], step = step, step*h.shape[d]
	}
	return strides
}

func decodeNPY(data []byte, e Element) (*Array, error) {
	header, body, err := splitNPY(data)
	if err != nil {
		return nil, err
	}
	h, err := describeNPY(header)
	if err != nil {
		return nil, err
	}
	size := float64(h.size) // cannot wrap, and is exact for any file
	for _, n := range h.shape {
		size = min(size*float64(n), math.MaxInt64)
	}
	if size != float64(len(body)) {
		return nil, fmt.Errorf("its header promises %.0f bytes of numbers, and it has %d", size, len(body))
	}
	a, err := newArray(e, h.shape...)
	if err != nil {
		return nil, err
	}
	if s, _ := e.uniform(); s == h.scalar && len(a.Data) == len(body) && !h.bigEndian && !h.fortranOrder {
		a.Data = body
		return a, nil
	}
	strides, value := h.strides(), make([]byte, h.size)
	for i := range a.count() {
		at := 0
		for d, rest := len(h.shape)-1, i; d >= 0; d, rest = d-1, rest/h.shape[d] {
			at += rest % h.shape[d] * strides[d]
		}
		copy(value, body[at*h.size:])
		if h.bigEndian {
			slices.Reverse(value)
		}
		if err := a.set(i, h.load(value)); err != nil {
			return nil, fmt.Errorf("number %d: %w", i, err)
		}
	}
	return a, nil
}

// encodeNPY writes version 1.0, which every reader knows. npyio writes only 2.0, and without the alignment that the format asks for.
func encodeNPY(a *Array) ([]byte, error) {
	s, err := a.uniform()
	if err != nil {
		return nil, err
	}
	shape := ""
	for _, n := range a.Shape {
		shape += fmt.Sprint(n, ", ")
	}
	if len(a.fields) > 1 {
		shape += fmt.Sprint(len(a.fields))
	}
	const preamble, alignment = len(npyMagic) + 4, 64
	header := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }", s.kind, s.size, strings.TrimSpace(shape))
	header += strings.Repeat(" ", alignment-1-(preamble+len(header))%alignment) + "\n"
	data := append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
	if len(a.fields)*s.size == a.Size {
		return append(data, a.Data...), nil
	}
	for i := range a.count() {
		_, value := a.slot(i)
		data = append(data, value...)
	}
	return data, nil
}
