package cl

import (
	"cmp"
	"errors"
	"slices"
)

// Filter says whether a device is wanted.
type Filter func(*Device) bool

// OfType accepts devices of one type.
func OfType(t DeviceType) Filter { return func(d *Device) bool { return d.Type == t } }

// WithExtension accepts devices that have an extension, such as "cl_khr_fp64".
func WithExtension(name string) Filter {
	return func(d *Device) bool { return slices.Contains(d.Extensions, name) }
}

// Devices returns the devices of all platforms that pass all the filters. If
// there is none, the error is [ErrDeviceNotFound], and says which drivers failed.
func Devices(filters ...Filter) ([]*Device, error) {
	platforms, problems := Platforms()
	var devices []*Device
	for _, p := range platforms {
		found, err := p.Devices()
		devices, problems = append(devices, found...), errors.Join(problems, err)
	}
	for _, wanted := range filters {
		devices = slices.DeleteFunc(devices, func(d *Device) bool { return !wanted(d) })
	}
	if len(devices) == 0 {
		return nil, errors.Join(errorf(ErrDeviceNotFound, "no device is suitable"), problems)
	}
	return devices, nil
}

// Fastest returns the first of [Devices] with the most [Device.FLOPS].
func Fastest(filters ...Filter) (*Device, error) {
	devices, err := Devices(filters...)
	if err != nil {
		return nil, err
	}
	return slices.MaxFunc(devices, func(a, b *Device) int { return cmp.Compare(a.FLOPS(), b.FLOPS()) }), nil
}

// The PCI vendor IDs of GPUs.
const (
	vendorAMD    = 0x1002
	vendorNVIDIA = 0x10de
)

// FLOPS estimates the peak single-precision operations a second. OpenCL does
// not say how wide a compute unit is, so the figure serves only to rank devices.
func (d *Device) FLOPS() float64 {
	lanes := 8 // Intel's execution units, and the least of the others
	switch {
	case d.Type != GPU || d.driver.InHostMemory(): // the CPU device is no faster for being presented as a GPU
		lanes = 2 * max(1, d.driver.FloatLanes()) // two FMA units a core
	case d.VendorID == vendorNVIDIA:
		lanes = 128
	case d.VendorID == vendorAMD:
		lanes = 64
	}
	clock := d.ClockMHz
	if clock == 0 {
		clock = 1000
	}
	return 2e6 * float64(clock) * float64(lanes*d.ComputeUnits)
}
