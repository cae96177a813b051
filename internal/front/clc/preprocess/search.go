package preprocess

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/trefoil/trefoil/internal/front/clc/source"
)

// lookup is one try at a header: a name in a directory, of the embedded headers or of the files.
type lookup struct {
	directory, name string
	embedded        bool
}

// find returns the named header, or nil, and the number of the place after the one that has it.
// The places are the including file's directory (unless angled), the -I directories and the current
// directory: first among the embedded headers, then among the files. For #include_next, set next.
func (p *preprocessor) find(name string, angled, next bool, pos source.Pos) (h *header, nextPlace int) {
	p.includes++
	if p.includes > maxIncludes {
		p.fatalf(pos, "the program exceeds the limit of %d #include directives", maxIncludes)
	}
	p.spend(pos, len(name))
	includer := p.input.header
	directories := slices.Concat([]string{source.Directory(includer.path)}, p.Options.IncludeDirs, []string{""})
	first := 0
	if next {
		first = p.input.nextPlace
	}
	for place := first; place < 2*len(directories); place++ {
		index := place % len(directories)
		if index == 0 && (angled || next) || filepath.IsAbs(name) && directories[index] != "" {
			continue
		}
		h := p.try(lookup{directories[index], name, place < len(directories)}, pos)
		// A directory may be listed twice, or be the current one too.
		if h != nil && (!next || !h.isSameFile(includer)) {
			return h, place + 1
		}
	}
	return nil, 0
}

// try returns the header that a lookup finds, or nil.
func (p *preprocessor) try(l lookup, pos source.Pos) *header {
	if l.embedded && len(p.Headers) == 0 {
		return nil
	}
	if p.lookups == nil {
		p.lookups, p.headers = map[lookup]*header{}, map[headerKey]*header{}
		p.Headers = withCleanNames(p.Headers)
	}
	h, seen := p.lookups[l]
	if !seen {
		if l.embedded {
			h = p.loadEmbedded(path.Join(filepath.ToSlash(l.directory), filepath.ToSlash(l.name)), pos)
		} else {
			h = p.loadFile(l, pos)
		}
		p.lookups[l] = h
	}
	return h
}

func (p *preprocessor) loadEmbedded(cleanPath string, pos source.Pos) *header {
	key := headerKey{cleanPath, true}
	if text, found := p.Headers[cleanPath]; found && p.headers[key] == nil {
		p.headers[key] = p.newHeader(key, text, pos)
	}
	return p.headers[key]
}

// withCleanNames returns the headers under their clean paths, as they are looked up.
func withCleanNames(headers map[string]string) map[string]string {
	clean := make(map[string]string, len(headers))
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		clean[path.Clean(filepath.ToSlash(name))] = headers[name]
	}
	return clean
}

func (p *preprocessor) loadFile(l lookup, pos source.Pos) *header {
	files := p.FS
	if files == nil {
		files = source.Disk{}
	}
	name, info, err := source.Locate(files, l.directory, l.name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	key := headerKey{path: name}
	if h := p.headers[key]; h != nil {
		return h
	}
	var text string
	if err == nil {
		text, err = readFile(files, name)
	}
	if err != nil {
		p.fatalf(pos, "cannot read the header: %v", err)
	}
	h := p.newHeader(key, text, pos)
	h.info = info
	p.headers[key] = h
	return h
}

// readFile returns a file's text, or more than maxSourceBytes of it.
func readFile(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxSourceBytes+1))
	return string(text), errors.Join(err, file.Close())
}
