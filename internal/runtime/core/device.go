package core

import "slices"

// Version is Trefoil's version.
const Version = "0.1.0"

// Device is a compute device, or a part of one.
type Device struct {
	Object
	*DeviceInfo
	Parent *Device // nil unless it is a sub-device

	backend Backend
}

// NewDevice returns a root device. Most callers want Devices.
func NewDevice(b Backend) *Device {
	d := &Device{DeviceInfo: b.Info(), backend: b}
	d.init(d, InvalidDevice)
	return d
}

func (d *Device) destroy() {
	if d.Parent != nil {
		d.Parent.drop()
	}
}

// Retain counts references to sub-devices only.
func (d *Device) Retain() error {
	if d.Parent == nil {
		return nil
	}
	return d.Object.Retain()
}

// Release counts references to sub-devices only.
func (d *Device) Release() error {
	if d.Parent == nil {
		return nil
	}
	return d.Object.Release()
}

// HasExtension reports whether the device has the named extension.
func (d *Device) HasExtension(name string) bool { return slices.Contains(d.Extensions, name) }

// MaxSubDevices returns how many parts Partition can make.
func (d *Device) MaxSubDevices() int {
	if d.Type != DeviceCPU || d.ComputeUnits < 2 {
		return 0
	}
	return d.ComputeUnits
}

// PartitionCounts returns the sizes of as many equal parts as fit, for Partition.
func (d *Device) PartitionCounts(unitsEach int) ([]int, error) {
	switch {
	case unitsEach < 1 || d.MaxSubDevices() == 0:
		return nil, Errorf(InvalidValue, "%s has no parts of %d compute units", d.Name, unitsEach)
	case unitsEach > d.ComputeUnits:
		return nil, Errorf(InvalidDevicePartitionCount, "%s has fewer than %d compute units", d.Name, unitsEach)
	case unitsEach == d.ComputeUnits:
		return nil, Errorf(DevicePartitionFailed, "a part of %d compute units would be all of %s", unitsEach, d.Name)
	}
	return slices.Repeat([]int{unitsEach}, d.ComputeUnits/unitsEach), nil
}

// CheckPartition reports what Partition would refuse.
func (d *Device) CheckPartition(counts []int) error {
	if d.MaxSubDevices() == 0 {
		return Errorf(InvalidValue, "%s cannot be partitioned", d.Name)
	}
	left := d.ComputeUnits
	for _, n := range counts {
		if n < 1 || n > left {
			return Errorf(InvalidDevicePartitionCount, "parts of %v do not fit in %d compute units", counts, d.ComputeUnits)
		}
		left -= n
	}
	if len(counts) == 0 {
		return Errorf(InvalidDevicePartitionCount, "no parts were asked for")
	}
	return nil
}

// Partition makes sub-devices with the given numbers of compute units.
func (d *Device) Partition(counts []int) ([]*Device, error) {
	if err := d.CheckPartition(counts); err != nil {
		return nil, err
	}
	var parts []*Device
	for _, n := range counts {
		if err := d.hold(); err != nil {
			return nil, err
		}
		info := *d.DeviceInfo
		info.ComputeUnits = n
		part := &Device{DeviceInfo: &info, Parent: d, backend: d.backend}
		part.init(part, InvalidDevice)
		parts = append(parts, part)
	}
	return parts, nil
}
