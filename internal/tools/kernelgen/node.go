package kernelgen

import "strings"

// node is a piece of source text with holes, written $, for its children.
//
// Whatever keeps a kernel well defined, such as the bound on an index or the
// barriers round a shared read, is in the text of one node and holds for any
// children of the right types. That is what lets the shrinker cut freely.
type node struct {
	text     string
	children []*node

	value  number // an expression's type; any other may stand in for it
	isList bool   // the children are statements, any of which may go
	opens  bool   // a statement for which one of its lists may stand in
	target *node  // the statement that a break or continue leaves
}

func text(format string, children ...*node) *node {
	if strings.Count(format, "$") != len(children) {
		panic("kernelgen: wrong number of children for " + format)
	}
	return &node{text: format, children: children}
}

func expression(t number, format string, children ...*node) *node {
	n := text(format, children...)
	n.value = t
	return n
}

func list(statements ...*node) *node { return &node{isList: true, children: statements} }

func joined(separator string, parts []*node) *node {
	return text(strings.TrimSuffix(strings.Repeat("$"+separator, len(parts)), separator), parts...)
}

func (n *node) write(out *strings.Builder) {
	rest := n.text
	for _, child := range n.children {
		var before string
		before, rest, _ = strings.Cut(rest, "$")
		out.WriteString(before)
		child.write(out)
		if n.isList {
			out.WriteByte('\n')
		}
	}
	out.WriteString(rest)
}

// source returns the text, indented by its braces.
func (n *node) source() string {
	var raw, out strings.Builder
	n.write(&raw)
	depth := 0
	for line := range strings.Lines(raw.String()) {
		if line == "\n" {
			continue
		}
		if line[0] == '}' {
			depth--
		}
		out.WriteString(strings.Repeat("  ", depth))
		out.WriteString(line)
		if strings.HasSuffix(line, "{\n") {
			depth++
		}
	}
	return out.String()
}

// leaves reports whether n holds a break or continue of the given statement.
func (n *node) leaves(statement *node) bool {
	for _, child := range n.children {
		if child.leaves(statement) {
			return true
		}
	}
	return n.target == statement
}
