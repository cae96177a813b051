package cl

import (
	"errors"
	"strings"
	"sync"

	"github.com/trefoil/trefoil/internal/runtime/core"
	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/driver/native"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

// Platform is an implementation of OpenCL. Its fields must not be changed.
type Platform struct {
	Name, Vendor, Version, Profile string
	Extensions                     []string

	driver driver.Platform
}

// known gives each platform and root device one pointer, so that they can be compared.
var known struct{ platforms, devices sync.Map }

func canonical[T any](all *sync.Map, key any, describe func() *T) *T {
	value, ok := all.Load(key)
	if !ok {
		value, _ = all.LoadOrStore(key, describe())
	}
	return value.(*T)
}

func platformOf(p driver.Platform) *Platform {
	return canonical(&known.platforms, p, func() *Platform {
		return &Platform{
			Name: p.Text(opencl.PlatformName), Vendor: p.Text(opencl.PlatformVendor),
			Version: p.Text(opencl.PlatformVersion), Profile: p.Text(opencl.PlatformProfile),
			Extensions: strings.Fields(p.Text(opencl.PlatformExtensions)), driver: p,
		}
	})
}

// Platforms returns Trefoil's platform, then those that cl/system has added.
// The error says why a driver could not be loaded, and comes with the rest.
func Platforms() ([]*Platform, error) {
	platforms := []*Platform{platformOf(native.Platform{})}
	var problems []error
	for _, find := range driver.Finders() {
		found, err := find()
		for _, p := range found {
			platforms = append(platforms, platformOf(p))
		}
		problems = append(problems, err)
	}
	return platforms, errors.Join(problems...)
}

func (p *Platform) String() string { return p.Name }

// Devices returns the platform's devices. The error says why some could not be
// used, and comes with the rest.
func (p *Platform) Devices() ([]*Device, error) { return p.devices(core.DeviceAll) }

func (p *Platform) devices(types core.DeviceType) ([]*Device, error) {
	found, err := p.driver.Devices(types)
	var devices []*Device
	for _, d := range found {
		devices = append(devices, canonical(&known.devices, d, func() *Device { return describeDevice(p, d) }))
	}
	return devices, fromDriver(err)
}
