package printf

import (
	"encoding/binary"
	"math"
	"reflect"
	"strings"
	"testing"
)

// testBuffer writes records as a kernel does. A string's address is its index plus one.
type testBuffer struct {
	bytes   []byte
	strings []string
}

func newTestBuffer(size int) *testBuffer {
	b := &testBuffer{bytes: make([]byte, size)}
	Reset(b.bytes)
	return b
}

func (b *testBuffer) address(text string) uint64 {
	b.strings = append(b.strings, text)
	return uint64(len(b.strings))
}

func (b *testBuffer) text(address uint64) (string, bool) {
	if address == 0 || address > uint64(len(b.strings)) {
		return "", false
	}
	return b.strings[address-1], true
}

func (b *testBuffer) printf(t *testing.T, format string, args ...any) {
	t.Helper()
	record := binary.LittleEndian.AppendUint64(make([]byte, FormatOffset), b.address(format))
	for _, arg := range args {
		switch x := arg.(type) {
		case string:
			arg = b.address(x)
		case int:
			arg = int32(x)
		}
		element, a := reflect.TypeOf(arg), Argument{Len: 1}
		if element.Kind() == reflect.Array {
			element, a.Len = element.Elem(), uint8(element.Len())
		}
		a.Bytes, a.Float = uint8(element.Size()), element.Kind() >= reflect.Float32
		field := make([]byte, a.Size())
		binary.LittleEndian.PutUint32(field, a.Word())
		if _, err := binary.Encode(field[ArgumentHeaderSize:], binary.LittleEndian, arg); err != nil {
			t.Fatal(err)
		}
		record = append(record, field...)
	}
	used := int(binary.LittleEndian.Uint32(b.bytes))
	binary.LittleEndian.PutUint32(b.bytes, uint32(used+len(record)))
	if HeaderSize+used+len(record) <= len(b.bytes) {
		binary.LittleEndian.PutUint32(record, uint32(len(record)))
		copy(b.bytes[HeaderSize+used:], record)
	}
}

func (b *testBuffer) print() (string, error) {
	var out strings.Builder
	err := Write(&out, b.bytes, b.text)
	return out.String(), err
}

// The scalar results are those of the GNU C library.
func TestConversions(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		format, want string
		args         []any
	}{
		{"100%% plain", "100% plain", nil},
		{"%d|%5d|%-5d|%05d|%+d|% d", "-1|    2|3    |-0004|+5| 6", []any{-1, 2, 3, -4, 5, 6}},
		{"%.3d|%06.3d|%.0d|%-05d|", "007|  -007||1    |", []any{7, -7, 0, 1}},
		{"%hhd %hd %hhu %hu %u", "-1 -32768 255 65535 4294967295", []any{255, 32768, -1, -1, -1}},
		{"%ld %lu", "-9223372036854775808 18446744073709551615", []any{int64(math.MinInt64), int64(-1)}},
		{"%x %#X %#x %#06x %o %#o %#.0o", "ff 0XFF 0 0x00ff 10 010 0", []any{255, 255, 0, 255, 8, 8, 0}},
		{"%f %.0f %#.0f %08.2f %-6.1f|", "1.500000 2 2. -0001.25 -0.0  |", []any{1.5, 2.5, float32(2), -1.25, math.Copysign(0, -1)}},
		{"%e %.2E %#.0e", "1.234500e+03 1.00E-100 5.e+00", []any{1234.5, 1e-100, 5.0}},
		{"%g %g %g %g %G %#g %.0g %g", "100000 1e+06 0.0001 1e-05 1.5E-10 1.00000 2e+01 0", []any{1e5, 1e6, 1e-4, 1e-5, 1.5e-10, 1.0, 15.0, 0.0}},
		{"%a %A %.1a %.0a %a %010.2a", "0x1p+0 -0X1.8P-1 0x1.ap-4 0x2p+0 0x0p+0 0x01.00p+1", []any{1.0, -0.75, 0.1, 1.5, 0.0, 2.0}},
		{"%a %.1a", "0x0.0000000000001p-1022 0x1.0p+0", []any{5e-324, 1.03125}},
		{"%f %E %05g %+a", "inf -INF   nan +inf", []any{inf, -inf, nan, inf}},
		{"%c%3c%-2c|", "a  bc |", []any{'a', 'b', 'c'}},
		{"%s %5s %-3s| %.2s", "a%d    bc d  | ef", []any{"a%d", "bc", "d", "efg"}},
		{"%s %s %p", "(null) (not a string) 0x1234", []any{uint64(0), uint64(99), uint64(0x1234)}},
		{"%*d|%*d|%.*f", "  1|2  |0.33", []any{3, 1, -3, 2, 2, 1 / 3.0}},
		{"%2.2v4hlf", "1.00,2.00,3.00,4.00", []any{[4]float32{1, 2, 3, 4}}},
		{"%#v2hhx %v3hd %v2ld", "0xfa,0xfb -1,2,3 -5,1099511627776", []any{[2]uint8{0xfa, 0xfb}, [3]int16{-1, 2, 3}, [2]int64{-5, 1 << 40}}},
		{"%Lf %qd %'d %zu", "2.500000 -5 1000 7", []any{2.5, int64(-5), 1000, uint64(7)}},
		{"%f %v2hlf %v2hlf", "0.000000 1.000000,2.000000 1.000000,0.000000", []any{1, [4]float32{1, 2, 3, 4}, [2]int32{0x3f800000, 0}}},
		{"%5000d|%.5000s", strings.Repeat(" ", 4999) + "1|" + strings.Repeat("x", 5000), []any{1, strings.Repeat("x", 5001)}},
		{"%y %d %5", "%y %d %5", nil},
	} {
		b := newTestBuffer(1024)
		b.printf(t, c.format, c.args...)
		if got, _ := b.print(); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.format, got, c.want)
		}
	}
}

func TestFullBuffer(t *testing.T) {
	b := newTestBuffer(HeaderSize + 80)
	for i, want := range []string{"0", "01", "01"} {
		b.printf(t, "%d", i)
		if got, err := b.print(); got != want || (err != nil) != (i == 2) {
			t.Errorf("after call %d: %q, %v", i, got, err)
		}
	}
	Reset(b.bytes)
	if got, err := b.print(); got != "" || err != nil {
		t.Errorf("after Reset: %q, %v", got, err)
	}
}

// FuzzWrite stands in for a kernel that scribbles on the buffer.
func FuzzWrite(f *testing.F) {
	f.Add("%-#9.3v2hlg %s", []byte("\x20\x00\x00\x00\xff\x00\x00\x00\x20\x00\x00\x00....address.\x04\x02\x01.....data...."))
	f.Fuzz(func(t *testing.T, format string, buffer []byte) {
		if len(buffer) < HeaderSize {
			return
		}
		var out strings.Builder
		_ = Write(&out, buffer, func(uint64) (string, bool) { return format, true })
		if out.Len() > len(buffer)*(len(format)+2*maxField) {
			t.Errorf("%d bytes of text", out.Len())
		}
	})
}
