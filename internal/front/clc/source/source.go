// Package source names places in OpenCL C text and reports problems there.
//
// A Set holds the files and macro expansions of one translation unit and hands
// out positions, which are small integers. Lines and columns are worked out
// only when someone asks. Diagnostics collects messages and prints them as
// clang does. Neither type is safe for concurrent use.
package source

import (
	"fmt"
	"sort"
	"strings"
)

// Pos is a place in a Set. A positive one is a byte of a file; a negative one
// is a token that came from the body of a macro. The tokens of a macro's
// arguments keep the position at which they were written.
type Pos int32

// NoPos is the position of something that has no place in the source.
const NoPos Pos = 0

// Position is a Pos as a person reads it, with #line directives applied.
// Lines and columns count from 1; a column counts bytes.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column".
func (p Position) String() string {
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// File is one reading of a source text. A header included twice is two Files.
type File struct {
	name, text string
	// includedAt is the #include directive that brought the file in, or NoPos.
	includedAt Pos

	base         Pos
	lineStarts   []int32
	lastLine     int
	renamings    []renaming
	warningRules []rulesFrom
}

// renaming is a #line directive: lines from physicalLine on are renumbered.
type renaming struct {
	physicalLine, line int
	name               string
}

// Pos returns the position of a byte offset, which may be the length of the text.
func (f *File) Pos(offset int) Pos { return f.base + Pos(offset) }

// Renumber records a #line directive that ends at offset: the line after it
// has the given number and, unless name is empty, that file name. Calls must
// come in order of offset.
func (f *File) Renumber(offset, line int, name string) {
	if name == "" {
		name = f.position(offset).File
	}
	f.renamings = append(f.renamings, renaming{f.lineIndex(offset) + 2, line, name})
}

// lineIndex returns the zero-based physical line that holds offset.
func (f *File) lineIndex(offset int) int {
	if f.lineStarts == nil {
		f.lineStarts = make([]int32, 1, strings.Count(f.text, "\n")+1)
		for at := 0; ; {
			n := strings.IndexByte(f.text[at:], '\n')
			if n < 0 {
				break
			}
			at += n + 1
			f.lineStarts = append(f.lineStarts, int32(at))
		}
	}
	// Successive questions are nearly always about the same line.
	starts, i := f.lineStarts, f.lastLine
	if offset < int(starts[i]) || i+1 < len(starts) && offset >= int(starts[i+1]) {
		f.lastLine = sort.Search(len(starts), func(i int) bool { return int(starts[i]) > offset }) - 1
	}
	return f.lastLine
}

func (f *File) position(offset int) Position {
	index := f.lineIndex(offset)
	p := Position{File: f.name, Line: index + 1, Column: offset - int(f.lineStarts[index]) + 1}
	n := sort.Search(len(f.renamings), func(i int) bool { return f.renamings[i].physicalLine > p.Line })
	if n > 0 {
		r := f.renamings[n-1]
		p.File, p.Line = r.name, r.line+p.Line-r.physicalLine
	}
	return p
}

// lineText returns the physical line that holds offset, without its end.
func (f *File) lineText(offset int) string {
	line, _, _ := strings.Cut(f.text[f.lineStarts[f.lineIndex(offset)]:], "\n")
	return strings.TrimSuffix(line, "\r")
}

// Expansion identifies one use of a macro.
type Expansion int32

type expansion struct {
	macro string
	// use is the macro's name where it was used, which may itself lie in a
	// macro; outermost is where that chain reaches a file.
	use, outermost Pos
}

type expandedToken struct {
	spelling  Pos
	expansion Expansion
}

// Set is the position space of one translation unit. Its zero value is empty
// and ready for use. The caller keeps the total text under 2 GiB.
type Set struct {
	files      []*File
	end        Pos
	expansions []expansion
	expanded   []expandedToken
}

// AddFile gives positions to the bytes of text.
func (s *Set) AddFile(name, text string, includedAt Pos) *File {
	f := &File{name: name, text: text, includedAt: includedAt, base: s.end + 1}
	s.end = f.Pos(len(text))
	s.files = append(s.files, f)
	return f
}

// AddExpansion records that the named macro is expanded at use.
func (s *Set) AddExpansion(macro string, use Pos) Expansion {
	s.expansions = append(s.expansions, expansion{macro, use, s.inFile(use)})
	return Expansion(len(s.expansions) - 1)
}

// Expanded returns the position of a token that the expansion copied from
// spelling, a place in the macro's definition (NoPos for a predefined macro).
func (s *Set) Expanded(e Expansion, spelling Pos) Pos {
	s.expanded = append(s.expanded, expandedToken{spelling, e})
	return -Pos(len(s.expanded))
}

// inFile returns pos if it lies in a file, and otherwise the use of the
// outermost macro that produced it.
func (s *Set) inFile(pos Pos) Pos {
	if pos >= 0 {
		return pos
	}
	return s.expansions[s.expanded[-pos-1].expansion].outermost
}

// locate returns the file and offset of a positive position.
func (s *Set) locate(pos Pos) (*File, int) {
	f := s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].base > pos })-1]
	return f, int(pos - f.base)
}

// Position returns the file, line and column of pos, or of the use of the
// outermost macro that produced it. For NoPos it is the zero Position.
func (s *Set) Position(pos Pos) Position {
	pos = s.inFile(pos)
	if pos == NoPos {
		return Position{}
	}
	f, offset := s.locate(pos)
	return f.position(offset)
}
