package interp

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/ir"
)

// The block of these tests is of 32-bit words. Word i holds 100+i at first.
const blockWords = 32

// vectorPrelude begins each kernel. No memory is at %null, so an idle lane that touched it would fault.
const vectorPrelude = `
func @k private -> void
  slot 4 4
  %null = inttoptr global i64:0
  %some = build boolx4 bool:1 bool:0 bool:0 bool:1
  %x = build i32x4 i32:1 i32:2 i32:3 i32:4
  %word4 = ptradd private arg:0 i32:16
  %word8 = ptradd private arg:0 i32:32
`

const (
	poison32   = poison & math.MaxUint32
	poisonHigh = poison >> 32
)

// callOnBlock runs a module's last function, and returns its block afterwards.
func callOnBlock(m *ir.Module) ([]uint32, error) {
	code, err := DecodeVectorised(m, len(m.Funcs)-1)
	if err != nil {
		return nil, err
	}
	var block area
	block.resize(4*blockWords, minAlign)
	for i := range uint64(blockWords) {
		*at[uint32](block.start + 4*i) = 100 + uint32(i)
	}
	err = code.Call(uintptr(block.start))
	words := make([]uint32, blockWords)
	for i := range words {
		words[i] = *at[uint32](block.start + 4*uint64(i))
	}
	return words, err
}

func TestVectorOperations(t *testing.T) {
	for _, c := range []struct {
		name, text string // any %r is stored at the start of the block
		want       []uint32
	}{
		{"maskedload poisons idle lanes", `%r = maskedload i32x4 #1 %word4 %some`, []uint32{104, poison32, poison32, 107}},
		{"maskedload of 64 bits", `%r = maskedload f64x4 #1 %word8 %some`,
			[]uint32{108, 109, poison32, poisonHigh, poison32, poisonHigh, 114, 115}},
		{"maskedload of bytes", `%r = maskedload i8x4 #1 %word4 %some`, []uint32{0x00a5a568}},
		{"maskedstore", `maskedstore #1 arg:0 %x %some`, []uint32{1, 101, 102, 4}},
		{"maskedstore of halves", `maskedstore #1 arg:0 i16x4:7 %some`, []uint32{7, 7<<16 | 101}},
		{"idle lanes touch nothing", `
  %a = maskedload i32x16 #1 %null boolx16:0
  %b = gather i32x16 %null i32x16:0 boolx16:0
  maskedstore #1 %null %a boolx16:0
  scatter %null i64x16:0 %b boolx16:0
  prefetch %null`, nil},
		{"gather has signed offsets", `
  %offsets = build i32x4 i32:-4 i32:0x40000000 i32:undef i32:8
  %r = gather i32x4 %word8 %offsets %some`, []uint32{107, poison32, poison32, 110}},
		{"gather through a vector of pointers", `
  %base = splat privatex4 %word4
  %steps = shl i32x4 %x i32x4:3
  %pointers = ptradd privatex4 %base %steps
  %addresses = ptrtoint i64x4 %pointers
  %r = gather i32x4 %null %addresses boolx4:1`, []uint32{106, 108, 110, 112}},
		{"scatter goes in order", `
  %offsets = build i32x4 i32:-8 i32:-16 i32:-8 i32:-12
  %mask = build boolx4 bool:1 bool:1 bool:1 bool:0
  scatter %word4 %offsets %x %mask`, []uint32{2, 101, 3}},
		{"loadquads", `%r = loadquads f32x8 %word8 arg:0`, []uint32{108, 109, 110, 111, 100, 101, 102, 103}},
		{"storequad", `
  %wide = load i32x16 #1 %word8
  storequad #2 arg:0 %wide`, []uint32{116, 117, 118, 119}},
		{"lookup wraps", `
  %indices = build i32x4 i32:7 i32:0 i32:9 i32:-2
  %r = lookup i32x4 #8 %word4 %indices`, []uint32{111, 104, 105, 110}},
		{"subword saturates each byte", `%r = subword i32 i32:0x01f0807f i32:0x02208001 i32:14`, []uint32{0x03ffff80}},
		{"subword of half words has no carry", `%r = subword i32 i32:0x0001ffff i32:0x00010002 i32:1`, []uint32{0x00020001}},
		{"shuffle", `
  %y = load i32x4 #1 %word4
  %choices = build i32x4 i32:7 i32:0 i32:4 i32:8
  %r = shuffle i32x4 %x %y %choices`, []uint32{107, 1, 104, poison32}},
		{"permute wraps", `
  %choices = build i32x4 i32:3 i32:4 i32:-2 i32:1
  %r = permute i32x4 %x %choices`, []uint32{4, 1, 3, 2}},
		{"anylane", `
  %last = eq boolx4 %x i32x4:4
  %a = anylane bool %last
  %b = anylane bool boolx16:0
  %both = build boolx2 %a %b
  %r = zext i32x2 %both`, []uint32{1, 0}},
		{"alllanes", `
  %allButLast = ne boolx4 %x i32x4:4
  %a = alllanes bool %allButLast
  %b = alllanes bool boolx16:1
  %both = build boolx2 %a %b
  %r = zext i32x2 %both`, []uint32{0, 1}},
		{"maskbits", `
  %wide = load i32x16 #1 arg:0
  %mask = ltu boolx16 i32x16:102 %wide
  %r = maskbits i32 %mask`, []uint32{0xfff8}},
		{"mulwideu", `%r = mulwideu i64x2 i64x2:0x7ffffffff i64x2:0x900000002`, []uint32{0xfffffffe, 1, 0xfffffffe, 1}},
		{"rsqrtestimate is rough, but keeps what is exact", `
  %squares = build f32x4 f32:2 f32:4 f32:0 f32:0x7f800000
  %r = rsqrtestimate f32x4 %squares`, []uint32{0x3f350000, 0x3f000000, 0x7f800000, 0}},

		{"undef is poison", `%r = select i32x4 %some %x i32x4:undef`, []uint32{1, poison32, poison32, 4}},
		{"a new slot is poison", `%r = load i32 #4 slot:0`, []uint32{poison32}},
		{"signed division", `
  %a = build i32x3 i32:-9 i32:9 i32:0x80000000
  %b = build i32x3 i32:-1 i32:0 i32:-1
  %r = divs i32x3 %a %b`, []uint32{9, poison32, poison32}},
		{"an unsigned remainder is never above the dividend", `
  %b = build i32x2 i32:10 i32:0
  %r = remu i32x2 i32x2:255 %b`, []uint32{5, 0xa5}},
		{"conversion out of range", `
  %a = build f32x3 f32:2.5 f32:-1 f32:5e9
  %r = ftou i32x3 %a`, []uint32{2, poison32, poison32}},
		{"a shift that was promised not to overflow", `
  %a = build i32x2 i32:-3 i32:0x20000000
  %r = shl.nooverflow i32x2 %a i32x2:2`, []uint32{1<<32 - 12, poison32}},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := vectorPrelude + c.text
			if strings.Contains(c.text, "%r = ") {
				text += "\n store #1 arg:0 %r"
			}
			got, err := callOnBlock(parse(t, text+"\n return"))
			if err != nil {
				t.Fatal(err)
			}
			want := slices.Clone(c.want)
			for i := len(want); i < blockWords; i++ { // nothing else may change
				want = append(want, 100+uint32(i))
			}
			if !slices.Equal(got, want) {
				t.Errorf("got  %#x\nwant %#x", got, want)
			}
		})
	}
}

func TestVectorisedCallsShareTheBlock(t *testing.T) {
	got, err := callOnBlock(parse(t, `
func @double private -> void
  %shared = ptrcast local arg:0
  %x = load i32x2 #1 %shared
  %y = add i32x2 %x %x
  store #1 %shared %y
  return
func @k private -> void
  call @double arg:0
  call @double arg:0
  return`))
	if want := []uint32{400, 404, 102}; err != nil || !slices.Equal(got[:3], want) {
		t.Errorf("got %d, %v; want %d", got, err, want)
	}
}

func TestRunningLanesFault(t *testing.T) {
	for body, address := range map[string]int{
		"%r = maskedload i32x4 #1 %null %mask":     8,
		"maskedstore #1 %null i16x4:0 %mask":       4,
		"%r = gather i32x4 %null %x %mask":         3,
		"scatter %null i64x4:64 f64x4:undef %mask": 64,
	} {
		m := parse(t, vectorPrelude+"%mask = eq boolx4 %x i32x4:3\n"+body+"\n return")
		m.Files = []string{"k.cl"}
		for v := range m.Funcs[0].Len() {
			m.Funcs[0].At(v).Pos = ir.MakePos(0, 12)
		}
		want := fmt.Sprintf("k.cl:12: invalid memory access at address %#x", address)
		if _, err := callOnBlock(m); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

func TestVectorisedRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"func @k private i32 -> void\n return":                          "must take just the private address",
		"func @k private -> void\n barrier i32:1\n return":              "cannot interpret barrier",
		"func @k private -> void\n store #1 arg:0 global_id:0\n return": "cannot interpret workitem",
	} {
		if _, err := callOnBlock(parse(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
