package printf

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// printer formats one record, as OpenCL C 3.0 section 6.15.14 and C99 say.
type printer struct {
	out       []byte
	arguments []byte
	constants Constants
}

// conversion is one %-specification.
type conversion struct {
	left, plus, space, alternate, zeros bool
	// precision is negative if none was given.
	width, precision int
	// bytes is the size of the integer that the length modifier names.
	bytes uint8
	// components is the n of %vn, or 0.
	components int
	verb       byte
}

// The characters of a specification. Kernels scan formats by these too, to find their strings.
const (
	flags   = "-+ #0'"
	lengths = "hlLqzjt"
	// Modifiers may stand between a % and its verb. Each * takes an argument.
	Modifiers = flags + "123456789.*v" + lengths
	// Verbs end a specification that takes an argument.
	Verbs = "diouxXfFeEgGaAcsp"
)

// maxField bounds a width and a number's precision, and so the text that a stray one can ask for.
const maxField = 1 << 20

// print formats the arguments. A specification that is malformed, or has no
// argument left, is printed as it stands.
func (p *printer) print(format string) {
	for {
		plain, specification, found := strings.Cut(format, "%")
		p.out = append(p.out, plain...)
		if !found {
			return
		}
		var c conversion
		format = p.parse(&c, specification)
		if c.verb == '%' {
			p.out = append(p.out, '%')
		} else if strings.IndexByte(Verbs, c.verb) < 0 || !p.convert(c) {
			p.out = append(append(p.out, '%'), specification[:len(specification)-len(format)]...)
		}
	}
}

// StringLimit returns the most bytes that a format reads through its argument number wanted: none unless
// that is for a %s. If starred, the argument before it is the limit instead.
func StringLimit(format string, wanted int) (limit int, starred bool) {
	var p printer
	var c conversion
	for taken := 0; ; {
		_, specification, found := strings.Cut(format, "%")
		if !found {
			return 0, false
		}
		format = p.parse(&c, specification)
		specification = specification[:len(specification)-len(format)]
		taken += strings.Count(specification, "*")
		if strings.IndexByte(Verbs, c.verb) < 0 {
			continue
		}
		if taken == wanted && c.verb == 's' {
			if c.precision < 0 {
				return MaxCapacity, false
			}
			return min(c.precision, MaxCapacity), strings.Contains(specification, ".*")
		}
		taken++
	}
}

// parse reads the specification that follows a %, and returns the rest.
func (p *printer) parse(c *conversion, text string) string {
	rest := strings.TrimLeft(text, flags)
	has := func(flag string) bool { return strings.Contains(text[:len(text)-len(rest)], flag) }
	*c = conversion{left: has("-"), plus: has("+"), space: has(" "), alternate: has("#"), zeros: has("0"), precision: -1, bytes: 4}
	c.width, rest = p.field(rest)
	c.left = c.left || c.width < 0
	c.width = min(max(c.width, -c.width), maxField)
	if after, ok := strings.CutPrefix(rest, "."); ok {
		c.precision, rest = p.field(after)
	}
	if after, ok := strings.CutPrefix(rest, "v"); ok {
		c.components, rest = p.field(after)
	}
	text, rest = rest, strings.TrimLeft(rest, lengths)
	switch text[:len(text)-len(rest)] {
	case "", "hl":
	case "hh":
		c.bytes = 1
	case "h":
		c.bytes = 2
	default:
		c.bytes = 8
	}
	if rest == "" {
		return ""
	}
	c.verb = rest[0]
	if c.verb != 's' {
		c.precision = min(c.precision, maxField)
	}
	return rest[1:]
}

// field reads a width or a precision.
func (p *printer) field(text string) (n int, rest string) {
	if rest, ok := strings.CutPrefix(text, "*"); ok {
		if v, ok := p.next(); ok {
			n = int(max(-MaxCapacity, v.signed(0, 4)))
		}
		return n, rest
	}
	for ; text != "" && text[0] >= '0' && text[0] <= '9'; text = text[1:] {
		n = 10*min(n, MaxCapacity/10) + int(text[0]-'0')
	}
	return n, text
}

// convert prints the next argument, and reports whether there was one.
func (p *printer) convert(c conversion) bool {
	v, ok := p.next()
	count := int(v.Len)
	if c.components > 0 {
		count = min(count, c.components)
	}
	for i := range count {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		switch c.verb {
		case 'd', 'i':
			n := v.signed(i, c.bytes)
			magnitude := uint64(n)
			if n < 0 {
				magnitude = -magnitude
			}
			p.integer(c, c.sign(n < 0), magnitude, 10)
		case 'u':
			p.integer(c, "", v.unsigned(i, c.bytes), 10)
		case 'o':
			p.integer(c, "", v.unsigned(i, c.bytes), 8)
		case 'x', 'X':
			n, prefix := v.unsigned(i, c.bytes), ""
			if c.alternate && n != 0 {
				prefix = "0x"
			}
			p.integer(c, prefix, n, 16)
		case 'p':
			p.integer(c, "0x", v.bits(i), 16)
		case 'c':
			p.pad(c, "", []byte{byte(v.bits(i))}, false)
		case 's':
			p.string(c, v, v.bits(i))
		default:
			p.float(c, v.float(i))
		}
	}
	return ok
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.plus:
		return "+"
	case c.space:
		return " "
	}
	return ""
}

// pad prints a prefix and a body in the conversion's width and letter case.
func (p *printer) pad(c conversion, prefix string, body []byte, zeros bool) {
	if c.verb >= 'A' && c.verb <= 'Z' {
		prefix, body = strings.ToUpper(prefix), bytes.ToUpper(body)
	}
	var before, between, after string
	switch missing := max(c.width-len(prefix)-len(body), 0); {
	case c.left:
		after = strings.Repeat(" ", missing)
	case zeros:
		between = strings.Repeat("0", missing)
	default:
		before = strings.Repeat(" ", missing)
	}
	p.out = append(append(append(p.out, before+prefix+between...), body...), after...)
}

func (p *printer) string(c conversion, v value, address uint64) {
	text, found := string(v.text), v.Copied
	if !v.Copied {
		text, found = p.constants(address)
	}
	switch {
	case address == 0 && text == "":
		text = "(null)"
	case !found:
		text = "(not a string)"
	}
	if c.precision >= 0 {
		text = text[:min(c.precision, len(text))]
	}
	p.pad(c, "", []byte(text), false)
}

func (p *printer) integer(c conversion, prefix string, n uint64, base int) {
	var digits []byte
	if n != 0 || c.precision != 0 {
		digits = strconv.AppendUint(nil, n, base)
	}
	leading := max(c.precision-len(digits), 0)
	if c.verb == 'o' && c.alternate && leading == 0 && (n != 0 || digits == nil) {
		leading = 1
	}
	p.pad(c, prefix, append(bytes.Repeat([]byte{'0'}, leading), digits...), c.zeros && c.precision < 0)
}

func (p *printer) float(c conversion, x float64) {
	if math.IsNaN(x) {
		p.pad(c, c.sign(false), []byte("nan"), false)
		return
	}
	prefix := c.sign(math.Signbit(x))
	x = math.Abs(x)
	if math.IsInf(x, 0) {
		p.pad(c, prefix, []byte("inf"), false)
		return
	}
	style, precision := c.verb|0x20, c.precision
	if precision < 0 && style != 'a' {
		precision = 6
	}
	var digits, exponent string
	switch style {
	case 'a':
		prefix += "0x"
		digits, exponent = hexadecimal(x, precision)
	case 'g':
		digits, exponent = general(x, max(precision, 1))
		if !c.alternate && strings.Contains(digits, ".") {
			digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		}
	default:
		digits, exponent = decimal(x, style, precision)
	}
	if c.alternate && !strings.Contains(digits, ".") {
		digits += "."
	}
	p.pad(c, prefix, []byte(digits+exponent), c.zeros)
}

// decimal formats x in the style 'e' or 'f'.
func decimal(x float64, style byte, precision int) (digits, exponent string) {
	text := strconv.FormatFloat(x, style, precision, 64)
	if i := strings.IndexByte(text, 'e'); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// general formats x as %#g does.
func general(x float64, precision int) (digits, exponent string) {
	digits, exponent = decimal(x, 'e', precision-1)
	if power, err := strconv.Atoi(exponent[1:]); err == nil && power >= -4 && power < precision {
		return decimal(x, 'f', precision-1-power)
	}
	return digits, exponent
}

// hexadecimal formats x as %a does. Like the GNU C library it lets rounding
// carry into the first digit, and starts subnormal numbers with a zero.
func hexadecimal(x float64, precision int) (digits, exponent string) {
	const fractionDigits, fractionBits, bias = 13, 52, 1023
	bits := math.Float64bits(x)
	significand, power := bits&(1<<fractionBits-1), int(bits>>fractionBits)-bias
	switch {
	case x == 0:
		power = 0
	case power == -bias:
		power++
	default:
		significand |= 1 << fractionBits
	}
	if precision >= 0 && precision < fractionDigits {
		dropped := 4 * (fractionDigits - precision)
		significand += 1<<(dropped-1) - 1 + significand>>dropped&1
		significand &^= 1<<dropped - 1
	}
	// The extra leading 1 keeps the zeros after it.
	all := strconv.FormatUint(significand|1<<(fractionBits+4), 16)[1:]
	digits = all[:1]
	fraction := strings.TrimRight(all[1:], "0")
	fraction += strings.Repeat("0", max(precision-len(fraction), 0))
	if fraction != "" {
		digits += "." + fraction
	}
	if power < 0 {
		return digits, "p" + strconv.Itoa(power)
	}
	return digits, "p+" + strconv.Itoa(power)
}
