package libtest

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
)

// The pointers are one element past an aligned address, and the elements on
// either side of the stored range must keep their values.
func TestVectorLoadsAndStores(t *testing.T) {
	const items = 19
	forEach(t, allTypes, func(t *testing.T, s scalar) {
		r := newRand()
		for _, n := range widths[1:] {
			in, before := randomColumn(r, s, items*n+2), randomColumn(r, s, items*n+2)
			want := column{s, slices.Clone(before.values)}
			copy(want.values[1:], in.values[2:])
			for _, space := range []string{"global", "constant"} {
				out := before.bytes()
				run(t, fmt.Sprintf(`kernel void test(global %[1]s *out, %[3]s %[1]s *in) {
					local %[1]s shared[%[4]d * %[2]d + 1];
					%[1]s own[%[2]d + 1];
					size_t i = get_global_id(0);
					vstore%[2]d(vload%[2]d(i, in + 2), i, shared + 1);
					vstore%[2]d(vload%[2]d(i, shared + 1), 0, own + 1);
					vstore%[2]d(vload%[2]d(0, own + 1), i, out + 1);
				}`, s.name, n, space, items), launch{global: []int{items}, local: []int{items}}, out, in.bytes())
				compare(t, fmt.Sprintf("vload%d from %s memory", n, space), out, want)
			}
		}
	})
}

func halfValue(bits uint64) float64 {
	fraction, exponent := float64(bits&0x3ff), int(bits>>10&31)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	if u16.signBit(bits) {
		return -x
	}
	return x
}

func roundToHalf(x float64, mode string) float64 {
	if math.IsNaN(x) {
		return x
	}
	return halfEncoding.round(big.NewFloat(x), mode)
}

// halfForm is one family of vload_half and vstore_half.
type halfForm struct {
	infix       string // "a" for the aligned family
	width, step int
}

func halfForms() []halfForm {
	forms := []halfForm{{"", 1, 1}}
	for _, n := range widths[1:] {
		forms = append(forms, halfForm{"", n, n}, halfForm{"a", n, padded(n)})
	}
	return forms
}

func TestLoadHalf(t *testing.T) {
	in := generate(u16, 2048, func(i int) uint64 { return uint64(i&^3)<<5 | []uint64{0, 1, 0x55, 0x7f}[i%4] })
	for _, f := range halfForms() {
		for _, space := range []string{"global", "constant"} {
			name, items, stride := "vload"+f.infix+"_half"+widthSuffix(f.width), len(in.values)/f.step, padded(f.width)
			out := make(memory, 4*stride*items)
			run(t, fmt.Sprintf(`kernel void test(global %s *out, %s half *in) {
				out[get_global_id(0)] = %s(get_global_id(0), in);
			}`, f32.vector(f.width), space, name), launch{global: []int{items}}, out, in.bytes())
			for i, got := range decode(f32, out).values {
				if i%stride >= f.width {
					continue
				}
				bits := in.values[i/stride*f.step+i%stride]
				if want := expect(f32, got, f32.fromFloat(halfValue(bits))); want != "" {
					t.Fatalf("%s of %#x = %s, want %s", name, bits, f32.format(got), want)
				}
			}
		}
	}
}

func TestStoreHalf(t *testing.T) {
	forEach(t, floats, func(t *testing.T, s scalar) {
		const untouched = 0x1234
		in := boundaries(s)
		in.values = append(in.values, uniformColumn(newRand(), s, 64, -9, 9).values...)
		for _, f := range halfForms() {
			for _, mode := range roundingModes {
				name, stride := "vstore"+f.infix+"_half"+widthSuffix(f.width)+mode, padded(f.width)
				items := len(in.values) / stride
				out := generate(u16, items*f.step+1, func(int) uint64 { return untouched }).bytes()
				run(t, fmt.Sprintf(`kernel void test(global half *out, global const %s *in) {
					%s(in[get_global_id(0)], get_global_id(0), out);
				}`, s.vector(f.width), name), launch{global: []int{items}}, out, in.bytes())
				for i, got := range decode(u16, out).values {
					x := halfValue(untouched)
					if i/f.step < items && i%f.step < f.width {
						x = s.toFloat(in.values[i/f.step*stride+i%f.step])
					}
					if want := roundToHalf(x, mode); !f64.same(f64.fromFloat(halfValue(got)), f64.fromFloat(want)) {
						t.Fatalf("%s of %x stored %x at %d, want %x", name, x, halfValue(got), i, want)
					}
				}
			}
		}
	})
}

// Each work-group gathers with a stride and writes densely, then the reverse.
func TestAsyncCopies(t *testing.T) {
	const groups, count, stride = 2, 23, 3
	forEach(t, allTypes, func(t *testing.T, s scalar) {
		for _, n := range widths {
			room := padded(n)
			in := randomColumn(newRand(), s, groups*count*stride*room)
			dense, sparse := make(memory, len(in.bytes())/stride), make(memory, len(in.bytes()))
			run(t, fmt.Sprintf(`kernel void test(global %[1]s *dense, global %[1]s *sparse, global const %[1]s *in) {
				local %[1]s gathered[%[2]d], copied[%[2]d];
				size_t first = get_group_id(0) * %[2]d;
				prefetch(in, %[2]d);
				event_t e = async_work_group_strided_copy(gathered, in + first * %[3]d, %[2]d, %[3]d, 0);
				e = async_work_group_copy(copied, in + first, %[2]d, e);
				wait_group_events(1, &e);
				event_t both[2];
				both[0] = async_work_group_copy(dense + first, gathered, %[2]d, 0);
				both[1] = async_work_group_strided_copy(sparse + first * %[3]d, copied, %[2]d, %[3]d, 0);
				wait_group_events(2, both);
			}`, s.vector(n), count, stride), launch{global: []int{3 * groups, 2}, local: []int{3, 2}}, dense, sparse, in.bytes())
			compare(t, "gathering "+s.vector(n), dense, generate(s, groups*count*room, func(i int) uint64 {
				return in.values[i/room*stride*room+i%room]
			}))
			compare(t, "scattering "+s.vector(n), sparse, generate(s, len(in.values), func(i int) uint64 {
				return in.values[i/room/stride*room+i%room] * number(i/room%stride == 0)
			}))
		}
	})
}
