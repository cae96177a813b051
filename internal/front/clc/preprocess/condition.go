package preprocess

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// condition reads and evaluates the expression of an #if (C99 6.10.1).
func (p *preprocessor) condition(l *lexer) bool {
	line := p.restOfLine(l)
	end := l.next()
	p.push(line, end)
	line = line[:0]
	errors := p.Diagnostics.Errors()
	for t := p.expanded(); t.Kind != token.EOF; t = p.expanded() {
		if t.Kind == token.Ident {
			digit := "0"
			if p.identifierValue(t) {
				digit = "1"
			}
			t.Kind, t.Name = token.Number, p.Names.Intern(digit)
		}
		p.spend(t.Pos, 2)
		line = append(reserve(line, 1), t)
	}
	if p.Diagnostics.Errors() > errors {
		return false
	}
	result, problem := p.evaluate(line, end.Pos)
	if problem != nil {
		p.errorf(problem.pos, "%s", problem.message)
	}
	return problem == nil && result.bits != 0
}

// identifierValue returns the truth of an identifier that is left after
// expansion, reading the operand if it is "defined".
func (p *preprocessor) identifierValue(t token.Token) bool {
	if name := p.Names.Text(t.Name); name != "defined" {
		return name == "true"
	}
	operand, ok := p.operand()
	if !ok {
		operand = []token.Token{p.unexpanded()}
	}
	if len(operand) == 1 && operand[0].Kind == token.Ident {
		return p.symbol(operand[0].Name).macro != nil
	}
	if len(operand) == 1 && operand[0].Kind == token.EOF {
		p.pending = append(p.pending, operand[0])
	}
	p.errorf(t.Pos, "'defined' needs a name as its operand")
	return false
}

// integer is an intmax_t or a uintmax_t.
type integer struct {
	bits     uint64
	unsigned bool
}

func truth(b bool) integer {
	if b {
		return integer{bits: 1}
	}
	return integer{}
}

// problem is the first error in an expression.
type problem struct {
	pos     source.Pos
	message string
}

// evaluator computes an integer expression by precedence climbing.
type evaluator struct {
	names   *token.Names
	tokens  []token.Token
	end     source.Pos
	problem *problem
	depth   int
	// unevaluated counts the enclosing operands that && || and ?: pass over.
	unevaluated int
}

// evaluate computes tokens, whose line ends at end.
func (p *preprocessor) evaluate(tokens []token.Token, end source.Pos) (integer, *problem) {
	e := evaluator{names: p.Names, tokens: tokens, end: end}
	result := e.expression()
	if t := e.peek(); t.Kind != token.EOF {
		e.failf(t.Pos, "'%s' is not a valid binary operator in a preprocessor expression", p.Names.Spelling(t))
	}
	return result, e.problem
}

// failf records a problem and drops the remaining tokens.
func (e *evaluator) failf(pos source.Pos, format string, args ...any) integer {
	if e.problem == nil {
		e.problem, e.tokens = &problem{pos, fmt.Sprintf(format, args...)}, nil
	}
	return integer{}
}

func (e *evaluator) peek() token.Token {
	if len(e.tokens) == 0 {
		return token.Token{Pos: e.end}
	}
	return e.tokens[0]
}

func (e *evaluator) accept(kind token.Kind) bool {
	if len(e.tokens) == 0 || e.tokens[0].Kind != kind {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

func (e *evaluator) expect(kind token.Kind) {
	if !e.accept(kind) {
		e.failf(e.peek().Pos, "expected '%s' in the preprocessor expression", kind)
	}
}

// nested reads a sub-expression, whose value does not matter unless needed.
func (e *evaluator) nested(needed bool, read func() integer) integer {
	if e.depth == maxNesting {
		return e.failf(e.peek().Pos, "the preprocessor expression exceeds the nesting limit of %d", maxNesting)
	}
	saved := e.unevaluated
	if !needed {
		e.unevaluated++
	}
	e.depth++
	result := read()
	e.depth, e.unevaluated = e.depth-1, saved
	return result
}

func (e *evaluator) expression() integer {
	result := e.conditional()
	for e.accept(token.Comma) {
		result = e.conditional()
	}
	return result
}

func (e *evaluator) conditional() integer {
	condition := e.binary(1)
	if !e.accept(token.Question) {
		return condition
	}
	yes := e.nested(condition.bits != 0, e.expression)
	e.expect(token.Colon)
	no := e.nested(condition.bits == 0, e.conditional)
	if condition.bits == 0 {
		yes.bits = no.bits
	}
	return integer{yes.bits, yes.unsigned || no.unsigned}
}

func (e *evaluator) binary(lowest int) integer {
	left := e.unary()
	for {
		operator := e.peek()
		precedence := operator.Kind.Precedence()
		if precedence < lowest {
			return left
		}
		e.accept(operator.Kind)
		decided := operator.Kind == token.AndAnd && left.bits == 0 || operator.Kind == token.OrOr && left.bits != 0
		left = e.apply(operator, left, e.nested(!decided, func() integer { return e.binary(precedence + 1) }))
	}
}

func (e *evaluator) apply(operator token.Token, left, right integer) integer {
	a, b, unsigned := left.bits, right.bits, left.unsigned || right.unsigned
	less := unsigned && a < b || !unsigned && int64(a) < int64(b)
	switch operator.Kind {
	case token.OrOr:
		return truth(a != 0 || b != 0)
	case token.AndAnd:
		return truth(a != 0 && b != 0)
	case token.Eq:
		return truth(a == b)
	case token.NotEq:
		return truth(a != b)
	case token.Less:
		return truth(less)
	case token.GreaterEq:
		return truth(!less)
	case token.LessEq:
		return truth(less || a == b)
	case token.Greater:
		return truth(!less && a != b)
	case token.Shl:
		return integer{a << b, left.unsigned}
	case token.Shr:
		if left.unsigned {
			return integer{a >> b, true}
		}
		return integer{uint64(int64(a) >> b), false}
	case token.Pipe:
		return integer{a | b, unsigned}
	case token.Caret:
		return integer{a ^ b, unsigned}
	case token.Amp:
		return integer{a & b, unsigned}
	case token.Plus:
		return integer{a + b, unsigned}
	case token.Minus:
		return integer{a - b, unsigned}
	case token.Star:
		return integer{a * b, unsigned}
	}
	if b == 0 {
		if e.unevaluated == 0 {
			e.failf(operator.Pos, "division by zero in a preprocessor expression")
		}
		return integer{0, unsigned}
	}
	quotient := a / b
	if !unsigned {
		quotient = uint64(int64(a) / int64(b))
	}
	if operator.Kind == token.Slash {
		return integer{quotient, unsigned}
	}
	return integer{a - quotient*b, unsigned}
}

func (e *evaluator) unary() integer {
	t := e.peek()
	e.accept(t.Kind)
	switch t.Kind {
	case token.Number:
		return e.number(t)
	case token.Char:
		value, err := token.CharValue(e.names.Text(t.Name))
		if err != nil {
			return e.failf(t.Pos, "%v", err)
		}
		return integer{bits: uint64(value)}
	case token.LParen:
		result := e.nested(true, e.expression)
		e.expect(token.RParen)
		return result
	case token.Plus:
		return e.nested(true, e.unary)
	case token.Not:
		return truth(e.nested(true, e.unary).bits == 0)
	case token.Minus:
		operand := e.nested(true, e.unary)
		return integer{-operand.bits, operand.unsigned}
	case token.Tilde:
		operand := e.nested(true, e.unary)
		return integer{^operand.bits, operand.unsigned}
	}
	return e.failf(t.Pos, "expected a value in the preprocessor expression")
}

func (e *evaluator) number(t token.Token) integer {
	// longest is a 64-bit binary constant with its prefix and suffix.
	const longest = len("0b") + 64 + len("ull")
	text := e.names.Text(t.Name)
	if len(text) <= longest && !strings.ContainsAny(text, "_oO") {
		digits := strings.TrimRight(text, "uUlL")
		switch suffix := strings.ToLower(text[len(digits):]); suffix {
		case "", "u", "l", "ul", "lu", "ll", "ull", "llu":
			if bits, err := strconv.ParseUint(digits, 0, 64); err == nil {
				return integer{bits, bits > math.MaxInt64 || strings.Contains(suffix, "u")}
			}
		}
	}
	return e.failf(t.Pos, "'%s' is not a 64-bit integer, as a preprocessor expression needs", text)
}
