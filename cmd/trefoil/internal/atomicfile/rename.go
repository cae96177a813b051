//go:build !windows

package atomicfile

import (
	"path/filepath"

	"github.com/google/renameio/v2"
)

// writeRegular makes the new file in its own directory, whose group and default ACL it should inherit.
func writeRegular(path string, data []byte) error {
	dir, _ := filepath.Split(path)
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(dir+"."))
}
