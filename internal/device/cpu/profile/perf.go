package profile

import (
	"fmt"
	"os"
	"sync"
)

// Code is a piece of machine code that has been loaded.
type Code struct {
	Name    string
	Address uintptr
	Text    []byte
	Lines   []Line // in order
}

// Line says that the code from an offset on comes from a source line, or if Number is 0 from none.
type Line struct {
	Offset int
	File   string
	Number int
}

// Perf writes the two files from which Linux's perf learns of generated code: a
// map, which has only names but needs no step of the user's, and a jitdump, which has
// lines too. It makes them when it is first given code. It is safe for concurrent use.
type Perf struct {
	// MapFolder must be /tmp for perf to find the map. The jitdump gets a new folder in DumpFolder.
	MapFolder, DumpFolder string

	mu            sync.Mutex
	symbols, dump output
	count         uint64 // of pieces of code
}

// thePerf is the only one for this process, since the files are named after that.
var thePerf = sync.OnceValue(func() *Perf { return &Perf{MapFolder: "/tmp", DumpFolder: os.TempDir()} })

// PerfFromEnvironment returns the process's Perf if TREFOIL_PROFILE asks for it, and else nil.
func PerfFromEnvironment() (*Perf, error) {
	switch setting := os.Getenv("TREFOIL_PROFILE"); setting {
	case "":
		return nil, nil
	case "perf":
		return thePerf(), nil
	default:
		return nil, fmt.Errorf("TREFOIL_PROFILE is %q, and must be perf", setting)
	}
}

// output is a file that is opened at the first write, and given up at the first error.
type output struct {
	file      *os.File
	hasFailed bool
}

// write adds a record in one call, so the file is whole whenever the process ends.
func (o *output) write(open func() (*os.File, error), record []byte) (err error) {
	if o.hasFailed {
		return nil
	}
	if o.file == nil {
		o.file, err = open()
	}
	if err == nil {
		_, err = o.file.Write(record)
	}
	o.hasFailed = err != nil
	return err
}
