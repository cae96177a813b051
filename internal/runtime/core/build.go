package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trefoil/trefoil/internal/front"
	"github.com/trefoil/trefoil/internal/front/clc/options"
	"github.com/trefoil/trefoil/internal/front/link"
	"github.com/trefoil/trefoil/internal/ir"
)

// Build compiles and links the program for some of its devices; with none
// given, for all. Whatever happens, their records say so.
func (p *Program) Build(devices []*Device, optionText string) error {
	if p.Source == nil && p.binaries == nil {
		return Errorf(InvalidOperation, "a program made by linking cannot be built again")
	}
	opts, optionErr := options.Parse(optionText)
	return p.rebuild(devices, optionText, func(i int, r *BuildRecord) (err error) {
		if p.binaries != nil {
			r.unit = p.binaries[i]
		}
		if optionErr != nil {
			return r.fail(InvalidBuildOptions, optionErr)
		}
		u := r.unit
		if p.Source != nil {
			u, err = r.compile(p.Devices[i], p.Source, front.Request{Options: opts}, BuildProgramFailure)
			if err != nil {
				return err
			}
		}
		load := u.load
		load.Check, load.Races, load.Unchecked = opts.Check, opts.Races, opts.Unchecked
		return r.load(p.Devices[i], &unit{BinaryExecutable, load, u.module}, BuildProgramFailure)
	})
}

// Compile compiles the source to an object for Link. Headers are embedded
// headers, by the names that include them.
func (p *Program) Compile(devices []*Device, optionText string, headers map[string]string) error {
	if p.Source == nil {
		return Errorf(InvalidOperation, "the program has no source to compile")
	}
	opts, optionErr := options.Parse(optionText)
	return p.rebuild(devices, optionText, func(i int, r *BuildRecord) (err error) {
		if optionErr != nil {
			return r.fail(InvalidCompilerOptions, optionErr)
		}
		request := front.Request{Options: opts, Separate: true, Headers: headers}
		r.unit, err = r.compile(p.Devices[i], p.Source, request, CompileProgramFailure)
		return err
	})
}

// Link joins objects and libraries into a new program. If the link itself
// fails, the program comes with the error, for the sake of its log.
func (c *Context) Link(devices []*Device, optionText string, inputs []*Program) (*Program, error) {
	indices, err := indexDevices(c.Devices, devices)
	if err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, Errorf(InvalidValue, "there is nothing to link")
	}
	opts, err := options.ParseLink(optionText)
	if err != nil {
		return nil, &Error{InvalidLinkerOptions, err}
	}
	var all, ready []*Device
	units := make([][]*unit, len(indices))
	for i, index := range indices {
		d := c.Devices[index]
		units[i], err = linkInputs(d, inputs)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
		if len(units[i]) > 0 {
			ready = append(ready, d)
		}
	}
	if len(ready) == 0 {
		return nil, Errorf(InvalidOperation, "the programs to link are not compiled objects or libraries")
	}
	p, err := c.newProgram(all)
	if err != nil {
		return nil, err
	}
	return p, p.rebuild(ready, optionText, func(i int, r *BuildRecord) error { return r.link(all[i], units[i], opts) })
}

// linkInputs returns the code of all the programs for a device, or of none.
func linkInputs(d *Device, inputs []*Program) ([]*unit, error) {
	var units []*unit
	for _, p := range inputs {
		if r, err := p.Record(d); err == nil && (r.BinaryType() == BinaryObject || r.BinaryType() == BinaryLibrary) {
			units = append(units, r.unit)
		}
	}
	if len(units) != 0 && len(units) != len(inputs) {
		return nil, Errorf(InvalidOperation, "only some of the programs to link are compiled for %s", d.Name)
	}
	return units, nil
}

// rebuild replaces the records of some devices with those that build fills in.
func (p *Program) rebuild(devices []*Device, optionText string, build func(device int, r *BuildRecord) error) error {
	indices, err := indexDevices(p.Devices, devices)
	if err != nil {
		return err
	}
	// What is built for a device serves its parts too.
	for i, d := range p.Devices {
		if !slices.Contains(indices, i) && indexOfDevice(devices, d) >= 0 {
			indices = append(indices, i)
		}
	}
	p.mu.Lock()
	if p.building || p.kernels > 0 {
		p.mu.Unlock()
		return Errorf(InvalidOperation, "a program cannot be built while it has kernels or is being built")
	}
	p.building = true
	for _, i := range indices {
		p.records[i].close()
		p.records[i] = &BuildRecord{Status: BuildInProgress, Options: optionText}
	}
	p.mu.Unlock()

	records := make([]*BuildRecord, len(indices))
	for n, i := range indices {
		records[n] = &BuildRecord{Options: optionText}
		if failure := records[n].attempt(func() error { return build(i, records[n]) }); err == nil {
			err = failure
		}
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for n, i := range indices {
		p.records[i] = records[n]
	}
	p.building = false
	return err
}

func (r *BuildRecord) attempt(build func() error) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = r.fail(BuildProgramFailure, fmt.Errorf("internal compiler error: %v", problem))
		}
		if err != nil {
			r.Status = BuildError
		}
	}()
	return build()
}

// fail logs an error that has no place in the source.
func (r *BuildRecord) fail(code Code, err error) error {
	for line := range strings.Lines(err.Error()) {
		r.Log += "error: " + strings.TrimSuffix(line, "\n") + "\n"
	}
	return &Error{code, err}
}

// compile runs the front end for a device, and keeps its log.
func (r *BuildRecord) compile(d *Device, src front.Source, request front.Request, failure Code) (*unit, error) {
	opts := request.Options
	if opts.ExactDivideSqrt && !d.ExactDivideSqrt {
		return nil, r.fail(failure, fmt.Errorf("%s cannot honour -cl-fp32-correctly-rounded-divide-sqrt", d.Name))
	}
	request.Target = d.Target()
	m, log, err := src.Compile(request)
	r.Log, r.Diagnostics = log.Text, log.Diagnostics
	switch {
	case err != nil && r.Log == "":
		return nil, r.fail(failure, err)
	case err != nil:
		return nil, &Error{failure, err}
	}
	load := LoadOptions{Unoptimised: opts.OptDisable, FlushDenormals: opts.DenormsAreZero, Check: opts.Check, Races: opts.Races, Unchecked: opts.Unchecked}
	return &unit{BinaryObject, load, m}, nil
}

// Target describes the device to the compiler.
func (info *DeviceInfo) Target() options.Target {
	return options.Target{Extensions: info.Extensions, Features: info.Features, AddressBits: 64, Images: info.Images}
}

func (r *BuildRecord) link(d *Device, units []*unit, opts *options.Options) error {
	load := LoadOptions{Unoptimised: true, FlushDenormals: true, Unchecked: true}
	var modules []*ir.Module
	for _, u := range units {
		modules = append(modules, u.module)
		load.Check, load.Races = load.Check || u.load.Check, load.Races || u.load.Races
		load.Unoptimised, load.Unchecked = load.Unoptimised && u.load.Unoptimised, load.Unchecked && u.load.Unchecked
		load.FlushDenormals = load.FlushDenormals && (u.load.FlushDenormals || opts.DenormsAreZero)
	}
	load.Unchecked = load.Unchecked || opts.Unchecked
	m, err := ir.Link(modules...)
	if err != nil {
		return r.fail(LinkProgramFailure, err)
	}
	if opts.CreateLibrary {
		r.unit = &unit{BinaryLibrary, load, m}
		return nil
	}
	return r.load(d, &unit{BinaryExecutable, load, m}, LinkProgramFailure)
}

// load links the built-ins into a copy of the unit and hands it to the device.
func (r *BuildRecord) load(d *Device, u *unit, failure Code) error {
	if u.load.Check && d.Type&DeviceCPU == 0 {
		return r.fail(failure, fmt.Errorf("checked mode needs the CPU device, not %s", d.Name))
	}
	m, err := ir.Link(u.module)
	if err == nil {
		err = link.Complete(m, d.backend.Implements)
	}
	if err != nil {
		return r.fail(failure, err)
	}
	executable, err := d.backend.Load(m, u.load)
	if err != nil {
		return r.fail(failure, err)
	}
	r.unit, r.linked, r.executable = u, m, executable
	return nil
}
