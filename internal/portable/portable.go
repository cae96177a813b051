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

type inliner struct {
	fsys   fs.FS
	dirs   []string
	active []string // the files being included
	out    strings.Builder
}

func (in *inliner) file(name, text string) {
	in.active = append(in.active, path.Clean(name))
	mark := func(line int) { fmt.Fprintf(&in.out, "#line %d %s\n", line, strconv.Quote(name)) }
	mark(1)
	number, inComment, once, marked := 0, false, false, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		var code string
		wasInComment := inComment
		code, inComment = withoutComments(line, inComment)
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(code), "#")
		switch {
		case !isDirective || wasInComment || inComment:
		case slices.Equal(strings.Fields(directive), []string{"pragma", "once"}) && !once:
			once = true
			fmt.Fprintf(&in.out, "#ifndef TREFOIL_ONCE_%[1]x\n#define TREFOIL_ONCE_%[1]x\n", sha256.Sum256([]byte(path.Clean(name))))
			mark(number + 1)
			continue
		case in.include(name, directive):
			marked = true
			mark(number + 1)
			continue
		case marked && endsGroup(directive): // the #line directives of a skipped group do not count
			in.out.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			if !strings.HasSuffix(strings.TrimSpace(line), `\`) {
				mark(number + 1)
			}
			continue
		}
		in.out.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	if once {
		in.out.WriteString("#endif\n")
	}
	in.active = in.active[:len(in.active)-1]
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

// withoutComments returns a line's code, and whether it ends within a comment.
func withoutComments(line string, inComment bool) (string, bool) {
	var code []byte
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c, rest := line[i], line[i:]; {
		case inComment:
			if strings.HasPrefix(rest, "*/") {
				inComment, i, code = false, i+1, append(code, ' ')
			}
		case quote == 0 && strings.HasPrefix(rest, "//"):
			return string(code), false
		case quote == 0 && strings.HasPrefix(rest, "/*"):
			inComment, i = true, i+1
		case quote != 0 && c == '\\' && len(rest) > 1:
			i, code = i+1, append(code, rest[:2]...)
		default:
			if code = append(code, c); c == quote {
				quote = 0
			} else if quote == 0 && (c == '"' || c == '\'') {
				quote = c
			}
		}
	}
	return string(code), inComment
}
