// Package atomicfile writes a file whole or not at all: after a failure, the
// old file is untouched and no new one is left.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a file's content. It follows symbolic links, keeps the old
// permissions, and writes straight to a device or a pipe.
func Write(path string, data []byte) error {
	err := replace(path, data)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // its path may be the temporary one
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, data []byte) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, err := os.Readlink(path); err == nil { // a link to a file that is yet to be made
			if !filepath.IsAbs(target) {
				dir, _ := filepath.Split(path)
				target = dir + target // not Join, which would resolve ".." before the links in dir
			}
			return replace(target, data)
		}
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return os.WriteFile(path, data, 0o666)
	case old.Mode().Perm()&0o222 == 0:
		return fs.ErrPermission
	default:
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	return writeRegular(path, data)
}
