// Package token defines the tokens of OpenCL C and the table that interns
// their text. Tokens hold no pointers, so the collector never scans them.
package token

import "github.com/trefoil/trefoil/internal/front/clc/source"

// Token is a preprocessing token.
type Token struct {
	Kind  Kind
	Flags Flags
	// Name is the text of an Ident, Number, Char, String or Other as it was
	// written, with any prefix and quotes; it is zero for the other kinds.
	Name Name
	Pos  source.Pos
}

// Flags records what the preprocessor must know about a token's surroundings.
type Flags uint8

const (
	// AfterSpace marks a token that follows white space.
	AfterSpace Flags = 1 << iota
	// StartsLine marks the first token of a line.
	StartsLine
	// NoExpand marks a macro's name that was met during its own expansion.
	NoExpand
	// Digraph marks a punctuator written in its two-character spelling.
	Digraph
)

// Kind is a class of token. Keywords are Idents; see NewNames.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota
	Ident
	Number // a preprocessing number, which may yet be no valid constant
	Char
	String
	Other // a stray character; never in the preprocessor's output

	LParen
	RParen
	LBracket
	RBracket
	LBrace
	RBrace
	Dot
	Arrow
	Ellipsis
	Comma
	Semicolon
	Colon
	Question
	Inc
	Dec
	Not
	Tilde
	Plus
	Minus
	Star
	Slash
	Percent
	Amp
	Pipe
	Caret
	Shl
	Shr
	Less
	Greater
	LessEq
	GreaterEq
	Eq
	NotEq
	AndAnd
	OrOr
	Assign
	PlusAssign
	MinusAssign
	StarAssign
	SlashAssign
	PercentAssign
	AmpAssign
	PipeAssign
	CaretAssign
	ShlAssign
	ShrAssign
	Hash
	HashHash
)

var spellings = [...]string{
	EOF: "end of file", Ident: "identifier", Number: "number", Char: "character constant",
	String: "string literal", Other: "stray character",
	LParen: "(", RParen: ")", LBracket: "[", RBracket: "]", LBrace: "{", RBrace: "}",
	Dot: ".", Arrow: "->", Ellipsis: "...", Comma: ",", Semicolon: ";", Colon: ":", Question: "?",
	Inc: "++", Dec: "--", Not: "!", Tilde: "~",
	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%",
	Amp: "&", Pipe: "|", Caret: "^", Shl: "<<", Shr: ">>",
	Less: "<", Greater: ">", LessEq: "<=", GreaterEq: ">=", Eq: "==", NotEq: "!=",
	AndAnd: "&&", OrOr: "||", Assign: "=",
	PlusAssign: "+=", MinusAssign: "-=", StarAssign: "*=", SlashAssign: "/=", PercentAssign: "%=",
	AmpAssign: "&=", PipeAssign: "|=", CaretAssign: "^=", ShlAssign: "<<=", ShrAssign: ">>=",
	Hash: "#", HashHash: "##",
}

// String returns a punctuator's spelling, or the name of any other kind.
func (k Kind) String() string { return spellings[k] }

// Precedence returns how tightly a binary operator binds, from 1 for || to 10
// for *, or 0 for any other kind (assignments, ?: and the comma included).
func (k Kind) Precedence() int {
	switch k {
	case OrOr:
		return 1
	case AndAnd:
		return 2
	case Pipe:
		return 3
	case Caret:
		return 4
	case Amp:
		return 5
	case Eq, NotEq:
		return 6
	case Less, Greater, LessEq, GreaterEq:
		return 7
	case Shl, Shr:
		return 8
	case Plus, Minus:
		return 9
	case Star, Slash, Percent:
		return 10
	}
	return 0
}

// Pragma is a #pragma or _Pragma that matters to the parser. Pragmas travel
// beside the tokens, since one may stand anywhere.
type Pragma struct {
	Kind PragmaKind
	// Before is the index of the token that follows the pragma.
	Before int
	// On is true for FP_CONTRACT ON and DEFAULT.
	On bool
	// Count is the factor of PragmaUnroll: 0 if none was given, 1 for nounroll.
	// For PragmaPack it is the greatest alignment of members from here on, or 0.
	Count int
	// Name is, for PragmaOverloadable, the attribute as it was spelled, or 0 where it no longer applies.
	Name Name
}

// PragmaKind says what a Pragma asks for.
type PragmaKind uint8

// The pragmas that the preprocessor passes on.
const (
	PragmaContract PragmaKind = iota
	PragmaUnroll
	PragmaPack
	PragmaOverloadable
)
