//go:build tools

package clc_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var clangError = regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: (?:fatal )?error:`)

// clangErrors returns the lines on which clang finds errors, and its log.
func clangErrors(t *testing.T, p program) ([]int, string) {
	t.Helper()
	arguments := []string{"-x", "cl", "-target", "spir64", "-cl-std=CL1.2", "-fsyntax-only", "-ferror-limit=0",
		"-Xclang", "-cl-ext=-cl_khr_fp16", "-Wno-error=int-conversion", "-Wno-error=implicit-int", "-"}
	command := exec.Command("clang", append(arguments, strings.Fields(p.options)...)...)
	command.Stdin = strings.NewReader(p.source)
	log, err := command.CombinedOutput()
	var lines []int
	for _, match := range clangError.FindAllSubmatch(log, -1) {
		line, _ := strconv.Atoi(string(match[1]))
		lines = append(lines, line)
	}
	if _, refused := errors.AsType[*exec.ExitError](err); err != nil && (!refused || lines == nil) {
		t.Fatalf("clang: %v\n%s", err, log)
	}
	slices.Sort(lines)
	return slices.Compact(lines), string(log)
}

// TestCorpusAgainstClang checks that clang refuses the same lines, except in the programs that
// say why it differs.
func TestCorpusAgainstClang(t *testing.T) {
	for _, p := range corpus(t) {
		if strings.HasPrefix(p.source, "// clang differs: ") {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			got, log := clangErrors(t, p)
			if want := slices.Sorted(maps.Keys(p.expected("error"))); !slices.Equal(got, want) {
				t.Errorf("clang refuses lines %v, we refuse %v\n%s", got, want, log)
			}
		})
	}
}

func randomConstant(r *rand.Rand, depth int) string {
	pick := func(choices string) string {
		words := strings.Fields(choices)
		return words[r.IntN(len(words))]
	}
	if depth == 0 {
		return pick("0 1 3 31 32 64 127 255 0x7fff 65535u 0x7fffffff 0x80000000 4294967295 0xffffffffffffffff 1L 7ul 'z' true")
	}
	operand := func() string { return randomConstant(r, r.IntN(depth)) }
	switch r.IntN(8) {
	case 0:
		return "(" + pick("- ~ ! + (char) (uchar) (short) (ushort) (int) (uint) (long) (ulong) (bool)") + operand() + ")"
	case 1:
		return "(" + operand() + " ? " + operand() + " : " + operand() + ")"
	case 2:
		return "(" + operand() + pick("/ %") + "(" + operand() + " & 0xff0 | 3))"
	case 3:
		return "((long)(" + pick("(float) (double)") + "(int)" + operand() + pick("+ - * /") + pick("0.3f 3.7 1e4f") + "))"
	}
	return "(" + operand() + " " + pick("+ - * & | ^ << >> < <= > >= == != && ||") + " " + operand() + ")"
}

// TestFoldingAgainstClang has clang confirm the value, size and sign of random constant expressions.
func TestFoldingAgainstClang(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var expressions []string
	for range 2000 {
		e := randomConstant(r, 4)
		expressions = append(expressions, "(ulong)"+e, "sizeof("+e+")", "(0 * "+e+" - 1 < 0)")
	}
	values := staticData(t, "constant ulong v[] = {"+strings.Join(expressions, ",\n")+"};")
	var source strings.Builder
	for i, e := range expressions {
		fmt.Fprintf(&source, "enum { e%d = %s == %dUL }; _Static_assert(e%[1]d, \"\");\n", i, e, binary.LittleEndian.Uint64(values[8*i:]))
	}
	if lines, log := clangErrors(t, program{options: "-w", source: source.String()}); lines != nil {
		t.Errorf("clang disagrees:\n%s", log)
	}
}

// randomRecord declares the type Tn, whose members m0, m1 and so on may have earlier such types.
func randomRecord(r *rand.Rand, n int) (declaration string, members int) {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	attribute := func() string {
		aligned := fmt.Sprintf("aligned(%d)", 1<<r.IntN(7))
		return pick("", "", "", " __attribute__(("+pick("packed", "aligned", aligned, aligned, "packed, "+aligned)+"))")
	}
	var body strings.Builder
	members = 1 + r.IntN(4)
	for i := range members {
		t := pick("char", "short", "int", "long", "half", "float3", "uchar16", "loose", "strict", "enum tiny", "global int *")
		if n > 0 && r.IntN(3) == 0 {
			t = fmt.Sprint("T", max(n-1-r.IntN(50), 0))
		}
		length := pick("", "", "[0]", "[3]")
		if t == "strict" || t[0] == 'T' {
			length = "" // recent versions of clang refuse an array whose elements cannot all be aligned
		}
		member := fmt.Sprintf("%s%s %s m%d%s%s;", pick("", "", "", "", "_Alignas(128)"), attribute(), t, i, length, attribute())
		if r.IntN(6) == 0 {
			member = pick("struct", "union") + attribute() + " { char pad" + strconv.Itoa(i) + ";" + member + "}" + attribute() + ";"
		}
		body.WriteString(member)
	}
	return fmt.Sprintf("#pragma pack(%s)\ntypedef%s %s%s { %s }%s T%d%s;\n", pick("", "", "", "1", "2", "8"),
		attribute(), pick("struct", "struct", "union"), attribute(), &body, attribute(), n, attribute()), members
}

// TestLayoutAgainstClang has clang confirm the size, alignment and offsets of random records.
func TestLayoutAgainstClang(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var source strings.Builder
	source.WriteString(`typedef long loose __attribute__((aligned(2))); typedef short strict __attribute__((aligned(8)));
		enum tiny { one } __attribute__((packed));` + "\n")
	var expressions []string
	for n := range 1000 {
		declaration, members := randomRecord(r, n)
		source.WriteString(declaration)
		expressions = append(expressions, fmt.Sprintf("sizeof(T%d)", n), fmt.Sprintf("_Alignof(T%d)", n))
		for i := range members {
			expressions = append(expressions, fmt.Sprintf("__builtin_offsetof(T%d, m%d)", n, i))
		}
	}
	values := staticData(t, source.String()+"constant ulong v[] = {"+strings.Join(expressions, ",\n")+"};")
	for i, e := range expressions {
		fmt.Fprintf(&source, "_Static_assert(%s == %d, \"\");\n", e, binary.LittleEndian.Uint64(values[8*i:]))
	}
	if lines, log := clangErrors(t, program{options: "-w", source: source.String()}); lines != nil {
		t.Errorf("clang disagrees:\n%s", log)
	}
}
