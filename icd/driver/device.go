//go:build icd && linux

package main

// #include "host.h"
import "C"

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/core"
)

// Root devices have the front's handles, in an order that a forked child finds
// again: the CPU first, so that using it never starts a GPU's driver.
var (
	cpuDevices = sync.OnceValue(func() []*core.Device { return bindRoots("cpu", roots.devices[:1]) })
	gpuDevices = sync.OnceValue(func() []*core.Device { return bindRoots("vulkan", roots.devices[1:]) })
)

func bindRoots(family string, to []C.struct_handle) []*core.Device {
	devices := core.FamilyDevices(family) // findDevices reports why there are none
	devices = devices[:min(len(devices), len(to))]
	for i, d := range devices {
		d.Handle = uintptr(unsafe.Pointer(&to[i]))
	}
	return devices
}

func (h handle) device() *core.Device {
	if offset := uintptr(h) - uintptr(unsafe.Pointer(&roots.devices)); offset < unsafe.Sizeof(roots.devices) {
		family := gpuDevices
		if offset == 0 {
			family = cpuDevices
		}
		for _, d := range family() {
			if handleOf(d) == h {
				return d
			}
		}
	}
	return resolve[*core.Device](h, core.InvalidDevice)
}

func (h handle) optionalDevice() *core.Device {
	if h == 0 {
		return nil
	}
	return h.device()
}

func deviceList(n uint32, first *handle) []*core.Device {
	return mapped(list(n, first, core.InvalidValue), handle.device)
}

func deviceHandles(devices []*core.Device) []handle { return mapped(devices, handleOf[*core.Device]) }

// findDevices returns the root devices of some types: at least one.
func findDevices(types uint64) []*core.Device {
	const known = C.CL_DEVICE_TYPE_CUSTOM<<1 - 1
	all := uint32(types) == C.CL_DEVICE_TYPE_ALL // also when sign-extended from -1
	require(all || types != 0 && types&^known == 0, C.CL_INVALID_DEVICE_TYPE, "the device type is unknown")
	devices, err := core.Devices(core.DeviceType(types))
	devices = slices.DeleteFunc(devices, func(d *core.Device) bool {
		if d.Type == core.DeviceCPU {
			return !slices.Contains(cpuDevices(), d)
		}
		return !slices.Contains(gpuDevices(), d)
	})
	if len(devices) == 0 {
		check(err)
		panic(refusal(core.DeviceNotFound, "there is no device of that type"))
	}
	return devices
}

//export icdGetDeviceIDs
func icdGetDeviceIDs(platform handle, types uint64, capacity uint32, devices *handle, count *uint32) (status int32) {
	defer guard(&status)
	platform.checkPlatform()
	checkListQuery(capacity, devices, count)
	store(count, 0)
	storeList(deviceHandles(findDevices(types)), capacity, devices, count)
	return
}

//export icdGetDeviceInfo
func icdGetDeviceInfo(device handle, name uint32, size uint64, value unsafe.Pointer, sizeRet *uint64) (status int32) {
	defer guard(&status)
	answer(deviceInfo(device.device(), name), size, value, sizeRet)
	return
}

func deviceInfo(d *core.Device, name uint32) []byte {
	switch name {
	case C.CL_DEVICE_PLATFORM:
		return encode(platformHandle())
	case C.CL_DEVICE_PARENT_DEVICE:
		return encode(handleOf(d.Parent))
	case C.CL_DEVICE_PARTITION_TYPE:
		if d.Parent == nil {
			return nil
		}
		return encode(handleOf(d).properties()...)
	}
	return encodeAnswer(front.Device(d, name))
}

//export icdCreateSubDevices
func icdCreateSubDevices(device handle, properties *uint64, capacity uint32, parts *handle, count *uint32) (status int32) {
	defer guard(&status)
	d := device.device()
	counts, kept := readPartition(d, properties)
	check(d.CheckPartition(counts))
	requireRoom(len(counts), capacity, parts)
	if parts != nil {
		for i, part := range must(d.Partition(counts)) {
			unsafe.Slice(parts, capacity)[i] = handles.add(part, kept)
		}
	}
	store(count, uint32(len(counts)))
	return
}

// readPartition returns the sizes that a partition's properties ask for, and a copy of them.
func readPartition(d *core.Device, properties *uint64) (counts []int, kept []uint64) {
	scheme, rest := given(properties), (*uint64)(unsafe.Add(unsafe.Pointer(properties), 8))
	switch scheme {
	case C.CL_DEVICE_PARTITION_EQUALLY:
		return must(d.PartitionCounts(int(*rest))), []uint64{scheme, *rest, 0}
	case C.CL_DEVICE_PARTITION_BY_COUNTS:
		sizes := terminated(rest, 1)
		return mapped(sizes, func(n uint64) int { return int(n) }),
			slices.Concat([]uint64{scheme}, sizes, []uint64{C.CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0})
	}
	panic(refusal(core.InvalidValue, "a device is partitioned equally or by counts"))
}

//export icdGetDeviceAndHostTimer
func icdGetDeviceAndHostTimer(device handle, deviceTime, hostTime *uint64) (status int32) {
	defer guard(&status)
	device.device()
	require(deviceTime != nil && hostTime != nil, core.InvalidValue, "there is nowhere to put the time")
	now := core.Now() // core times every device's commands on the host's clock
	store(deviceTime, now)
	store(hostTime, now)
	return
}

//export icdGetHostTimer
func icdGetHostTimer(device handle, hostTime *uint64) int32 {
	return icdGetDeviceAndHostTimer(device, hostTime, hostTime)
}
