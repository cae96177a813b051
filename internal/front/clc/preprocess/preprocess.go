// Package preprocess turns OpenCL C text into tokens.
//
// It is a C99 preprocessor with the extensions that clang users rely on:
// #pragma once, #warning, #include_next, GNU variadic macros, __VA_OPT__, __COUNTER__,
// __has_include and its kin, and directives among a macro's arguments. OpenCL's predefined
// macros are looked up when a program first names them, so they cost nothing
// unused. Time and memory are linear in the text read plus the tokens that
// macros produce, and the limits below bound both.
package preprocess

import (
	"io/fs"
	"unicode/utf8"

	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// The limits of one translation unit. Passing one is a fatal error that names it.
const (
	// maxSourceBytes bounds the text read, counting a header each time.
	maxSourceBytes = 32 << 20
	// maxTokens bounds the result.
	maxTokens = 4_000_000
	// maxNames bounds the different identifiers and literals, which cost more than other tokens.
	maxNames = 1_000_000
	// maxExpansionTokens bounds the tokens that macros copy, rescans included.
	maxExpansionTokens = 10_000_000
	// maxIncludes bounds the number of #include directives carried out.
	maxIncludes = 50_000
	// maxIncludeDepth bounds headers within headers.
	maxIncludeDepth = 200
	// maxNesting bounds macro calls within arguments, and operators within #if.
	maxNesting = 1000
)

// Config is everything but the text that decides the result.
type Config struct {
	Options *options.Options
	Target  *options.Target
	// Headers maps include names to their text, as clCompileProgram's embedded
	// headers do. They are found before any file.
	Headers map[string]string
	// FS holds the files that may be included. If it is nil they come from disk.
	FS fs.FS
	// HasBuiltin answers __has_builtin. If it is nil the answer is no.
	HasBuiltin func(name string) bool
	// IsKeyword serves __is_identifier. It may be nil.
	IsKeyword func(token.Token) bool
	// Names interns the tokens' text.
	Names *token.Names
	// Diagnostics takes the messages; the files read are added to its Files.
	Diagnostics *source.Diagnostics
}

// Result is a preprocessed translation unit.
type Result struct {
	// Tokens ends with one token.EOF. Adjacent strings are not joined.
	Tokens []token.Token
	// Pragmas is in order of Before.
	Pragmas []token.Pragma
}

type preprocessor struct {
	Config
	Result
	files    *source.Set
	mainFile string

	// input is the file being read; includers are those that wait for it.
	input     *input
	includers []*input
	// headers are those loaded, lookups the searches made, and onceFiles the files not to be read again.
	headers   map[headerKey]*header
	lookups   map[lookup]*header
	onceFiles []*header

	// symbols is indexed by token.Name.
	symbols []symbol
	// bodies is the arena of macro bodies.
	bodies []token.Token
	// pending holds the tokens to read before any more of the file, last first.
	pending []token.Token
	// scratch and arguments are stacks for the macro calls in progress.
	scratch   []token.Token
	arguments []argument
	// carrySpace passes the space before a macro's name on to the next token.
	carrySpace token.Flags

	// The state of __COUNTER__, and of the pragmas pack, diagnostic, attribute and push_macro.
	counter, packing  int
	packings          []savedPacking
	warningRules      []source.WarningRule
	savedRules        [][]source.WarningRule
	overloadable      token.Name
	savedOverloadable []token.Name
	savedMacros       map[token.Name][]*macro

	// Progress towards the limits.
	sourceBytes, literalBytes, expansionTokens, includes, nesting int
}

// abort is the panic that unwinds to Run after a fatal error.
type abort struct{}

// Run preprocesses text, which messages call name. If it reports an error, the
// tokens are not worth parsing.
func Run(name, text string, config Config) (result Result) {
	p := &preprocessor{Config: config, files: config.Diagnostics.Files, mainFile: name, warningRules: config.Options.WarningRules}
	defer func() {
		if r := recover(); r == (abort{}) {
			result = Result{Tokens: []token.Token{{Kind: token.EOF}}}
		} else if r != nil {
			panic(r)
		}
	}()
	for _, m := range p.Options.Macros {
		p.defineOption(m)
	}
	p.enter(p.newHeader(headerKey{path: name}, text, source.NoPos), source.NoPos)
	// Real kernels have three to six bytes a token.
	p.Tokens = make([]token.Token, 0, min(len(text)/3+16, maxTokens))
	p.translate()
	return p.Result
}

// translate fills p.Tokens.
func (p *preprocessor) translate() {
	pragmaOperator := p.Names.Intern("_Pragma")
	for {
		t := p.expanded()
		switch t.Kind {
		case token.Ident:
			if t.Name == pragmaOperator {
				p.pragmaOperator(t)
				continue
			}
		case token.Number, token.Char, token.String:
			// The parser reads every copy of a literal that a macro repeats.
			p.literalBytes += len(p.Names.Text(t.Name))
			if p.literalBytes > maxSourceBytes {
				p.fatalf(t.Pos, "the program's literals exceed the source size limit of %d MiB", maxSourceBytes>>20)
			}
		case token.Other:
			p.reportStray(t)
			continue
		}
		if len(p.Tokens) == maxTokens {
			p.fatalf(t.Pos, "the program exceeds the limit of %d tokens after macro expansion", maxTokens)
		}
		p.Tokens = append(reserve(p.Tokens, 1), t)
		if t.Kind == token.EOF {
			return
		}
	}
}

// reserve makes room for n more tokens. It doubles, where append's gentler
// growth would leave five times a large slice as garbage.
func reserve(tokens []token.Token, n int) []token.Token {
	if len(tokens)+n <= cap(tokens) {
		return tokens
	}
	return append(make([]token.Token, 0, max(2*cap(tokens), len(tokens)+n)), tokens...)
}

// reportStray explains a character that can start no token.
func (p *preprocessor) reportStray(t token.Token) {
	text := p.Names.Text(t.Name)
	switch r, size := utf8.DecodeRuneInString(text); {
	case r == '"' || r == '\'':
		p.errorf(t.Pos, "missing terminating %c character", r)
	case r == '“' || r == '”' || r == '„' || text == "\x93" || text == "\x94":
		p.errorf(t.Pos, `curly quote in the source; write a straight " instead`)
	case r == '‘' || r == '’' || text == "\x91" || text == "\x92":
		p.errorf(t.Pos, "curly quote in the source; write a straight ' instead")
	case r == '–' || r == '—' || r == '−':
		p.errorf(t.Pos, "typographic dash %#U in the source; write - instead", r)
	case text == "\xff" || text == "\xfe":
		p.fatalf(t.Pos, "UTF-16 text starts within the source; save that file as UTF-8")
	case text == "\uFFFD":
		p.errorf(t.Pos, "damaged character in the source; UTF-16 that is passed as a C string is cut short, so save it as UTF-8")
	case r == utf8.RuneError && size == 1:
		p.errorf(t.Pos, "byte 0x%02X is not valid UTF-8; only comments and strings may hold such text", text[0])
	default:
		p.errorf(t.Pos, "unexpected character %#U", r)
	}
}

func (p *preprocessor) errorf(pos source.Pos, format string, args ...any) {
	p.Diagnostics.Errorf(pos, format, args...)
	if p.Diagnostics.Stopped() {
		panic(abort{})
	}
}

func (p *preprocessor) fatalf(pos source.Pos, format string, args ...any) {
	p.Diagnostics.Fatalf(pos, format, args...)
	panic(abort{})
}
