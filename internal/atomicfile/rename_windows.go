package atomicfile

import "github.com/google/renameio/v2/maybe"

func writeRegular(path string, data []byte) error { return maybe.WriteFile(path, data, 0o666) }
