package preprocess

import (
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// isQuery reports whether name is one of clang's operators that ask what the compiler supports.
// Those that Trefoil has no use for answer no, which leads a program to its portable code.
func isQuery(name string) bool {
	switch name {
	case "__has_include", "__has_include_next", "__has_attribute", "__has_builtin", "__has_feature", "__has_extension", "__is_identifier",
		"__has_c_attribute", "__has_declspec_attribute", "__has_constexpr_builtin", "__has_warning",
		"__is_target_arch", "__is_target_vendor", "__is_target_os", "__is_target_environment":
		return true
	}
	return false
}

// answer returns the truth of a query about an operand.
func (p *preprocessor) answer(query token.Token, operand []token.Token) bool {
	name := p.Names.Text(query.Name)
	switch name {
	case "__has_include", "__has_include_next":
		if file, angled, ok := p.headerName(operand); ok {
			h, _ := p.find(file, angled, name == "__has_include_next", query.Pos)
			return h != nil
		}
		operand = nil
	case "__is_identifier":
		return len(operand) == 1 && operand[0].Kind == token.Ident && (p.IsKeyword == nil || !p.IsKeyword(operand[0]))
	case "__has_attribute":
		operand = p.expandLine(operand)
	case "__has_builtin", "__has_feature", "__has_extension":
	default:
		return false
	}
	if len(operand) != 1 || operand[0].Kind != token.Ident {
		p.errorf(query.Pos, "'%s' needs a name as its operand", name)
		return false
	}
	subject := p.Names.Text(operand[0].Name)
	switch name {
	case "__has_attribute":
		_, class := token.Attribute(subject)
		return class.Supported()
	case "__has_builtin":
		return p.HasBuiltin != nil && p.HasBuiltin(subject)
	}
	switch strings.Trim(subject, "_") {
	case "attribute_ext_vector_type", "attribute_overloadable", "attribute_deprecated_with_message",
		"attribute_unavailable_with_message", "enumerator_attributes", "nullability":
		return true
	case "c_alignas", "c_alignof", "c_generic_selections", "c_generic_selection_with_controlling_type", "c_static_assert",
		"c_attributes", "c_fixed_enum", "cxx_binary_literals":
		// OpenCL C is C99, in which these are extensions rather than features.
		return name == "__has_extension"
	}
	return false
}

// attributeVersion answers __has_c_attribute: the date of an attribute of standard C, 1 for a vendor's, or 0.
func (p *preprocessor) attributeVersion(operand []token.Token) int {
	var spelling strings.Builder
	for _, t := range p.expandLine(operand) {
		spelling.WriteString(p.Names.Spelling(t))
	}
	if vendor, name, ok := strings.Cut(spelling.String(), "::"); ok {
		return int(truth(token.BracketedAttribute(vendor, name).Supported()).bits)
	}
	name, _ := token.Attribute(spelling.String())
	return map[string]int{"deprecated": 201904, "fallthrough": 201910, "nodiscard": 202003, "maybe_unused": 202106, "noreturn": 202202}[name]
}

// operand reads, without expansion, the tokens between a pair of parentheses, if one comes next.
// If it never closes there are none.
func (p *preprocessor) operand() (tokens []token.Token, ok bool) {
	t := p.unexpanded()
	if t.Kind != token.LParen {
		p.pending = append(p.pending, t)
		return nil, false
	}
	for depth := 1; ; {
		t = p.unexpanded()
		p.spend(t.Pos, 1)
		switch t.Kind {
		case token.EOF:
			p.pending = append(p.pending, t)
			return nil, true
		case token.LParen:
			depth++
		case token.RParen:
			depth--
		}
		if depth == 0 {
			return tokens, true
		}
		tokens = append(tokens, t)
	}
}
