package ir

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Parse reads the text form that Module.String writes, and verifies it.
func Parse(text string) (m *Module, err error) {
	p := parser{m: &Module{}}
	defer func() {
		if problem := recover(); problem != nil {
			m, err = nil, fmt.Errorf("line %d: %v", p.line, problem)
		}
	}()
	var lines [][]string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		lines = append(lines, strings.Fields(line))
	}
	// Headers come first, since a call may come before its callee.
	for i, words := range lines {
		p.line = i + 1
		if len(words) > 0 {
			p.header(words)
		}
	}
	next := 0
	for i, words := range lines {
		p.line = i + 1
		switch {
		case len(words) == 0 || words[0] == "var":
		case words[0] == "func" || words[0] == "kernel":
			p.f, p.b, p.names = p.m.Funcs[next], nil, map[string]Value{}
			next++
		case words[0] == "slot":
			p.f.Slots = append(p.f.Slots, Slot{Size: parseInt(words[1]), Align: parseInt(words[2])})
		default:
			p.inst(words)
		}
	}
	return p.m, Verify(p.m)
}

// parser reports errors by panicking.
type parser struct {
	m     *Module
	f     *Func
	b     *Builder
	names map[string]Value
	open  []Value
	owner Value // the construct that a param or result would belong to
	line  int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parseInt(word string) int64 { return must(strconv.ParseInt(word, 0, 64)) }

func parseImmediate(op Op, word string) uint32 {
	for number, name := range immediateNames[op] {
		if name == word {
			return number
		}
	}
	return uint32(parseInt(word))
}

func parseName(word string) string { return strings.ReplaceAll(word[1:], "~", " ") }

func typeNamed(word string) (Type, bool) {
	for t := range numScalarTypes {
		rest, ok := strings.CutPrefix(word, scalarTypes[t].name)
		if ok && rest == "" {
			return t, true
		} else if ok && rest[0] == 'x' {
			n, err := strconv.Atoi(rest[1:])
			return t.Vec(n), err == nil
		}
	}
	return Void, false
}

func parseType(word string) Type {
	t, ok := typeNamed(word)
	if !ok {
		panic("unknown type " + word)
	}
	return t
}

// indexOfWord returns which of the names, each with a leading space, is among the words, or 0.
func indexOfWord(names []string, words []string) int {
	return max(0, slices.IndexFunc(names, func(name string) bool {
		return slices.Contains(words, strings.TrimSpace(name))
	}))
}

func (p *parser) header(words []string) {
	switch words[0] {
	case "var":
		g := &Global{
			Name: parseName(words[1]), Space: parseType(words[2]).Space(),
			Size: parseInt(words[3]), Align: parseInt(words[4]),
			Linkage: Linkage(indexOfWord(linkageNames[:], words)), Declaration: slices.Contains(words, "extern"),
		}
		for _, word := range words[5:] {
			switch parts := strings.Split(word, ":"); parts[0] {
			case "init":
				g.Init = must(hex.DecodeString(parts[1]))
			case "reloc":
				g.Relocs = append(g.Relocs, Reloc{parseInt(parts[1]), int(parseInt(parts[2])), parseInt(parts[3])})
			}
		}
		p.m.Globals = append(p.m.Globals, g)
	case "func", "kernel":
		arrow := slices.Index(words, "->")
		f := &Func{
			Name: parseName(words[1]), Result: parseType(words[arrow+1]),
			Linkage:     Linkage(indexOfWord(linkageNames[:], words)),
			Inlining:    Inlining(indexOfWord(inliningNames[:], words)),
			Pointerless: slices.Contains(words, "pointerless"),
		}
		for _, word := range words[2:arrow] {
			f.Params = append(f.Params, parseType(word))
		}
		if words[0] == "kernel" {
			f.Kernel = plainKernel(f.Params)
		}
		p.m.Funcs = append(p.m.Funcs, f)
	}
}

// plainKernel describes parameters of which only the IR types are known.
func plainKernel(types []Type) *Kernel {
	k := &Kernel{}
	for i, t := range types {
		param := KernelParam{Name: fmt.Sprint("arg", i), TypeName: t.String()}
		switch {
		case t == PtrLocal:
			param.Kind = ParamLocal
		case t.IsPtr():
			param.Kind = ParamBuffer
		case t == Image:
			param.Kind = ParamImage
		case t == Sampler:
			param.Kind = ParamSampler
		default:
			param.Layout = &Layout{Name: t.String(), Size: int64(t.Size()), Align: int64(t.Elem().Size())}
		}
		k.Params = append(k.Params, param)
	}
	return k
}

func (p *parser) inst(words []string) {
	if p.b == nil {
		p.b = NewBuilder(p.f)
	}
	name := ""
	if len(words) > 2 && words[1] == "=" {
		name, words = words[0], words[2:]
	}
	in, words := p.instHead(words)
	var operands []Value
	for _, word := range words {
		operands = append(operands, p.operand(word))
	}
	if in.Op.IsExit() {
		in.link, operands = operands[0], operands[1:]
	}

	v := p.f.Len()
	switch in.Op {
	case OpBlock, OpIf, OpLoop:
		p.open, p.owner = append(p.open, v), v
	case OpElse:
		in.link = p.open[len(p.open)-1]
		p.f.At(in.link).imm = uint32(v)
	case OpEnd:
		in.link, p.open = p.open[len(p.open)-1], p.open[:len(p.open)-1]
		p.f.At(in.link).link, p.owner = v, in.link
	case OpParam:
		in.link, in.imm = p.owner, uint32(v-p.owner-1)
	case OpResult:
		in.link, in.imm = p.owner, uint32(v-p.f.End(p.owner)-1)
	}
	if in.Op.isVariadic() {
		p.names[name] = p.b.pushList(in, operands)
		return
	}
	if len(operands) != in.arity() {
		panic(fmt.Sprintf("%s takes %d operands", in.Op, in.arity()))
	}
	copy(in.Args[:], operands)
	p.names[name] = p.b.push(in)
}

// instHead reads all of an instruction but its operands, which it returns.
func (p *parser) instHead(words []string) (Inst, []string) {
	parts := strings.Split(words[0], ".")
	op, ok := OpNamed(parts[0])
	if !ok {
		panic("unknown operation " + parts[0])
	}
	in := Inst{Op: op}
	for _, flag := range parts[1:] {
		in.Flags |= 1 << slices.Index(flagNames[:], flag)
	}
	words = words[1:]
	if len(words) > 0 {
		in.Type, ok = typeNamed(words[0])
		if ok {
			words = words[1:]
		}
	}
	if op == OpCall {
		in.imm, words = uint32(p.m.FuncNamed(parseName(words[0]))), words[1:]
	} else if len(words) > 0 && words[0][0] == '#' {
		in.imm, words = parseImmediate(op, words[0][1:]), words[1:]
	}
	if p.f.Pointerless && op.has(addresses) {
		in.link, words = Value(parseInt(strings.TrimPrefix(words[0], "object:"))), words[1:]
	}
	if in.MayStray() {
		in.link, words = Value(parseInt(strings.TrimPrefix(words[0], "site:"))), words[1:]
	}
	return in, words
}

func (p *parser) operand(word string) Value {
	if v, ok := p.names[word]; ok {
		return v
	}
	if word[0] == '@' {
		index := slices.IndexFunc(p.m.Globals, func(g *Global) bool { return g.Name == parseName(word) })
		return p.b.GlobalAddr(index, p.m.Globals[index].Space)
	}
	kind, rest, ok := strings.Cut(word, ":")
	switch query := slices.Index(queryNames[:], kind); {
	case !ok:
		panic("unknown value " + word)
	case kind == "arg":
		return p.b.Arg(int(parseInt(rest)))
	case kind == "slot":
		return p.b.SlotAddr(int(parseInt(rest)))
	case kind == "printf":
		return p.b.Emit(Inst{Op: OpPrintfBuffer, Type: PtrGlobal})
	case query >= 0:
		if dim, limit, isSmall := strings.Cut(rest, "<="); isSmall {
			return p.b.SmallWorkItem(Query(query), int(parseInt(dim)), parseInt(limit))
		}
		return p.b.WorkItem(Query(query), int(parseInt(rest)))
	}
	switch t := parseType(kind); {
	case rest == "undef":
		return p.b.Undef(t)
	case strings.HasPrefix(rest, "0x"):
		return p.b.Const(t, must(strconv.ParseUint(rest, 0, 64)))
	case t.IsFloat():
		return p.b.Float(t, must(strconv.ParseFloat(rest, t.Bits())))
	default:
		return p.b.Int(t, parseInt(rest))
	}
}
