// Package portable prepares a source for any OpenCL compiler,
// including one that cannot see the file system that the headers are in.
package portable

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trefoil/trefoil/internal/front/clc/source"
)

// maxSize stops headers that include each other over and over.
const maxSize = 64 << 20

// Inline returns a source with the text of each header in place of its
// #include, and #line directives that keep messages pointing at the files. It
// evaluates no conditions, and leaves an #include that it cannot find as it is.
func Inline(fsys fs.FS, name, text string, includeDirs []string) (string, error) {
	in := inliner{fsys: fsys, dirs: includeDirs}
	in.write(&file{name: name}, text)
	if in.out.Len() > maxSize {
		return "", fmt.Errorf("%s has more than %d MiB with its headers", name, maxSize>>20)
	}
	return in.out.String(), in.err
}

// Origin returns where a line of what Inline returned came from. Name stands
// for any text before the first #line.
func Origin(inlined, name string, line int) (file string, number int) {
	file, number = name, 1
	for text := range strings.Lines(inlined) {
		line--
		if line <= 0 {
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
	active []*file // the files being included
	once   []*file // those with #pragma once
	out    strings.Builder
	err    error
}

type file struct {
	name string
	// info is nil for the source itself.
	info fs.FileInfo
	// place is the index, in the order of search, of the directory that had the file.
	place int
}

func (f *file) is(other *file) bool {
	return path.Clean(f.name) == path.Clean(other.name) || os.SameFile(f.info, other.info)
}

func (in *inliner) write(f *file, text string) {
	text, err := source.Decode(text)
	if err != nil {
		in.err = fmt.Errorf("%s: %w", f.name, err)
	}
	in.active = append(in.active, f)
	next := 1
	mark := func() { fmt.Fprintf(&in.out, "#line %d %s\n", next, strconv.Quote(f.name)) }
	mark()
	once, shifted := false, false
	for text != "" {
		code, size := logicalLine(text)
		line := text[:size]
		text, next = text[size:], next+strings.Count(line, "\n")
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(code), "#")
		switch {
		case isDirective && !once && slices.Equal(strings.Fields(directive), []string{"pragma", "once"}):
			fmt.Fprintf(&in.out, "#ifndef %[1]s\n#define %[1]s\n", in.onceGuard(f))
			once = true
			mark()
		case isDirective && in.include(f, directive):
			shifted = true
			mark()
		default:
			in.out.WriteString(line)
			if isDirective && shifted && endsGroup(directive) && text != "" {
				mark() // those within a group that is skipped do not count
			}
		}
	}
	in.active = in.active[:len(in.active)-1]
	if len(in.active) > 0 || once {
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
func (in *inliner) include(from *file, directive string) bool {
	start := strings.IndexAny(directive, `"<`)
	if start < 0 || in.fsys == nil {
		return false
	}
	keyword, angled := strings.TrimSpace(directive[:start]), directive[start] == '<'
	end := `"`
	if angled {
		end = ">"
	}
	wanted, _, closed := strings.Cut(directive[start+1:], end)
	next := keyword == "include_next"
	if !closed || keyword != "include" && !next {
		return false
	}
	dirs := slices.Concat([]string{source.Directory(from.name)}, in.dirs, []string{""})
	for place, dir := range dirs {
		if place == 0 && (angled || next) || next && place <= from.place || path.IsAbs(wanted) && dir != "" {
			continue
		}
		name, info, err := source.Locate(in.fsys, dir, wanted)
		header := &file{name, info, place}
		if err != nil || next && header.is(from) {
			continue
		}
		text, err := fs.ReadFile(in.fsys, name)
		// A header within itself is either empty, thanks to its guard, or endless.
		if err == nil && !slices.ContainsFunc(in.active, header.is) && in.out.Len() <= maxSize {
			in.write(header, string(text))
		}
		return err == nil
	}
	return false
}

// onceGuard returns the macro that stands in for a file's #pragma once. It is the same under any of its names.
func (in *inliner) onceGuard(f *file) string {
	if !slices.ContainsFunc(in.once, f.is) {
		in.once = append(in.once, f)
	}
	first := in.once[slices.IndexFunc(in.once, f.is)]
	return fmt.Sprintf("TREFOIL_ONCE_%x", sha256.Sum256([]byte(path.Clean(first.name))))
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
			out = append(out, c)
			if c == quote {
				quote = 0
			} else if quote == 0 && (c == '"' || c == '\'') {
				quote = c
			}
		}
	}
	return string(out), len(text)
}
