package ir

import (
	"encoding/binary"
	"errors"
)

// The binary form is the fields of a Module in the order that the codec
// visits them, each an unsigned varint; a list or string follows its length.
// One description serves both directions, so they cannot drift apart.
// Operations, types and the like are stored by the numbers in numbering.go.
// Framing, versions and checksums belong to whoever stores it.

// maxLayoutDepth keeps damaged input from exhausting the stack.
const maxLayoutDepth = 4096

var errDamaged = errors.New("ir: the encoded module is damaged")

// Encode returns the module's binary form.
func Encode(m *Module) []byte {
	c := codec{}
	c.module(m)
	return c.data
}

// Decode reads a binary form. Follow it with Verify unless the bytes are our own.
func Decode(data []byte) (*Module, error) {
	c, m := codec{data: data, reading: true}, &Module{}
	c.module(m)
	if c.failed || len(c.data) != 0 {
		return nil, errDamaged
	}
	return m, nil
}

// codec reads into, or writes from, the fields that it is shown. Writing
// never assigns to them, since modules are shared between goroutines.
type codec struct {
	data            []byte
	reading, failed bool
	depth           int
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func number[T integer](c *codec, p *T) {
	if c.reading {
		*p = T(c.read())
	} else {
		c.write(uint64(*p))
	}
}

func (c *codec) write(n uint64) { c.data = binary.AppendUvarint(c.data, n) }

func (c *codec) read() uint64 {
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.fail()
		return 0
	}
	c.data = c.data[size:]
	return n
}

func (c *codec) fail() { c.failed, c.data = true, nil }

// present codes a truth value and returns it.
func (c *codec) present(truth bool) bool {
	n := truthBits(truth)
	number(c, &n)
	return n != 0
}

func (c *codec) flags(fields ...*bool) {
	for _, p := range fields {
		if truth := c.present(*p); c.reading {
			*p = truth
		}
	}
}

// length codes a count of things that take at least a byte each.
func (c *codec) length(n int) int {
	number(c, &n)
	if c.reading && (n < 0 || n > len(c.data)) {
		c.fail()
		return 0
	}
	return n
}

func list[T any](c *codec, p *[]T, each func(*T)) {
	if n := c.length(len(*p)); c.reading && n > 0 {
		*p = make([]T, n)
	}
	for i := range *p {
		each(&(*p)[i])
	}
}

func text[T string | []byte](c *codec, p *T) {
	n := c.length(len(*p))
	if !c.reading {
		c.data = append(c.data, *p...)
	} else if n > 0 {
		*p, c.data = T(string(c.data[:n])), c.data[n:]
	}
}

func pointer[T any](c *codec, p **T) *T {
	if c.reading {
		*p = new(T)
	}
	return *p
}

func (c *codec) module(m *Module) {
	list(c, &m.Files, func(name *string) { text(c, name) })
	list(c, &m.Globals, func(g **Global) { c.global(pointer(c, g)) })
	list(c, &m.Funcs, func(f **Func) { c.function(pointer(c, f)) })
}

func (c *codec) global(g *Global) {
	text(c, &g.Name)
	storedSpaces.code(c, &g.Space)
	storedLinkages.code(c, &g.Linkage)
	c.flags(&g.Declaration)
	number(c, &g.Size)
	number(c, &g.Align)
	text(c, &g.Init)
	list(c, &g.Relocs, func(r *Reloc) {
		number(c, &r.Offset)
		number(c, &r.Global)
		number(c, &r.Addend)
	})
}

func (c *codec) function(f *Func) {
	text(c, &f.Name)
	list(c, &f.Params, c.typ)
	c.typ(&f.Result)
	storedLinkages.code(c, &f.Linkage)
	storedInlinings.code(c, &f.Inlining)
	if c.present(f.Kernel != nil) {
		c.kernel(pointer(c, &f.Kernel))
	}
	list(c, &f.Slots, func(s *Slot) {
		text(c, &s.Name)
		number(c, &s.Size)
		number(c, &s.Align)
	})
	list(c, &f.Lists, func(v *Value) { number(c, v) })
	list(c, &f.Insts, c.inst)
}

func (c *codec) inst(in *Inst) {
	storedOps.code(c, &in.Op)
	if in.Op == OpNop {
		return
	}
	c.typ(&in.Type)
	c.immediate(in)
	if in.Op.IsFloating() {
		return
	}
	c.instFlags(&in.Flags)
	number(c, &in.Pos)
	if in.Op.has(opens | belongs | exits) {
		number(c, &in.link)
	}
	fields := in.Op.Arity()
	if in.Op.isVariadic() {
		fields = 2
	}
	for i := range fields {
		number(c, &in.Args[i])
	}
}

func (c *codec) kernel(k *Kernel) {
	list(c, &k.Params, func(p *KernelParam) {
		text(c, &p.Name)
		text(c, &p.TypeName)
		storedParamKinds.code(c, &p.Kind)
		storedAccesses.code(c, &p.Access)
		storedImageKinds.code(c, &p.Image)
		c.flags(&p.Const, &p.Restrict, &p.Volatile)
		c.layout(&p.Layout)
	})
	for i := range k.RequiredSize {
		number(c, &k.RequiredSize[i])
	}
	text(c, &k.Attributes)
	c.flags(&k.UniformGroups, &k.ArgInfo)
}

func (c *codec) layout(p **Layout) {
	if !c.present(*p != nil) {
		return
	}
	c.depth++
	if c.reading && c.depth > maxLayoutDepth {
		c.fail()
	}
	l := pointer(c, p)
	text(c, &l.Name)
	number(c, &l.Size)
	number(c, &l.Align)
	text(c, &l.Scalar)
	number(c, &l.Len)
	c.flags(&l.Union)
	c.layout(&l.Elem)
	list(c, &l.Fields, func(f *Field) {
		text(c, &f.Name)
		number(c, &f.Offset)
		c.layout(&f.Layout)
	})
	c.depth--
}
