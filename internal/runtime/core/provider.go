package core

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Provider finds the devices of one family.
type Provider struct {
	Name  string     // as TREFOIL_DEVICES spells it
	Types DeviceType // that its devices may be presented as; it is not started for others
	Find  func() ([]Backend, error)
}

type family struct {
	Provider
	devices func() ([]*Device, error)
}

var families struct {
	sync.Mutex
	byName map[string]*family
}

// defaultFamilies is the order of devices when TREFOIL_DEVICES is not set.
var defaultFamilies = []string{"cpu", "vulkan"}

// Register adds a family of devices. Find is called once, when they are first wanted.
func Register(p Provider) {
	families.Lock()
	defer families.Unlock()
	if families.byName == nil {
		families.byName = map[string]*family{}
	}
	families.byName[p.Name] = &family{p, sync.OnceValues(func() (devices []*Device, err error) {
		defer contain(&err, DeviceNotAvailable, "looking for devices")
		backends, err := p.Find()
		for _, b := range backends {
			devices = append(devices, NewDevice(b))
		}
		return devices, err
	})}
}

func familyNamed(name string) *family {
	families.Lock()
	defer families.Unlock()
	return families.byName[name]
}

// FamilyDevices returns the root devices of one family, and starts no other. [Devices] says why there are none.
func FamilyDevices(name string) (devices []*Device) {
	if f := familyNamed(name); f != nil {
		devices, _ = f.devices()
	}
	return devices
}

// Devices returns the root devices presented as the given types. The error says why a
// family found none, and may come with the devices of the others.
func Devices(types DeviceType) ([]*Device, error) {
	names := defaultFamilies
	if setting := os.Getenv("TREFOIL_DEVICES"); setting != "" {
		names = strings.Split(strings.ReplaceAll(setting, " ", ""), ",")
	}
	var found []*Device
	var problem error
	for i, name := range names {
		if !slices.Contains(defaultFamilies, name) {
			return nil, Errorf(DeviceNotFound, "TREFOIL_DEVICES: %q is none of %s", name, strings.Join(defaultFamilies, ", "))
		}
		f := familyNamed(name)
		wantDefault := types&DeviceDefault != 0 && len(found) == 0
		if f == nil || slices.Index(names, name) != i || f.Types&types == 0 && !wantDefault {
			continue
		}
		devices, err := f.devices()
		if err != nil && problem == nil {
			problem = &Error{DeviceNotFound, fmt.Errorf("%s: %w", name, err)}
		}
		for j, d := range devices {
			if d.PresentedType()&types != 0 || wantDefault && j == 0 {
				found = append(found, d)
			}
		}
	}
	return found, problem
}
