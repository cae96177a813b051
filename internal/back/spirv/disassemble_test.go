package spirv

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trefoil/trefoil/internal/back/spirv/spv"
)

// firstLiteral has, for the instructions that end in plain numbers, which operand is the first of those.
var firstLiteral = map[uint32]int{
	spv.OpLoad: 3, spv.OpStore: 2, spv.OpCompositeExtract: 3, spv.OpSelectionMerge: 1, spv.OpLoopMerge: 2,
}

// disassembler writes a module's function as text. To be short, it spells out types,
// constants and global variables where they are used, and leaves out their declarations.
type disassembler struct {
	names       map[string]string // of the registry, by prefix and number, such as "Op61"
	text        map[spv.ID]string
	isType      map[spv.ID]bool
	builtIns    map[spv.ID]string
	isExact     map[spv.ID]bool
	results     int
	hasFunction bool
	out         strings.Builder
}

func disassemble(t *testing.T, code []uint32) string {
	registry, err := os.ReadFile("spv/registry.go")
	if err != nil {
		t.Fatal(err)
	}
	d := disassembler{
		names: map[string]string{}, text: map[spv.ID]string{}, isType: map[spv.ID]bool{}, builtIns: map[spv.ID]string{}, isExact: map[spv.ID]bool{},
	}
	for _, match := range regexp.MustCompile(`\t(Op|GLSL|StorageClass|BuiltIn|Capability)(\w+) += (\d+)`).FindAllStringSubmatch(string(registry), -1) {
		d.names[match[1]+match[3]] = match[2]
	}
	if err := spv.Walk(code, func(op uint32, operands []uint32) {
		if d.hasFunction {
			d.instruction(op, operands)
		} else {
			d.declaration(op, operands)
		}
	}); err != nil {
		t.Fatal(err)
	}
	return d.out.String()
}

func (d *disassembler) name(prefix string, n uint32) string { return d.names[fmt.Sprint(prefix, n)] }

// id numbers results and labels in the order in which they appear.
func (d *disassembler) id(id spv.ID) string {
	if d.text[id] == "" {
		d.results++
		d.text[id] = fmt.Sprint("%", d.results)
	}
	return d.text[id]
}

func (d *disassembler) declaration(op uint32, w []uint32) {
	declareType := func(parts ...any) { d.text[w[0]], d.isType[w[0]] = fmt.Sprint(parts...), true }
	switch op {
	case spv.OpCapability:
		fmt.Fprintln(&d.out, "Capability", d.name("Capability", w[0]))
	case spv.OpDecorate:
		if w[1] == spv.DecorationBuiltIn {
			d.builtIns[w[0]] = d.name("BuiltIn", w[2])
		}
		d.isExact[w[0]] = d.isExact[w[0]] || w[1] == spv.DecorationNoContraction
	case spv.OpTypeBool:
		declareType("bool")
	case spv.OpTypeInt:
		declareType("i", w[1])
	case spv.OpTypeFloat:
		declareType("f", w[1])
	case spv.OpTypeVector:
		declareType(d.text[w[1]], "x", w[2])
	case spv.OpTypeArray:
		declareType("[", d.text[w[2]], "]", d.text[w[1]])
	case spv.OpTypeStruct:
		declareType("{", d.text[w[1]], "}")
	case spv.OpTypePointer:
		declareType("*", d.text[w[2]])
	case spv.OpConstant:
		d.text[w[1]] = fmt.Sprint(w[2])
		if d.text[w[0]] == "f32" {
			d.text[w[1]] = fmt.Sprint(math.Float32frombits(w[2]), "f")
		} else if len(w) > 3 {
			d.text[w[1]] = fmt.Sprint(d.text[w[0]], ":", uint64(w[3])<<32|uint64(w[2]))
		}
	case spv.OpVariable:
		d.text[w[1]] = "@" + d.name("StorageClass", w[2])
		if builtIn := d.builtIns[w[1]]; builtIn != "" {
			d.text[w[1]] = "@" + builtIn
		}
	case spv.OpFunction:
		d.hasFunction = true
	}
}

func (d *disassembler) instruction(op uint32, w []uint32) {
	words := []string{d.name("Op", op)}
	switch op {
	case spv.OpFunctionEnd:
		return
	case spv.OpLabel:
		fmt.Fprintf(&d.out, "%s:\n", d.id(w[0]))
		return
	case spv.OpVariable:
		w = w[:2]
	case spv.OpExtInst:
		words[0], w = "GLSL."+d.name("GLSL", w[3]), slices.Concat(w[:2], w[4:])
	}
	for i, word := range w {
		switch from, hasLiterals := firstLiteral[op]; {
		case hasLiterals && i >= from:
			words = append(words, fmt.Sprint("#", word))
		case i == 1 && d.isType[w[0]]:
			if d.isExact[word] {
				words[0] += ".NoContraction"
			}
			words = slices.Insert(words, 0, d.id(word), "=")
		default:
			words = append(words, d.id(word))
		}
	}
	fmt.Fprintf(&d.out, "  %s\n", strings.Join(words, " "))
}
