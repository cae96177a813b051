// Package native puts Trefoil's own devices, which package core manages,
// behind the driver interface. It adds no rules of its own.
package native

import (
	"io"
	"slices"

	_ "github.com/trefoil/trefoil/internal/device/cpu" // registers the CPU device
	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/info"
)

// Platform is the platform "Trefoil".
type Platform struct{}

// Text returns a property of the platform.
func (Platform) Text(query uint32) string {
	text, _ := info.Front{}.Platform(query).(string)
	return text
}

// Devices returns the devices of some types.
func (Platform) Devices(types core.DeviceType) ([]driver.Device, error) {
	return wrapDevices(core.Devices(types))
}

// NewContext returns a context for devices of the platform.
func (Platform) NewContext(devices []driver.Device, printf io.Writer) (driver.Context, error) {
	var own []*core.Device
	for _, d := range devices {
		own = append(own, d.(device).core)
	}
	c, err := core.NewContext(own, core.ContextOptions{Output: printf})
	return deviceContext{c}, err
}

type device struct{ core *core.Device }

func wrapDevices(own []*core.Device, err error) ([]driver.Device, error) {
	var devices []driver.Device
	for _, d := range own {
		devices = append(devices, device{d})
	}
	return devices, err
}

func (d device) MaxItemSizes() [3]uint64 { return d.core.MaxItemSizes }

func (d device) InHostMemory() bool { return d.core.Type == core.DeviceCPU }

func (d device) Partition(counts []int) ([]driver.Device, error) {
	return wrapDevices(d.core.Partition(counts))
}

func (d device) FloatLanes() int { return d.core.VectorBytes / 4 }

func (d device) Features() []string { return slices.Clone(d.core.Features) }

func (d device) Text(query uint32) string {
	text, _ := info.Front{}.Device(d.core, query).(string)
	return text
}

func (d device) Number(query uint32) uint64 {
	switch answer := (info.Front{}).Device(d.core, query).(type) {
	case uint32:
		return uint64(answer)
	case uint64:
		return answer
	case bool:
		if answer {
			return 1
		}
	}
	return 0
}
