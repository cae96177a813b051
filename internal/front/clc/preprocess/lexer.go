package preprocess

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/front/clc/token"
)

// lexer cuts spliced text into preprocessing tokens.
type lexer struct {
	p    *preprocessor
	text string
	at   int
	// file is nil for text that the preprocessor made up, which has no positions.
	file *source.File
	// shifts are those not yet passed; by is the last one that was.
	shifts []shift
	by     int
	// flags are those gathered for the next token.
	flags token.Flags
	// inDirective makes the end of the line read as token.EOF.
	inDirective bool
}

// fileOffset maps an offset in l.text to the file. Offsets must not decrease.
func (l *lexer) fileOffset(at int) int {
	for len(l.shifts) > 0 && int(l.shifts[0].offset) <= at {
		l.by, l.shifts = int(l.shifts[0].by), l.shifts[1:]
	}
	return at + l.by
}

func (l *lexer) pos(at int) source.Pos {
	if l.file == nil {
		return source.NoPos
	}
	return l.file.Pos(l.fileOffset(at))
}

// peek returns the byte at an offset, or 0 past the end.
func (l *lexer) peek(at int) byte {
	if at < len(l.text) {
		return l.text[at]
	}
	return 0
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isWordByte(c byte) bool { return (c|0x20)-'a' < 26 || isDigit(c) || c == '_' || c == '$' }

func (l *lexer) next() token.Token {
	l.skipSpace()
	start := l.at
	t := token.Token{Flags: l.flags, Pos: l.pos(start)}
	if start == len(l.text) || l.text[start] == '\n' {
		return t
	}
	l.flags = 0
	switch c := l.text[start]; {
	case isDigit(c) || c == '.' && isDigit(l.peek(start+1)):
		t.Kind, l.at = token.Number, l.numberEnd(start)
	case c == '"' || c == '\'':
		t.Kind = l.quotation(start)
	case isWordByte(c) || c >= utf8.RuneSelf || c == '\\' && l.letterSize(start) > 0:
		t.Kind = l.word(start)
	default:
		t.Kind = l.punctuator(c)
		if t.Kind != token.Other {
			if c != t.Kind.String()[0] {
				t.Flags |= token.Digraph
			}
			return t
		}
	}
	text := l.text[start:l.at]
	if t.Kind == token.Ident && strings.IndexByte(text, '\\') >= 0 {
		text, _ = token.Unquote(`"` + text + `"`) // so that caf\u00e9 and café are one name
	}
	t.Name = l.p.Names.Intern(text)
	if t.Name > maxNames {
		l.p.fatalf(t.Pos, "the program exceeds the limit of %d different names and literals", maxNames)
	}
	return t
}

// skipSpace passes white space and comments, but not the end of a directive.
func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		switch c := l.text[l.at]; {
		case c > '/' && c < utf8.RuneSelf:
			return
		case c == ' ' || c == '\t' || c == '\r' || c == '\v' || c == '\f':
			l.at++
		case c == 0:
			l.skipNul()
		case c == '\n' && !l.inDirective:
			l.at++
			l.flags |= token.StartsLine
		case c == '/' && l.skipComment():
		case c >= utf8.RuneSelf && l.skipUnicodeSpace():
		default:
			return
		}
		l.flags |= token.AfterSpace
	}
}

// skipNul passes a NUL, which hosts leave at the end of a string when they count it in the length.
func (l *lexer) skipNul() {
	if l.at+4 < len(l.text) && l.text[l.at+1] != 0 && l.text[l.at+2] == 0 && l.text[l.at+4] == 0 {
		l.p.fatalf(l.pos(l.at), "every other byte is NUL, as in UTF-16 without a byte order mark; save the source as UTF-8")
	}
	l.at++
}

// skipComment passes the comment, if any, that the slash at l.at opens.
func (l *lexer) skipComment() bool {
	switch l.peek(l.at + 1) {
	case '/':
		if n := strings.IndexByte(l.text[l.at:], '\n'); n >= 0 {
			l.at += n
		} else {
			l.at = len(l.text)
		}
	case '*':
		if n := strings.Index(l.text[l.at+2:], "*/"); n >= 0 {
			l.at += n + 4
		} else {
			l.p.errorf(l.pos(l.at), "unterminated /* comment")
			l.at = len(l.text)
		}
	default:
		return false
	}
	return true
}

// skipUnicodeSpace passes one of the blanks that come with text pasted from a
// web page, or the byte order mark of a file that was joined to another.
func (l *lexer) skipUnicodeSpace() bool {
	r, size := utf8.DecodeRuneInString(l.text[l.at:])
	if size == 1 && l.text[l.at] == 0xA0 {
		r = '\u00A0' // Latin-1
	}
	switch {
	case r == '\uFEFF':
	case r == '\u00A0':
		l.p.Diagnostics.WarnAsf("unicode-whitespace", l.pos(l.at), "treating a non-breaking space (U+00A0) as white space")
	case r == '\u200B' || unicode.IsSpace(r):
		l.p.Diagnostics.WarnAsf("unicode-whitespace", l.pos(l.at), "treating the Unicode character %U as white space", r)
	default:
		return false
	}
	l.at += size
	return true
}

// skipLine passes the rest of a line without making tokens of it.
func (l *lexer) skipLine() {
	for l.at < len(l.text) {
		switch c := l.text[l.at]; {
		case c == '\n':
			return
		case c == '"' || c == '\'':
			l.quotation(l.at)
		case c != '/' || !l.skipComment():
			l.at++
		}
	}
}

func (l *lexer) numberEnd(at int) int {
	for at++; at < len(l.text); at++ {
		c, previous := l.text[at], l.text[at-1]|0x20
		if !isWordByte(c) && c != '.' && (c != '+' && c != '-' || previous != 'e' && previous != 'p') {
			break
		}
	}
	return at
}

// word reads an identifier, a prefixed literal, or a stray non-ASCII character.
func (l *lexer) word(start int) token.Kind {
	at := start
	for at < len(l.text) {
		if c := l.text[at]; isWordByte(c) {
			at++
			continue
		} else if c < utf8.RuneSelf && c != '\\' {
			break
		}
		size := l.letterSize(at)
		if size == 0 {
			break
		}
		at += size
	}
	if at == start {
		_, size := utf8.DecodeRuneInString(l.text[at:])
		l.at = at + size
		return token.Other
	}
	if c := l.peek(at); c == '"' || c == '\'' {
		if l.text[start:at] == "L" {
			return l.quotation(at)
		}
	}
	l.at = at
	return token.Ident
}

// letterSize returns the bytes of the non-ASCII letter at an offset, in UTF-8 or as a universal character name, or 0.
func (l *lexer) letterSize(at int) int {
	r, size := utf8.DecodeRuneInString(l.text[at:])
	if r == '\\' {
		r, size = token.UniversalCharacter(l.text[at+1:])
		size++
	}
	if r < utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
		return 0
	}
	return size
}

// quotation reads the literal whose opening quote is at start. One that is
// never closed takes the rest of the line, and is an error only if it is used.
func (l *lexer) quotation(start int) token.Kind {
	quote := l.text[start]
	for l.at = start + 1; l.at < len(l.text) && l.text[l.at] != '\n'; l.at++ {
		switch c := l.text[l.at]; {
		case c == quote:
			l.at++
			if quote == '"' {
				return token.String
			}
			return token.Char
		case c == '\\' && l.at+1 < len(l.text) && l.text[l.at+1] != '\n':
			l.at++
		}
	}
	return token.Other
}

// angledName reads <name> as one string token, if it comes next: quotes and slashes mean nothing in it.
func (l *lexer) angledName() []token.Token {
	l.skipSpace()
	start := l.at
	if l.peek(start) != '<' {
		return nil
	}
	last := start + strings.IndexAny(l.text[start:], ">\n")
	if last < start || l.text[last] != '>' {
		return nil
	}
	l.at = last + 1
	return []token.Token{{Kind: token.String, Pos: l.pos(start), Name: l.p.Names.Intern(l.text[start:l.at])}}
}

// accept passes text if it comes next.
func (l *lexer) accept(text string) bool {
	if !strings.HasPrefix(l.text[l.at:], text) {
		return false
	}
	l.at += len(text)
	return true
}

// either returns long if c comes next, and passes it; otherwise short.
func (l *lexer) either(c byte, long, short token.Kind) token.Kind {
	if l.peek(l.at) != c {
		return short
	}
	l.at++
	return long
}

// punctuator reads the longest punctuator that starts with c.
func (l *lexer) punctuator(c byte) token.Kind {
	l.at++
	switch c {
	case '(':
		return token.LParen
	case ')':
		return token.RParen
	case '[':
		return token.LBracket
	case ']':
		return token.RBracket
	case '{':
		return token.LBrace
	case '}':
		return token.RBrace
	case ',':
		return token.Comma
	case ';':
		return token.Semicolon
	case '?':
		return token.Question
	case '~':
		return token.Tilde
	case ':':
		return l.either('>', token.RBracket, token.Colon)
	case '#':
		return l.either('#', token.HashHash, token.Hash)
	case '=':
		return l.either('=', token.Eq, token.Assign)
	case '!':
		return l.either('=', token.NotEq, token.Not)
	case '*':
		return l.either('=', token.StarAssign, token.Star)
	case '/':
		return l.either('=', token.SlashAssign, token.Slash)
	case '^':
		return l.either('=', token.CaretAssign, token.Caret)
	case '.':
		if l.accept("..") {
			return token.Ellipsis
		}
		return token.Dot
	case '+':
		if l.accept("+") {
			return token.Inc
		}
		return l.either('=', token.PlusAssign, token.Plus)
	case '&':
		if l.accept("&") {
			return token.AndAnd
		}
		return l.either('=', token.AmpAssign, token.Amp)
	case '|':
		if l.accept("|") {
			return token.OrOr
		}
		return l.either('=', token.PipeAssign, token.Pipe)
	case '>':
		if l.accept(">") {
			return l.either('=', token.ShrAssign, token.Shr)
		}
		return l.either('=', token.GreaterEq, token.Greater)
	case '-':
		switch {
		case l.accept("-"):
			return token.Dec
		case l.accept(">"):
			return token.Arrow
		}
		return l.either('=', token.MinusAssign, token.Minus)
	case '<':
		switch {
		case l.accept("<"):
			return l.either('=', token.ShlAssign, token.Shl)
		case l.accept(":"):
			return token.LBracket
		case l.accept("%"):
			return token.LBrace
		}
		return l.either('=', token.LessEq, token.Less)
	case '%':
		switch {
		case l.accept(":%:"):
			return token.HashHash
		case l.accept(":"):
			return token.Hash
		case l.accept(">"):
			return token.RBrace
		}
		return l.either('=', token.PercentAssign, token.Percent)
	}
	return token.Other
}
