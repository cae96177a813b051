package atomicfile

import (
	"bytes"

	"github.com/natefinch/atomic"
)

// writeRegular has a library of its own, since renameio does not build for Windows.
func writeRegular(path string, data []byte) error {
	return atomic.WriteFile(path, bytes.NewReader(data))
}
