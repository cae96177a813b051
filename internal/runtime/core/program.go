package core

import (
	"cmp"
	"slices"
	"sync"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc/source"
	"github.com/trefoil/trefoil/internal/ir"
)

// BuildStatus is a cl_build_status.
type BuildStatus int32

// The statuses of a build.
const (
	BuildSuccess    BuildStatus = 0
	BuildNone       BuildStatus = -1
	BuildError      BuildStatus = -2
	BuildInProgress BuildStatus = -3
)

// BuildRecord is all that is known of a program on one device. It never
// changes: a new build replaces it whole.
type BuildRecord struct {
	Status      BuildStatus
	Options     string
	Log         string
	Diagnostics []source.Diagnostic

	unit       *unit
	linked     *ir.Module // with the built-ins
	executable Executable
}

// BinaryType says what Binary holds.
func (r *BuildRecord) BinaryType() BinaryType {
	if r.unit == nil {
		return BinaryNone
	}
	return r.unit.kind
}

// Binary returns the program binary, or nil if there is none.
func (r *BuildRecord) Binary() []byte {
	if r.unit == nil {
		return nil
	}
	return r.unit.encode()
}

// GlobalVariableSize returns the bytes of program-scope variables in the global space.
func (r *BuildRecord) GlobalVariableSize() (size uint64) {
	if r.linked != nil {
		for _, g := range r.linked.Globals {
			if g.Space == ir.GlobalSpace {
				size += uint64(g.Size)
			}
		}
	}
	return size
}

func (r *BuildRecord) close() {
	if r.executable != nil {
		r.executable.Close()
	}
}

// Program is source or binaries, and what has been built from them.
type Program struct {
	Object
	Context *Context
	Devices []*Device
	Source  front.Source // nil unless made from source

	// binaries has a unit for each device, if the program was made from binaries. Those need no
	// front end: they hold what one has already made, with the options that it was made with.
	binaries []*unit

	mu       sync.Mutex
	records  []*BuildRecord // by device
	building bool
	kernels  int // that are alive, and so forbid a new build
}

func (c *Context) newProgram(devices []*Device) (*Program, error) {
	if err := c.hold(); err != nil {
		return nil, err
	}
	p := &Program{Context: c, Devices: slices.Clone(devices)}
	p.records = slices.Repeat([]*BuildRecord{{Status: BuildNone}}, len(devices))
	p.init(p, InvalidProgram)
	return p, nil
}

func (p *Program) destroy() {
	for _, r := range p.records {
		r.close()
	}
	p.Context.drop()
}

// NewProgram makes a program from source in any language.
func (c *Context) NewProgram(src front.Source) (*Program, error) {
	p, err := c.newProgram(c.Devices)
	if err == nil {
		p.Source = src
	}
	return p, err
}

// NewProgramFromBinaries makes a program from a binary for each device. If
// the devices are valid, statuses has the outcome for each binary.
func (c *Context) NewProgramFromBinaries(devices []*Device, binaries [][]byte) (p *Program, statuses []error, err error) {
	if len(devices) == 0 || len(binaries) != len(devices) {
		return nil, nil, Errorf(InvalidValue, "one binary is needed for each device")
	}
	if _, err := indexDevices(c.Devices, devices); err != nil {
		return nil, nil, err
	}
	units, statuses := make([]*unit, len(devices)), make([]error, len(devices))
	for i, data := range binaries {
		if len(data) == 0 {
			statuses[i] = Errorf(InvalidValue, "the binary for %s is empty", devices[i].Name)
		} else {
			units[i], statuses[i] = decodeUnit(data)
		}
	}
	if err := cmp.Or(statuses...); err != nil {
		return nil, statuses, err
	}
	p, err = c.newProgram(devices)
	if err != nil {
		return nil, statuses, err
	}
	p.binaries = units
	for i, u := range units {
		p.records[i] = &BuildRecord{Status: BuildNone, unit: u}
	}
	return p, statuses, nil
}

// indexDevices finds each wanted device in a list; with none wanted, all.
func indexDevices(all, wanted []*Device) ([]int, error) {
	if len(wanted) == 0 {
		wanted = all
	}
	var indices []int
	for _, d := range wanted {
		i := indexOfDevice(all, d)
		if i < 0 {
			return nil, Errorf(InvalidDevice, "%s is not a device of the program or context", d.Name)
		}
		if !slices.Contains(indices, i) {
			indices = append(indices, i)
		}
	}
	return indices, nil
}

// Record returns the build record for a device.
func (p *Program) Record(d *Device) (*BuildRecord, error) {
	indices, err := indexDevices(p.Devices, []*Device{d})
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.records[indices[0]], nil
}

// KernelNames returns the names of the kernels, in the order of the source.
func (p *Program) KernelNames() ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.records {
		if r.executable == nil {
			continue
		}
		var names []string
		for _, f := range r.linked.Funcs {
			if f.IsKernel() {
				names = append(names, f.Name)
			}
		}
		return names, nil
	}
	return nil, errNotBuilt()
}

func errNotBuilt() error { return Errorf(InvalidProgramExecutable, "the program has not been built") }
