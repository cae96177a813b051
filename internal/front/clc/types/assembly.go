package types

import (
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/syntax"
)

// assembly checks an asm statement. One with no instructions, with which programs restrain an
// optimiser, only evaluates its operands. Any other is an error if a kernel reaches it: headers
// often hold helpers for another device that the program does not call.
func (c *checker) assembly(n *syntax.Node) {
	evaluate := func(e *Expr) { c.emit(Stmt{Kind: Evaluate, Pos: n.Pos, X: e}) }
	if hasInstructions(c.stringValue(c.at(n.A))) {
		e := c.node(Unsupported, n.Pos, voidType, nil)
		e.Text = "inline assembly is not supported"
		evaluate(e)
		c.unit.HasUnsupported = true
		return
	}
	var outputs []*Expr
	for operand := range c.each(n.B) {
		x := c.object(c.at(operand.B))
		if !c.modifiable(operand.Pos, x) {
			return
		}
		outputs = append(outputs, x)
	}
	for operand := range c.each(n.C) {
		y := c.value(c.at(operand.B))
		// A constraint such as "0" puts the input in the register of that output.
		if i, err := strconv.Atoi(c.stringValue(c.at(operand.A))); err == nil && i >= 0 && i < len(outputs) && outputs[i] != nil {
			t := outputs[i].Type.unqualified()
			if y.Type.size == t.size && y.Type.IsArithmetic() && t.IsArithmetic() {
				y = c.reinterpret(operand.Pos, y, t)
			}
			y = c.assign(operand.Pos, outputs[i], y)
			outputs[i] = nil
		}
		evaluate(y)
	}
	for _, x := range outputs {
		if x != nil && x.Op != Variable {
			evaluate(c.rvalue(x))
		}
	}
}

// fileAssembly checks an asm statement outside any function.
func (c *checker) fileAssembly(n *syntax.Node) {
	if hasInstructions(c.stringValue(c.at(n.A))) || n.B != 0 || n.C != 0 {
		c.Errorf(n.Pos, "assembly outside a function is not supported")
	}
}

// hasInstructions reports whether an asm template has more than blanks and comments.
func hasInstructions(template string) bool {
	for line := range strings.Lines(template) {
		line = strings.TrimSpace(line)
		isBlockComment := strings.HasPrefix(line, "/*") && strings.Index(line, "*/") == len(line)-2
		if line != "" && line[0] != '#' && !strings.HasPrefix(line, "//") && !isBlockComment {
			return true
		}
	}
	return false
}
