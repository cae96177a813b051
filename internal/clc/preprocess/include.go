package preprocess

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/trefoil/trefoil/internal/clc/source"
	"github.com/trefoil/trefoil/internal/clc/token"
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
	// While guard is defined, or once is set, including it again adds nothing.
	guard token.Name
	once  bool
}

// input is a header being read.
type input struct {
	lexer
	header       *header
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
	text, err := decode(text)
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
	}
	return n > 0
}

func (p *preprocessor) include(l *lexer, pos source.Pos) {
	line := p.restOfLine(l)
	if len(line) > 0 {
		pos = line[0].Pos
	}
	name, angled, ok := p.headerName(line)
	if !ok {
		p.errorf(pos, `expected "FILENAME" or <FILENAME>`)
		return
	}
	switch h := p.find(name, angled, pos); {
	case h == nil:
		p.fatalf(pos, "'%s' file not found", name)
	case h.once || h.guard != 0 && p.symbol(h.guard).macro != nil:
	case len(p.includers) == maxIncludeDepth:
		p.fatalf(pos, "#include exceeds the depth limit of %d", maxIncludeDepth)
	default:
		p.enter(h, pos)
	}
}

// headerName returns the name that the operand of #include spells.
func (p *preprocessor) headerName(operand []token.Token) (name string, angled, ok bool) {
	if len(operand) > 0 && operand[0].Kind == token.Ident {
		operand = p.expandLine(operand)
	}
	if len(operand) == 0 {
		return "", false, false
	}
	if text := p.Names.Spelling(operand[0]); operand[0].Kind == token.String {
		return text[1 : len(text)-1], false, text[0] == '"' && len(text) > 2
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

// find returns the named header, or nil. It looks among the embedded headers,
// then beside the including file (unless angled), in the -I directories, and
// last in the current directory.
func (p *preprocessor) find(name string, angled bool, pos source.Pos) *header {
	if p.includes++; p.includes > maxIncludes {
		p.fatalf(pos, "the program exceeds the limit of %d #include directives", maxIncludes)
	}
	p.spend(pos, len(name))
	name = filepath.ToSlash(name)
	directories := make([]string, 0, len(p.Options.IncludeDirs)+2)
	if !filepath.IsAbs(name) {
		if !angled {
			directories = append(directories, path.Dir(filepath.ToSlash(p.input.header.path)))
		}
		directories = append(directories, p.Options.IncludeDirs...)
	}
	directories = append(directories, "")
	for _, embedded := range [...]bool{true, false} {
		for _, directory := range directories {
			if h := p.load(headerKey{path.Join(filepath.ToSlash(directory), name), embedded}, pos); h != nil {
				return h
			}
		}
	}
	return nil
}

// load returns the header at a clean path, or nil if there is none.
func (p *preprocessor) load(key headerKey, pos source.Pos) *header {
	if p.headers == nil {
		p.headers = map[headerKey]*header{}
	}
	h, seen := p.headers[key]
	if seen {
		return h
	}
	if text, found := p.read(key, pos); found {
		h = p.newHeader(key, text, pos)
	}
	p.headers[key] = h
	return h
}

func (p *preprocessor) read(key headerKey, pos source.Pos) (text string, found bool) {
	if key.embedded {
		if text, found = p.Headers[key.path]; !found {
			text, found = p.Headers["./"+key.path]
		}
		return text, found
	}
	text, err := p.readFile(key.path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) || errors.Is(err, syscall.ENOTDIR) {
		return "", false
	} else if err != nil {
		p.fatalf(pos, "cannot read the header: %v", err)
	}
	return text, true
}

// readFile returns a file's text, or more than maxSourceBytes of it.
func (p *preprocessor) readFile(name string) (string, error) {
	files := p.FS
	if files == nil {
		files = disk{}
	}
	// Opening a pipe could wait for ever, so ask first.
	if info, err := fs.Stat(files, name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fs.ErrNotExist
	}
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxSourceBytes+1))
	return string(text), errors.Join(err, file.Close())
}

// disk is the host's file system; unlike os.DirFS it takes any path.
type disk struct{}

func (disk) Open(name string) (fs.File, error)     { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
