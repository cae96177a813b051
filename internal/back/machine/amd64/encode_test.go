package amd64

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/trefoil/trefoil/internal/back/machine"
)

// sample is an encoded instruction.
type sample struct {
	machine.Inst
	code []byte
}

// samples returns instances of every row of the table.
func samples() []sample {
	const instances = 120
	f := former{Rand: rand.New(rand.NewPCG(1, 1)), avx512: true, generals: registerRange(rax, 16)}
	var all []sample
	for op := machine.FirstTargetOp; op < numOps; op++ {
		for range instances {
			in := f.instance(op)
			if in.Mem.Base != machine.None && in.Mem.Index == machine.None && f.IntN(8) == 0 {
				in.Mem.Base = pool
			}
			if strings.HasPrefix(table[op].name, "vcmp") || strings.HasPrefix(table[op].name, "vpcmp") {
				in.Imm |= 0x40 // so that it is listed as a number, and not in the name
			}
			code, _ := encode(nil, &in)
			all = append(all, sample{in, code})
		}
	}
	return all
}

// listing is what a disassembler makes of an instruction, in words that do not
// depend on which: registers are r0, v0 and k0 whatever their size.
type listing struct {
	name     string
	operands []string
	suffixes string // the mask, zeroing, broadcast and lock
	widest   int    // bytes in the largest register, or in memory if that is known
}

func registerWord(r machine.Reg) string {
	switch {
	case r >= k0:
		return fmt.Sprint("k", r-k0)
	case r >= zmm0:
		return fmt.Sprint("v", r-zmm0)
	}
	return fmt.Sprint("r", r-rax)
}

func addressWord(base, index string, scale int, displacement int32) string {
	if index != "" {
		base += fmt.Sprint("+", index, "*", scale)
	}
	return fmt.Sprintf("[%s%+d]", base, displacement)
}

func suffixes(mask string, zeroing, broadcast, lock bool) string {
	return fmt.Sprintf("mask=%s zeroing=%t broadcast=%t lock=%t", mask, zeroing, broadcast, lock)
}

var (
	generalNames = regexp.MustCompile(`^(?:([re]?)([acdb]x|[sb]p|[sd]i)|([acdb]l|[sb]p[lb]|[sd]i[lb])|r(\d+)([bwdl]?))$`)
	vectorNames  = regexp.MustCompile(`^([xyz])(?:mm)?(\d+)$`)
)

// parseRegister takes the name that x86asm or objdump gives a register.
func parseRegister(name string) (word string, size int) {
	if m := vectorNames.FindStringSubmatch(name); m != nil {
		return "v" + m[2], 16 << (m[1][0] - 'x')
	}
	m := generalNames.FindStringSubmatch(name)
	switch {
	case m == nil:
		return name, 0
	case m[4] != "":
		return "r" + m[4], map[string]int{"b": 1, "w": 2, "d": 4, "l": 4, "": 8}[m[5]]
	case m[3] != "":
		return fmt.Sprint("r", strings.Index("alcldlblspbpsidi", m[3][:2])/2), 1
	}
	return fmt.Sprint("r", strings.Index("axcxdxbxspbpsidi", m[2])/2), map[string]int{"": 2, "e": 4, "r": 8}[m[1]]
}

func (l *listing) addRegister(name string) {
	word, size := parseRegister(name)
	l.operands, l.widest = append(l.operands, word), max(l.widest, size)
}

// check compares a listing with what the sample was meant to say.
func (s *sample) check(t *testing.T, got listing, text string) {
	t.Helper()
	r := &table[s.Op]
	names := strings.Fields(r.name)
	if r.traits&withCC != 0 {
		names[0] += strings.Fields("o no b ae e ne be a s ns p np l ge le g")[s.Imm]
	} else if s.Op == opCDQ && s.Size == 8 {
		names[0] = "cqo"
	}
	want := listing{name: names[len(names)-1]}
	if s.code[0] != 0x62 {
		want.name = names[0]
	}
	for _, o := range operandsOf(s.Op) {
		switch m := s.Mem; {
		case o == r.layout.rm && m.Base == pool:
			// The field counts from the instruction's end; the offset from the field's start.
			_, field := encode(nil, &s.Inst)
			want.operands = append(want.operands, addressWord("rip", "", 0, m.Disp-int32(len(s.code)-field)))
		case o == r.layout.rm && m.Index != machine.None:
			want.operands = append(want.operands, addressWord(registerWord(m.Base), registerWord(m.Index), 1<<m.Scale, m.Disp))
		case o == r.layout.rm && m.Base != machine.None:
			want.operands = append(want.operands, addressWord(registerWord(m.Base), "", 0, m.Disp))
		case o.of(&s.Inst) != machine.None:
			want.operands = append(want.operands, registerWord(o.of(&s.Inst)))
		}
	}
	if r.traits&(imm8|imm32) != 0 {
		want.operands = append(want.operands, strconv.Itoa(int(s.Imm)))
	}
	mask := ""
	if s.Mask != machine.None {
		mask = registerWord(s.Mask)
	}
	want.suffixes = suffixes(mask, s.Flags&flagZeroing != 0, s.Flags&flagBroadcast != 0, s.Flags&flagLock != 0)

	// A narrowing broadcast shows no operand of the full size, and cdq none at all.
	sizeShows := s.Size != 0 && s.Op != opCDQ && (s.Flags&flagBroadcast == 0 || got.widest >= int(s.Size))
	if got.name != want.name || !slices.Equal(got.operands, want.operands) || got.suffixes != want.suffixes ||
		sizeShows && got.widest != int(s.Size) {
		want.widest = int(s.Size)
		t.Fatalf("% x is %s\n got %v\nwant %v", s.code, text, got, want)
	}
}

func listWithGo(inst x86asm.Inst, code []byte) listing {
	l, mask := listing{name: strings.ToLower(inst.Op.String())}, ""
	for i, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			if name := strings.ToLower(arg.String()); i == 1 && code[0] == 0x62 && code[3]&7 != 0 {
				mask = name
			} else {
				l.addRegister(name)
			}
		case x86asm.Imm:
			l.operands = append(l.operands, strconv.Itoa(int(int32(arg))))
		case x86asm.Mem:
			base, index := "rip", "" // which x86asm leaves out after a VEX or EVEX prefix
			if arg.Base != 0 {
				base, _ = parseRegister(strings.ToLower(arg.Base.String()))
			}
			l.widest = max(l.widest, inst.MemBytes)
			if arg.Index != 0 {
				var size int
				index, size = parseRegister(strings.ToLower(arg.Index.String()))
				if index[0] == 'v' {
					l.widest = max(l.widest, size)
				}
			}
			l.operands = append(l.operands, addressWord(base, index, int(arg.Scale), int32(arg.Disp)))
		}
	}
	if strings.HasPrefix(l.name, "vcvt") && code[0] == 0x62 && code[3]&0x60 == 0 {
		l.widest = min(l.widest, 16) // x86asm takes half of an xmm register for a ymm one
	}
	l.suffixes = suffixes(mask, inst.Zeroing, inst.Broadcast, inst.Prefix[0]&0xff == x86asm.PrefixLOCK)
	return l
}

// byRow runs a check on the samples of each row, as one test a row.
func byRow(t *testing.T, all []sample, check func(t *testing.T, i int)) {
	for start, end := 0, 0; start < len(all); start = end {
		for end < len(all) && all[end].Op == all[start].Op {
			end++
		}
		t.Run(table[all[start].Op].name, func(t *testing.T) {
			for i := start; i < end; i++ {
				check(t, i)
			}
		})
	}
}

func TestEncodingsAgreeWithX86asm(t *testing.T) {
	all := samples()
	byRow(t, all, func(t *testing.T, i int) {
		s := &all[i]
		inst, err := x86asm.Decode(s.code, 64)
		if err != nil || inst.Len != len(s.code) {
			t.Fatalf("% x, from %+v, is %v of %d bytes: %v", s.code, s.Inst, inst, inst.Len, err)
		}
		s.check(t, listWithGo(inst, s.code), inst.String())
	})
}
