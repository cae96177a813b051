package types

import (
	"errors"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/syntax"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

func (c *checker) number(n *syntax.Node) *Expr {
	text := c.text(n.Name)
	base, start := 10, 0
	switch {
	case len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x':
		base, start = 16, 2
	case len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'b':
		base, start = 2, 2
	}
	end := start
	for end < len(text) && (isDigit(text[end]) || base == 16 && text[end]|0x20 >= 'a' && text[end]|0x20 <= 'f') {
		end++
	}
	if end < len(text) && (text[end] == '.' || base == 10 && text[end]|0x20 == 'e' || base == 16 && text[end]|0x20 == 'p') {
		return c.floatingConstant(n.Pos, text)
	}
	if base == 10 && text[0] == '0' {
		base = 8
	}
	return c.integerLiteral(n.Pos, text[start:end], base, text[end:])
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func (c *checker) integerLiteral(pos source.Pos, digits string, base int, suffix string) *Expr {
	length := suffix
	unsigned := suffix != "" && (suffix[0]|0x20 == 'u' || suffix[len(suffix)-1]|0x20 == 'u')
	if unsigned && suffix[0]|0x20 == 'u' {
		length = suffix[1:]
	} else if unsigned {
		length = suffix[:len(suffix)-1]
	}
	kind := Int
	switch length {
	case "":
	case "l", "L", "ll", "LL":
		kind = Long
	default:
		return c.badf(pos, "invalid suffix '%s' on integer constant", suffix)
	}
	value, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		return c.badf(pos, "integer literal is too large to be represented in any integer type")
	} else if err != nil {
		return c.badf(pos, "invalid digit in base-%d constant", base)
	}
	kind = holding(0, value, kind, !unsigned)
	if kind == UInt && base == 10 && !unsigned {
		kind = Long
	}
	if len(length) == len("ll") {
		return c.constant(pos, longLong(kind), value)
	}
	return c.constant(pos, basic(kind), value)
}

func (c *checker) floatingConstant(pos source.Pos, text string) *Expr {
	digits, t := text, doubleType
	if strings.HasSuffix(text, "f16") || strings.HasSuffix(text, "F16") {
		return c.badf(pos, "half precision constant requires cl_khr_fp16")
	}
	switch text[len(text)-1] | 0x20 {
	case 'f':
		digits, t = text[:len(text)-1], floatType
	case 'l':
		digits, t = text[:len(text)-1], longDoubleType
	case 'h':
		return c.badf(pos, "half precision constant requires cl_khr_fp16")
	}
	if !c.hasDouble || c.Options.SinglePrecisionConstant {
		t = floatType
	}
	value, err := strconv.ParseFloat(digits, int(8*t.size))
	if errors.Is(err, strconv.ErrRange) {
		c.WarnAsf("literal-range", pos, "magnitude of floating-point constant too large for type '%s'", t)
	} else if err != nil || strings.Contains(digits, "_") {
		return c.badf(pos, "invalid floating constant '%s'", text)
	}
	return c.constant(pos, t, floatBits(value, t))
}

func (c *checker) character(n *syntax.Node) *Expr {
	value, err := token.CharValue(c.text(n.Name))
	if err != nil {
		return c.badf(n.Pos, "%v", err)
	}
	return c.constant(n.Pos, intType, uint64(value))
}

// stringValue returns the bytes of a String and those that follow it, without a final NUL.
func (c *checker) stringValue(n *syntax.Node) string {
	var joined strings.Builder
	for ; n.Kind == syntax.String; n = c.at(n.A) {
		text, err := token.Unquote(c.text(n.Name))
		if err != nil {
			c.Errorf(n.Pos, "%v", err)
		}
		joined.WriteString(text)
	}
	return joined.String()
}

func (c *checker) stringLiteral(pos source.Pos, text string) *Expr {
	t := c.arrayOf(c.qualified(basic(Char), 0, Constant), int64(len(text))+1)
	v := c.vars.add(Var{Name: stringName, Pos: pos, Type: t, Align: 1, Storage: Static, initialised: true})
	v.Data = append(append(make([]byte, 0, len(text)+1), text...), 0)
	c.addStatic(v)
	return c.reference(pos, v)
}
