package preprocess

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// headerKey names a text in Config.Headers, or a file.
type headerKey struct {
	path     string
	embedded bool
}

// header is a text that is read and prepared once, however often it is included.
type header struct {
	headerKey
	text, spliced string
	shifts        []shift
	// info is nil unless the text came from a file.
	info fs.FileInfo
	// While guard is defined, or once is set, including it again adds nothing.
	guard         token.Name
	once, entered bool
}

// input is a header being read.
type input struct {
	lexer
	header *header
	// nextPlace is where an #include_next here starts to search.
	nextPlace    int
	conditionals []conditional
	// guard is set while nothing has followed the #endif of a possible include guard.
	guard   token.Name
	started bool
}

func (p *preprocessor) checkSize(pos source.Pos, size int) {
	if p.sourceBytes+size > maxSourceBytes {
		p.fatalf(pos, "the program exceeds the source size limit of %d MiB, headers included", maxSourceBytes>>20)
	}
}

func (p *preprocessor) newHeader(key headerKey, text string, pos source.Pos) *header {
	p.checkSize(pos, len(text))
	text, err := source.Decode(text)
	if err != nil {
		p.fatalf(pos, "%s: %v", key.path, err)
	}
	h := &header{headerKey: key, text: text}
	h.spliced, h.shifts = splice(text)
	return h
}

// enter starts reading h.
func (p *preprocessor) enter(h *header, includedAt source.Pos) {
	p.checkSize(includedAt, len(h.text))
	p.sourceBytes += len(h.text)
	if p.input != nil {
		p.includers = append(p.includers, p.input)
	}
	file := p.files.AddFile(h.path, h.text, includedAt)
	p.input = &input{header: h, lexer: lexer{p: p, text: h.spliced, shifts: h.shifts, file: file, flags: token.StartsLine | token.AfterSpace}}
	h.entered = true
	p.applyWarningRules()
}

// leave finishes the current file, and reports whether an includer goes on.
func (p *preprocessor) leave() bool {
	in := p.input
	for _, c := range in.conditionals {
		p.errorf(c.pos, "unterminated conditional directive")
	}
	in.conditionals, in.header.guard = nil, in.guard
	n := len(p.includers)
	if n > 0 {
		p.input, p.includers = p.includers[n-1], p.includers[:n-1]
		p.applyWarningRules()
	}
	return n > 0
}

// include carries out #include, #include_next or #import.
func (p *preprocessor) include(l *lexer, directive string, pos source.Pos) {
	line := append(l.angledName(), p.restOfLine(l)...)
	if len(line) > 0 {
		pos = line[0].Pos
	}
	name, angled, ok := p.headerName(line)
	if !ok {
		p.errorf(pos, `expected "FILENAME" or <FILENAME>`)
		return
	}
	h, nextPlace := p.find(name, angled, directive == "include_next", pos)
	if h == nil {
		p.fatalf(pos, "'%s' file not found", name)
	}
	if directive == "import" {
		p.markOnce(h)
	}
	switch {
	case p.isSpent(h) || h.guard != 0 && p.symbol(h.guard).macro != nil:
	case len(p.includers) == maxIncludeDepth:
		p.fatalf(pos, "#include exceeds the depth limit of %d", maxIncludeDepth)
	default:
		p.enter(h, pos)
		p.input.nextPlace = nextPlace
	}
}

// markOnce keeps h from being read a second time, under any name.
func (p *preprocessor) markOnce(h *header) {
	if !h.once && h.info != nil {
		p.onceFiles = append(p.onceFiles, h)
	}
	h.once = true
}

// isSpent reports whether h may be read only once, and has been.
func (p *preprocessor) isSpent(h *header) bool {
	if h.entered {
		return h.once
	}
	return slices.ContainsFunc(p.onceFiles, func(other *header) bool { return other.entered && h.isSameFile(other) })
}

// isSameFile sees through links and other spellings of a path.
func (h *header) isSameFile(other *header) bool { return h == other || os.SameFile(h.info, other.info) }

// headerName returns the name that the operand of #include spells.
func (p *preprocessor) headerName(operand []token.Token) (name string, angled, ok bool) {
	if len(operand) > 0 && operand[0].Kind == token.Ident {
		operand = p.expandLine(operand)
	}
	if len(operand) == 0 {
		return "", false, false
	}
	if text := p.Names.Spelling(operand[0]); operand[0].Kind == token.String {
		return text[1 : len(text)-1], text[0] == '<', text[0] != 'L' && len(text) > 2
	}
	var text strings.Builder
	for i, t := range operand[1:] {
		if t.Kind == token.Greater {
			return text.String(), true, operand[0].Kind == token.Less && i > 0
		}
		if i > 0 && t.Flags&token.AfterSpace != 0 {
			text.WriteByte(' ')
		}
		spelling := p.Names.Spelling(t)
		p.spend(t.Pos, len(spelling))
		text.WriteString(spelling)
	}
	return "", false, false
}
