// Package portable prepares a source and its options for any OpenCL compiler,
// including one that cannot see the file system that the headers are in.
package portable

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// QuoteOption returns a word as it must stand in a string of build options.
func QuoteOption(word string) string {
	if !strings.ContainsAny(word, " \t\n\"'") {
		return word
	}
	return `"` + strings.ReplaceAll(word, `"`, `\"`) + `"`
}

// maxSize stops headers that include each other over and over.
const maxSize = 64 << 20

// Inline returns a source with the text of each header in place of its
// #include, and #line directives that keep messages pointing at the files. It
// evaluates no conditions, and leaves an #include that it cannot find as it is.
func Inline(fsys fs.FS, name, text string, includeDirs []string) (string, error) {
	in := inliner{fsys: fsys, dirs: includeDirs}
	in.file(name, text)
	if in.out.Len() > maxSize {
		return "", fmt.Errorf("%s has more than %d MiB with its headers", name, maxSize>>20)
	}
	return in.out.String(), nil
}

// Origin returns where a line of what Inline returned came from. Name stands
// for any text before the first #line.
func Origin(inlined, name string, line int) (file string, number int) {
	file, number = name, 1
	for text := range strings.Lines(inlined) {
		if line--; line <= 0 {
			break
		}
		var marked string
		var next int
		if _, err := fmt.Sscanf(text, "#line %d %q", &next, &marked); err == nil {
			file, number = marked, next
		} else {
			number++
		}
	}
	return file, number
}

type inliner struct {
	fsys   fs.FS
	dirs   []string
	active []string // the files being included
	out    strings.Builder
}

func (in *inliner) file(name, text string) {
	in.active = append(in.active, path.Clean(name))
	next := 1
	mark := func() { fmt.Fprintf(&in.out, "#line %d %s\n", next, strconv.Quote(name)) }
	mark()
	once, shifted := false, false
	for text = strings.TrimPrefix(text, "\ufeff"); text != ""; {
		code, size := logicalLine(text)
		line := text[:size]
		text, next = text[size:], next+strings.Count(line, "\n")
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(code), "#")
		switch {
		case isDirective && !once && slices.Equal(strings.Fields(directive), []string{"pragma", "once"}):
			fmt.Fprintf(&in.out, "#ifndef TREFOIL_ONCE_%[1]x\n#define TREFOIL_ONCE_%[1]x\n", sha256.Sum256([]byte(path.Clean(name))))
			once = true
			mark()
		case isDirective && in.include(name, directive):
			shifted = true
			mark()
		default:
			in.out.WriteString(line)
			if isDirective && shifted && endsGroup(directive) && text != "" {
				mark() // those within a group that is skipped do not count
			}
		}
	}
	if in.active = in.active[:len(in.active)-1]; len(in.active) > 0 || once {
		in.out.WriteString("\n\n") // the last line may lack its end, or end in a backslash
	}
	if once {
		in.out.WriteString("#endif\n")
	}
}

func endsGroup(directive string) bool {
	directive = strings.TrimSpace(directive)
	return strings.HasPrefix(directive, "el") || strings.HasPrefix(directive, "endif")
}

// include writes the header that a directive names, and reports whether it found one.
func (in *inliner) include(from, directive string) bool {
	operand, ok := strings.CutPrefix(strings.TrimSpace(directive), "include")
	operand = strings.TrimSpace(operand)
	if !ok || in.fsys == nil || len(operand) < 3 || operand[0] != '"' && operand[0] != '<' {
		return false
	}
	wanted := operand[1 : len(operand)-1]
	dirs := append(slices.Clone(in.dirs), ".")
	if operand[0] == '"' {
		dirs = slices.Insert(dirs, 0, path.Dir(from))
	}
	if path.IsAbs(wanted) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		name := path.Join(dir, wanted)
		if info, err := fs.Stat(in.fsys, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := fs.ReadFile(in.fsys, name)
		// A header within itself is either empty, thanks to its guard, or endless.
		if err == nil && !slices.Contains(in.active, name) && in.out.Len() <= maxSize {
			in.file(name, string(text))
		}
		return err == nil
	}
	return false
}

// logicalLine returns the code and the length of the first line of a text. A
// backslash or a comment may continue it.
func logicalLine(text string) (code string, size int) {
	var out []byte
	var quote byte
	inLineComment := false
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i:]; {
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			i += strings.IndexByte(rest, '\n')
		case c == '\n':
			return string(out), i + 1
		case inLineComment || quote == 0 && strings.HasPrefix(rest, "//"):
			inLineComment = true
		case quote == 0 && strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			i, out = i+len(comment)+3, append(out, ' ')
		case quote != 0 && c == '\\' && len(rest) > 1:
			i, out = i+1, append(out, rest[:2]...)
		default:
			if out = append(out, c); c == quote {
				quote = 0
			} else if quote == 0 && (c == '"' || c == '\'') {
				quote = c
			}
		}
	}
	return string(out), len(text)
}
