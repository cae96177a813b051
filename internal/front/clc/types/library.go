package types

import (
	"fmt"
	"iter"
	"strings"
)

// Library is the table of built-in functions.
type Library interface {
	// Lookup returns the joined results of Signature for every overload of a name, or "".
	Lookup(name string) string
	// Keys ranges over the names that have overloads.
	Keys() iter.Seq[string]
}

// A signature is a byte for the number of parameters and the elementwise bit, then typeCodeSize
// bytes for the result and for each parameter:
//
//	0: the Kind of the scalar, image or atomic's value, with the bits below
//	1: the number of components, or an image's Shape and Access
//	2: zero, or for a pointer to that type its target's Space and Qualifiers
const (
	typeCodeSize    = 3
	elementwiseBit  = 0x80
	atomicBit       = 0x80
	addressSizedBit = 0x40
)

// Signature returns the entry of a Library for f, a function checked in library mode.
func Signature(f *Func) (string, error) {
	code := []byte{byte(len(f.Params))}
	if f.elementwise {
		code[0] |= elementwiseBit
	}
	for i := -1; i < len(f.Params); i++ {
		t := f.Result
		if i >= 0 {
			t = f.Params[i].Type
		}
		var kind, shape, pointer byte
		if t.Kind == Pointer {
			t = t.Elem
			pointer = byte(t.Space) | byte(t.Qualifiers)<<4
		}
		if t.Kind > Vector && t.Kind != Atomic || f.elementwise && (t.Kind < Char || t.Kind > Double) && (i >= 0 || t.Kind != Void) {
			return "", fmt.Errorf("%s: a built-in cannot take or return '%s'; make it static", f.Symbol, t)
		}
		if t.Kind == Atomic {
			kind, t = atomicBit, t.Elem
		}
		if t.addressSized {
			kind |= addressSizedBit
		}
		shape = byte(t.components())
		if t.Kind == Image {
			shape = byte(t.Shape) | byte(t.Access)<<4
		}
		code = append(code, kind|byte(t.Scalar().Kind), shape, pointer)
	}
	return string(code), nil
}

// encodedSignature is one result of Signature.
type encodedSignature string

// firstSignature splits the first signature off a run of them.
func firstSignature(signatures string) (first encodedSignature, rest string) {
	size := 1 + typeCodeSize*(1+encodedSignature(signatures).arity())
	return encodedSignature(signatures[:size]), signatures[size:]
}

func (s encodedSignature) arity() int { return int(s[0] &^ elementwiseBit) }

func (s encodedSignature) elementwise() bool { return s[0]&elementwiseBit != 0 }

// resultIndex stands for the result where a parameter's index is expected.
const resultIndex = -1

func (s encodedSignature) code(index int) string {
	return string(s[1+typeCodeSize*(index+1):][:typeCodeSize])
}

func codeKind(code string) Kind { return Kind(code[0] &^ (atomicBit | addressSizedBit)) }

func (s encodedSignature) usesDouble() bool {
	for i := resultIndex; i < s.arity(); i++ {
		if codeKind(s.code(i)) == Double {
			return true
		}
	}
	return false
}

// signatureType returns the type of a parameter or the result. A width above 1 asks for that
// vector form of an elementwise function.
func (c *checker) signatureType(s encodedSignature, index int, width int64) *Type {
	code := s.code(index)
	kind, length := codeKind(code), int64(code[1])*width
	if kind == Void {
		length = 1
	}
	if code[2] == 0 && kind <= Event && code[0]&atomicBit == 0 {
		return c.vector(kind, length)
	}
	key := signatureTypeKey{[typeCodeSize]byte{code[0], code[1], code[2]}, byte(width)}
	if t := c.signatureTypes[key]; t != nil {
		return t
	}
	var t *Type
	switch {
	case kind == Image:
		t = c.addressWide(Type{Kind: Image, Shape: Shape(code[1] & 0xf), Access: Access(code[1] >> 4)})
	case code[0]&atomicBit != 0:
		t = c.atomic(basic(kind))
	default:
		t = c.vector(kind, length)
	}
	if code[2] != 0 {
		t = c.pointerTo(c.qualified(t, Qualifiers(code[2]>>4), Space(code[2]&0xf)))
	}
	if c.signatureTypes == nil {
		c.signatureTypes = map[signatureTypeKey]*Type{}
	}
	c.signatureTypes[key] = t
	return t
}

type signatureTypeKey struct {
	code  [typeCodeSize]byte
	width byte
}

// builtinOverloads returns the signatures of the built-ins that the unit can call by a name.
func (c *checker) builtinOverloads(name string) string {
	if isHidden(name) && !c.inLibrary() {
		return ""
	}
	return c.Library.Lookup(name)
}

func isHidden(name string) bool {
	return strings.HasPrefix(name, "__") && !isGNUName(name)
}

type builtinKey struct {
	name      string
	signature encodedSignature
}

// builtin returns the function that has a name and a signature.
func (c *checker) builtin(name string, s encodedSignature) *Func {
	if f := c.builtins[builtinKey{name, s}]; f != nil {
		return f
	}
	f := &Func{Name: name, Result: c.signatureType(s, resultIndex, 1), Params: make([]*Var, s.arity()), Builtin: true}
	for i := range f.Params {
		f.Params[i] = c.vars.add(Var{Type: c.signatureType(s, i, 1)})
	}
	f.Symbol = c.implementation(name, s) + spellParams(f.Params, forSymbol)
	if c.inLibrary() {
		f = c.libraryEntry(f)
	}
	if c.builtins == nil {
		c.builtins = map[builtinKey]*Func{}
	}
	c.builtins[builtinKey{name, s}] = f
	return f
}

// implementation returns the name of the library function that serves a built-in. Unsafe maths
// takes the faster __relaxed_NAME where there is one with the same types.
func (c *checker) implementation(name string, s encodedSignature) string {
	if !c.Options.UnsafeMath {
		return name
	}
	relaxed := "__relaxed_" + name
	for rest := c.Library.Lookup(relaxed); rest != ""; {
		var other encodedSignature
		other, rest = firstSignature(rest)
		if other[1:] == s[1:] {
			return relaxed
		}
	}
	return name
}

// adoptBuiltin turns f, which is declared and never defined, into the built-in that it repeats, if any.
func (c *checker) adoptBuiltin(f *Func) {
	for rest := c.builtinOverloads(f.Name); rest != "" && !f.Static && !f.Kernel; {
		var s encodedSignature
		s, rest = firstSignature(rest)
		if s.arity() != len(f.Params) {
			continue
		}
		if b := c.builtin(f.Name, s); sameParams(b.Params, f.Params) && identical(b.Result, f.Result) {
			f.Builtin, f.Symbol = true, b.Symbol
			return
		}
	}
}
