package preprocess

import (
	"path"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// isComputed reports whether a predefined macro has no body, so that compute gives its value.
func isComputed(name string) bool {
	switch name {
	case "__LINE__", "__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__INCLUDE_LEVEL__", "__COUNTER__":
		return true
	}
	return isQuery(name) || isReinterpretation(name)
}

// isReinterpretation recognises as_float4 and its like. They are macros in clang, and headers that
// also serve a C compiler define their own unless #ifdef finds them.
func isReinterpretation(name string) bool {
	vector, ok := strings.CutPrefix(name, "as_")
	if !ok {
		return false
	}
	element := strings.TrimRight(vector, "0123456789")
	switch element {
	case "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double":
		length := vector[len(element):]
		return length == "" || length == "2" || length == "3" || length == "4" || length == "8" || length == "16"
	}
	return false
}

// compute returns the value of a computed macro. One that is a macro only for #ifdef stays as it is.
func (p *preprocessor) compute(t token.Token) token.Token {
	switch name := p.Names.Text(t.Name); name {
	case "__LINE__":
		return p.asNumber(t, p.files.Position(t.Pos).Line)
	case "__INCLUDE_LEVEL__":
		return p.asNumber(t, len(p.includers))
	case "__COUNTER__":
		p.counter++
		return p.asNumber(t, p.counter-1)
	case "__FILE__":
		return p.asString(t, p.files.Position(t.Pos).File)
	case "__FILE_NAME__":
		return p.asString(t, path.Base(p.files.Position(t.Pos).File))
	case "__BASE_FILE__":
		return p.asString(t, p.mainFile)
	default:
		if !isQuery(name) {
			return t
		}
	}
	operand, ok := p.operand()
	if !ok {
		return t
	}
	if p.Names.Text(t.Name) == "__has_c_attribute" {
		return p.asNumber(t, p.attributeVersion(operand))
	}
	return p.asNumber(t, int(truth(p.answer(t, operand)).bits))
}

func (p *preprocessor) asNumber(t token.Token, value int) token.Token {
	p.spend(t.Pos, 4)
	t.Kind, t.Name = token.Number, p.Names.Intern(strconv.Itoa(value))
	return t
}

func (p *preprocessor) asString(t token.Token, value string) token.Token {
	p.spend(t.Pos, 4+len(value)/4)
	t.Kind, t.Name = token.String, p.Names.Intern(`"`+string(appendEscaped(nil, value))+`"`)
	return t
}
