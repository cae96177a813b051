package datafile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
	"github.com/trefoil/trefoil/internal/runtime/signature"
)

func element(t testing.TB, name string) Element {
	layout := signature.Builtin(name)
	if name == "pair" {
		layout = &ir.Layout{Name: name, Size: 8, Fields: []ir.Field{{Layout: signature.Builtin("char")}, {Offset: 4, Layout: signature.Builtin("float")}}}
	}
	e, err := ElementOf(layout)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// example is a file, the type that it is read as, and either the numbers with
// | between lines and a part of the notes after #, or ! and a part of the error.
type example struct{ data, typeName, want string }

func checkExamples(t *testing.T, decode func([]byte, Element) (*Array, error), examples []example) {
	for _, x := range examples {
		a, err := decode([]byte(x.data), element(t, x.typeName))
		if message, fails := strings.CutPrefix(x.want, "!"); fails || err != nil {
			if !fails || err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("%q as %s: got error %v, want %s", x.data, x.typeName, err, x.want)
			}
			continue
		}
		want, note, _ := strings.Cut(x.want, " # ")
		got, notes := strings.ReplaceAll(strings.TrimSpace(string(a.Text(' '))), "\n", "|"), strings.Join(a.Notes, "; ")
		if got != want || !strings.Contains(notes, note) || note == "" && notes != "" {
			t.Errorf("%q as %s: got %s # %s, want %s", x.data, x.typeName, got, notes, x.want)
		}
	}
}

func TestNumbers(t *testing.T) {
	checkExamples(t, func(data []byte, e Element) (*Array, error) { return ParseList(string(data), e) }, []example{
		{"-128, 127,010,+5,0x7f,-0,3.0,1e2,0.0e9", "char", "-128|127|10|5|127|0|3|100|0"},
		{"128", "char", "!128 does not fit in char"},
		{"-129", "char", "!does not fit"},
		{"-1", "ulong", "!does not fit"},
		{"18446744073709551615,9007199254740993.0", "ulong", "18446744073709551615|9007199254740993"},
		{"18446744073709551616", "ulong", "!does not fit"},
		{"-9223372036854775808", "long", "-9223372036854775808"},
		{"2.5", "int", "!2.5 does not fit in int"},
		{"1.00000000000000000001", "int", "!does not fit"},
		{"1e-999", "int", "!does not fit"},
		{"nan", "int", "!does not fit"},
		{"0.1,1e20,-inf,-nan,0x10,-0,1e-7,16777216", "float", "0.1|1e+20|-Inf|NaN|16|-0|1e-07|16777216"},
		{"1e39", "float", "!does not fit in float"},
		{"1e39,0.1", "double", "1e+39|0.1"},
		{"65504,0.5", "half", "65504|0.5"},
		{"1.00048828125,1.00048828126,1.00146484374,65519.999,nan", "half", "1|1.0009766|1.0009766|65504|NaN"},
		{"65520", "half", "!does not fit in half"},
		{"1,,2", "int", `!"" is not a number`},
		{"1\u00a0000", "int", `!"1\u00a0000" is not a number`},
		{"1,2,3,4,5,6", "float3", "1 2 3|4 5 6"},
		{"1,2,3,4", "float3", "!4 numbers do not make whole elements of float3"},
		{"-1,2.5", "pair", "-1 2.5"},
	})
}

func npyFile(descr, order, shape string, numbers any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	var byteOrder binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		byteOrder = binary.BigEndian
	}
	data, _ := binary.Append(nil, byteOrder, numbers)
	return npyMagic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + string(data)
}

var npyExamples = []example{
	{npyFile("<f4", "False", "2, 3", []float32{1, 2, 3, 4, 5, 6}), "float", "1 2 3|4 5 6"},
	{npyFile(">f8", "True", "2, 3", []float64{1, 4, 2, 5, 3, 6}), "float3", "1 2 3|4 5 6"},
	{npyFile(">i2", "True", "2, 2, 2", []int16{0, 4, 2, 6, 1, 5, 3, -7}), "long", "0 1|2 3|4 5|6 -7"},
	{npyFile("<c8", "True", "2, 2", []complex64{1 + 2i, 5 + 6i, 3 + 4i, 7 + 8i}), "float2", "1 2 3 4|5 6 7 8"},
	{npyFile("<f2", "False", "", []uint16{0x3e00}), "double", "1.5"},
	{npyFile("|b1", "False", "2,", []bool{true, false}), "int", "1|0"},
	{npyFile("<i8", "False", "2,", []int64{1, 1 << 40}), "int", "!number 1: 1099511627776 does not fit in int"},
	{npyFile("<f8", "False", "1,", []float64{0.5}), "int", "!0.5 does not fit"},
	{npyFile("<f8", "False", "1,", []float64{1e300}), "float", "!does not fit"},
	{npyFile("<f4", "False", "3,", []float32{1, 2}), "float", "!promises 12 bytes of numbers, and it has 8"},
	{npyFile("<f4", "False", "1,", []float32{1, 2}), "float", "!promises 4 bytes"},
	{npyFile("<f4", "False", "4294967296, 4294967296", []float32{}), "float", "!promises"},
	{npyFile("<f4", "False", "0,", []float32{}), "float", "!no numbers"},
	{npyFile("<f4", "False", "3, 4", make([]float32, 12)), "float3", "0 0 0|0 0 0|0 0 0|0 0 0 # run together"},
	{npyFile("<f4", "Maybe", "1,", []float32{1}), "float", "!damaged"},
	{npyFile("|O", "False", "1,", []int64{1}), "long", "!no type of OpenCL's"},
	{npyFile("<f4", "False", "1,", []float32{1})[:30], "float", "!damaged"},
	{npyFile("<i8", "False", "1,", []int64{1<<60 + 1<<36 + 1}), "float", "1.1529216e+18"},
	{npyFile("<f4", "False", "-1, -1", []float32{1}), "float", "!damaged"},
	{npyMagic + "\x02\x00\xff\xff\xff\xff", "float", "!damaged"},
	{"PK\x03\x04", "float", "!.npz"},
	{"1,2,3", "float", "!not a NumPy file"},
}

func TestNPY(t *testing.T) { checkExamples(t, decodeNPY, npyExamples) }

func encoded(picture image.Image) string {
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		panic(err)
	}
	return data.String()
}

func pngExamples() []example {
	wide := image.Rect(0, 0, 2, 1)
	colour := encoded(&image.NRGBA{Pix: []byte{255, 51, 0, 255, 200, 101, 7, 1}, Stride: 8, Rect: wide})
	deep := encoded(&image.Gray16{Pix: []byte{1, 2, 0, 3}, Stride: 4, Rect: wide})
	return []example{
		{colour, "uchar4", "255 51 0 255 200 101 7 1"},
		{colour, "int3", "255 51 0 200 101 7"},
		{colour, "uchar", "255 51 0 255|200 101 7 1 # four numbers"},
		{encoded(&image.Gray{Pix: []byte{255, 51}, Stride: 2, Rect: wide}), "float", "1 0.2"},
		{encoded(image.NewPaletted(wide, color.Palette{color.NRGBA{9, 8, 7, 6}})), "uchar4", "9 8 7 6 9 8 7 6"},
		{deep, "ushort", "258 3"},
		{deep, "uchar", "!16 bits"},
		{colour, "char4", "!255 does not fit in char"},
		{colour, "float2", "!1, 3 or 4"},
		{colour[:len(colour)-20], "uchar4", "!"},
	}
}

func TestPNG(t *testing.T) { checkExamples(t, decodePNG, pngExamples()) }

func TestRaw(t *testing.T) {
	checkExamples(t, decodeRaw, []example{
		{"\x01\x02\xff\xff", "short", "513|-1"},
		{"\x01\x02\x03", "short", "!3 bytes do not make whole elements"},
		{pngMagic, "uchar", "!must end in .png"},
	})
}

func TestSavedFilesLoadAgain(t *testing.T) {
	for _, name := range []string{"uchar4", "ushort3", "int"} {
		for _, ending := range []string{".npy", ".CSV", ".tsv", ".txt", ".png", ".raw"} {
			a, err := ParseList("1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,255", element(t, name))
			if err != nil {
				t.Fatal(err)
			}
			a.Shape = []int{2, a.Len() / 2}
			path := filepath.Join(t.TempDir(), "data"+ending)
			if err := Save(path, a); err != nil {
				t.Fatal(err)
			}
			back, err := Load(path, a.Element, Dialect{})
			if err != nil || !bytes.Equal(back.Data, a.Data) || ending != ".raw" && !slices.Equal(back.Shape, a.Shape) {
				t.Errorf("%v came back from %s as %v, with error %v", a, ending, back, err)
			}
		}
	}
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.png")
	a, err := ParseList("1,-1", element(t, "int"))
	if err != nil || os.WriteFile(path, []byte("old"), 0o666) != nil {
		t.Fatal(err)
	}
	for message, shape := range map[string][]int{"a width and a height": {2}, "number 1 is -1": {1, 2}} {
		a.Shape = shape
		err := Save(path, a)
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), message) || string(kept) != "old" {
			t.Errorf("got error %v and file %q", err, kept)
		}
	}
}

// mendChecksums lets a changed PNG past the checksums of its chunks.
func mendChecksums(data []byte) []byte {
	data = bytes.Clone(data)
	for rest := data[len(pngMagic):]; len(rest) >= 12; {
		end := 8 + int(binary.BigEndian.Uint32(rest))
		if end+4 > len(rest) {
			break
		}
		binary.BigEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[4:end]))
		rest = rest[end+4:]
	}
	return data
}

// FuzzDecode checks that whatever decodes is whole, and survives being saved as .npy and as text.
func FuzzDecode(f *testing.F) {
	types := []string{"float", "int", "uchar4", "float3", "ulong", "half", "double", "pair"}
	for _, x := range slices.Concat(csvExamples, npyExamples, pngExamples()) {
		f.Add([]byte(x.data), uint8(slices.Index(types, x.typeName)))
	}
	f.Fuzz(func(t *testing.T, data []byte, typeIndex uint8) {
		decode := tableDecoder(t, "")
		if bytes.HasPrefix(data, []byte(npyMagic)) {
			decode = decodeNPY
		} else if bytes.HasPrefix(data, []byte(pngMagic)) {
			decode, data = decodePNG, mendChecksums(data)
		}
		a, err := decode(data, element(t, types[int(typeIndex)%len(types)]))
		if err != nil {
			return
		}
		size := a.Size
		for _, n := range a.Shape {
			size *= n
		}
		if size == 0 || size != len(a.Data) {
			t.Fatalf("%v has %d bytes", a, len(a.Data))
		}
		text := a.Text(',')
		back, err := tableDecoder(t, "header 0 separator comma decimal point")(text, a.Element)
		if saved, failure := encodeNPY(a); failure == nil && err == nil {
			back.Shape = a.Shape
			if !bytes.Equal(back.Text(','), text) {
				t.Fatalf("%q came back from CSV as %q", text, back.Text(','))
			}
			back, err = decodeNPY(saved, a.Element)
		}
		if err != nil {
			t.Fatalf("%q did not come back: %v", text, err)
		}
		back.Shape = a.Shape
		if !bytes.Equal(back.Text(','), text) {
			t.Fatalf("%q came back as %q", text, back.Text(','))
		}
	})
}
