package icdhost

import (
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

type platform struct{ object }

func (p platform) Text(q uint32) string {
	text, _ := p.text(clGetPlatformInfo, uintptr(q))
	return text
}

func (p platform) Devices(types core.DeviceType) ([]driver.Device, error) {
	defer restoreSignals()
	ids, err := enumerate[uintptr](p.library, clGetDeviceIDs, p.id, uintptr(types))
	if err != nil {
		return nil, fmt.Errorf("platform %s: %w", p.Text(opencl.PlatformName), err)
	}
	var devices []driver.Device
	for _, id := range ids {
		devices = append(devices, device{object: object{p.library, id}})
	}
	return devices, nil
}

func (p platform) NewContext(devices []driver.Device, _ io.Writer) (driver.Context, error) {
	defer restoreSignals()
	c := &deviceContext{}
	for _, d := range devices {
		c.devices, c.ids = append(c.devices, d.(device)), append(c.ids, d.(device).id)
	}
	properties := []uintptr{opencl.ContextPlatform, p.id, 0}
	var err error
	c.object, err = p.create(clCreateContext, uintptr(first(properties)), uintptr(len(c.ids)), uintptr(first(c.ids)), 0, 0)
	return c, err
}

type device struct {
	object
	part *object // of a sub-device, which is released when this is collected
}

func (d device) Text(q uint32) string {
	defer runtime.KeepAlive(d.part)
	text, _ := d.text(clGetDeviceInfo, uintptr(q))
	return text
}

func (d device) Number(q uint32) uint64 {
	defer runtime.KeepAlive(d.part)
	n, _ := d.number(clGetDeviceInfo, uintptr(q))
	return n
}

func (d device) MaxItemSizes() (sizes [3]uint64) {
	defer runtime.KeepAlive(d.part)
	all, _ := query[uint64](d.object, clGetDeviceInfo, opencl.DeviceMaxWorkItemSizes)
	copy(sizes[:], all)
	return sizes
}

func (d device) Features() (names []string) {
	defer runtime.KeepAlive(d.part)
	features, _ := query[struct {
		_    uint32
		name [opencl.NameVersionMaxNameSize]byte
	}](d.object, clGetDeviceInfo, opencl.DeviceOpenCLCFeatures)
	for _, f := range features {
		name, _, _ := strings.Cut(string(f.name[:]), "\x00")
		names = append(names, name)
	}
	return names
}

func (d device) FloatLanes() int { return int(d.Number(opencl.DeviceNativeVectorWidthFloat)) }

func (device) InHostMemory() bool { return false }

func (d device) Partition(counts []int) ([]driver.Device, error) {
	properties := heap([]uintptr{opencl.DevicePartitionByCounts})
	for _, n := range counts {
		if n < 1 { // zero would end the list
			return nil, core.Errorf(core.InvalidDevicePartitionCount, "a part cannot have %d compute units", n)
		}
		*properties = append(*properties, uintptr(n))
	}
	*properties = append(*properties, 0, 0)
	ids, err := enumerate[uintptr](d.library, clCreateSubDevices, d.id, address(&(*properties)[0]))
	runtime.KeepAlive(properties)
	runtime.KeepAlive(d.part)
	if err != nil {
		return nil, err
	}
	var parts []driver.Device
	for _, id := range ids {
		part := &object{d.library, id}
		runtime.AddCleanup(part, func(o object) { o.release(clReleaseDevice) }, *part)
		parts = append(parts, device{*part, part})
	}
	return parts, nil
}
