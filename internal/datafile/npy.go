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
)

const npyMagic = "\x93NUMPY"

type npyHeader struct {
	scalar
	bigEndian, fortranOrder bool
	complex                 bool // the last dimension is the two parts
	shape                   []int
}

var errNPYHeader = errors.New("the .npy header is damaged")

// splitNPY returns a file's header, a Python dictionary, and its numbers.
func splitNPY(data []byte) (header string, body []byte, err error) {
	rest, ok := bytes.CutPrefix(data, []byte(npyMagic))
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		return "", nil, errors.New("it is an .npz archive; save one array with numpy.save")
	case !ok || len(rest) < 6:
		return "", nil, errors.New("it is not a NumPy file")
	}
	var size uint64
	switch rest[0] {
	case 1:
		size, rest = uint64(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		size, rest = uint64(binary.LittleEndian.Uint32(rest[2:])), rest[6:]
	default:
		return "", nil, fmt.Errorf("version %d of .npy is unknown", rest[0])
	}
	if size > uint64(len(rest)) {
		return "", nil, errNPYHeader
	}
	return string(rest[:size]), rest[size:], nil
}

func parseNPYHeader(text string) (h npyHeader, err error) {
	text = strings.NewReplacer(" ", "", `"`, "'").Replace(text)
	between := func(start, end string) string {
		_, rest, _ := strings.Cut(text, start)
		value, _, found := strings.Cut(rest, end)
		if !found {
			err = errNPYHeader
		}
		return value
	}
	if strings.Contains(text, "'descr':[") {
		return h, errors.New("it is a structured array; save its bytes with tofile, as .raw")
	}
	descr, shape := between("'descr':'", "'"), between("'shape':(", ")")
	h.fortranOrder = strings.Contains(text, "'fortran_order':True")
	if err != nil || len(descr) < 2 || h.fortranOrder == strings.Contains(text, "'fortran_order':False") {
		return h, errNPYHeader
	}
	h.bigEndian, h.kind = descr[0] == '>', kind(descr[1])
	if h.size, _ = strconv.Atoi(descr[2:]); h.kind == 'c' {
		h.kind, h.size, h.complex = floating, h.size/2, true
	}
	if h.String() == "" || !strings.Contains("<>|=", descr[:1]) {
		return h, fmt.Errorf("its type, %+.20q, is no type of OpenCL's", descr)
	}
	for word := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // as Python 2 wrote it
		if h.shape = append(h.shape, n); err != nil || n < 0 || len(h.shape) > 64 {
			return h, errNPYHeader
		}
	}
	if h.complex {
		h.shape = append(h.shape, 2)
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
	text, body, err := splitNPY(data)
	if err != nil {
		return nil, err
	}
	h, err := parseNPYHeader(text)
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
		if copy(value, body[at*h.size:]); h.bigEndian {
			slices.Reverse(value)
		}
		if err := a.set(i, h.load(value)); err != nil {
			return nil, fmt.Errorf("number %d: %w", i, err)
		}
	}
	return a, nil
}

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
