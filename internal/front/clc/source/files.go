package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text without its byte order mark, and with a line feed in every line end.
// UTF-16 becomes UTF-8. Other bytes stay as they are, since comments and strings may hold any.
func Decode(text string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text, err
}

// Disk is the host's file system; unlike os.DirFS it takes any path.
type Disk struct{}

// Open opens a file for reading.
func (Disk) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat describes a file without opening it.
func (Disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// Directory returns the directory of a file. Unlike path.Dir it keeps "..": see Locate.
func Directory(file string) string {
	directory, _ := path.Split(filepath.ToSlash(file))
	return directory
}

// Locate returns the path and description of the regular file that an #include names in a directory.
// It opens nothing, since a pipe could wait for ever.
func Locate(files fs.FS, directory, name string) (string, fs.FileInfo, error) {
	written := filepath.ToSlash(name)
	if directory != "" {
		written = strings.TrimSuffix(filepath.ToSlash(directory), "/") + "/" + written
	}
	found := path.Clean(written)
	info, err := fs.Stat(files, found)
	if strings.Contains(written, "/../") {
		// After a symbolic link, ".." is the parent of the link's target, which cleaning cannot know.
		if actual, problem := fs.Stat(files, written); problem == nil && (err != nil || !os.SameFile(info, actual)) {
			found, info, err = written, actual, nil
		}
	}
	if err == nil && !info.Mode().IsRegular() {
		err = fs.ErrNotExist
	}
	return found, info, err
}
