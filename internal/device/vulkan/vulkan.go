// Package vulkan is the GPU device, on the system's Vulkan 1.2 drivers.
//
// Buffers and images lie in device memory, and kernels reach them by device
// address. A kernel is compiled when it is first launched, for the sizes and
// arguments of that launch. Launches go to the GPU in batches; every other method returns
// when the GPU has finished its work. Running out of memory and losing the
// device are errors. Unless a program is unchecked, each access of its kernels stays inside its object.
//
// Importing the package registers the device with core. Vulkan is loaded only
// when a GPU is asked for.
package vulkan

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/trefoil/trefoil/internal/back/spirv"
	"github.com/trefoil/trefoil/internal/device/vulkan/vk"
	"github.com/trefoil/trefoil/internal/runtime/core"
)

func init() {
	core.Register(core.Provider{Name: "vulkan", Types: core.DeviceGPU, Find: func() ([]core.Backend, error) {
		setting := os.Getenv("TREFOIL_VULKAN")
		if setting != "" && setting != "all" {
			return nil, fmt.Errorf("TREFOIL_VULKAN is %q, and must be all or empty", setting)
		}
		checks, err := core.ChecksFromEnvironment()
		if err != nil {
			return nil, err
		}
		return Find(Config{Software: setting == "all", Unchecked: checks.Unchecked})
	}})
}

// Config says which devices to open, and how.
type Config struct {
	// Software includes drivers that run on the CPU.
	Software bool
	// Unchecked builds every program without confinement.
	Unchecked bool

	// The rest lets tests force rare paths.

	// Cramped takes the least that Vulkan allows, or less, for what limits a launch.
	Cramped bool
	// Crowded treats every launch as large enough to fill the device.
	Crowded bool
}

// instance lasts as long as the process, as its devices do. It is zero if there is no driver.
var instance = sync.OnceValues(func() (handle vk.Instance, err error) {
	if err := vk.Load(); errors.Is(err, vk.ErrNoLoader) {
		return 0, nil
	}
	result := vk.CreateInstance(&vk.InstanceCreateInfo{
		SType: vk.StructureTypeInstanceCreateInfo,
		PApplicationInfo: &vk.ApplicationInfo{
			SType: vk.StructureTypeApplicationInfo, PEngineName: vk.CString("Trefoil"), ApiVersion: vk.Version(1, 3),
		},
	}, &handle)
	if result == vk.ErrorIncompatibleDriver {
		return 0, nil
	}
	return handle, result.Err()
})

// Find opens the devices that can run OpenCL. The error says why others could not be opened.
func Find(config Config) ([]core.Backend, error) {
	handle, err := instance()
	if handle == 0 || err != nil {
		return nil, err
	}
	all, err := vk.List(func(count *uint32, items *vk.PhysicalDevice) vk.Result {
		return vk.EnumeratePhysicalDevices(handle, count, items)
	})
	if errors.Is(err, vk.Result(vk.ErrorInitializationFailed)) {
		return nil, nil // the loader's way to say that no driver has a device
	}
	var found []core.Backend
	for _, physical := range all {
		h := inspect(physical)
		if h.isSoftware() && !config.Software || !h.suffices() {
			continue
		}
		if d, problem := open(h, config); problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", h.name(), problem))
		} else {
			found = append(found, d)
		}
	}
	return found, err
}

type device struct {
	*hardware
	config Config
	info   *core.DeviceInfo
	target spirv.Device

	handle vk.Device
	layout vk.PipelineLayout
	heap   heap

	printfBuffers printfBuffers

	queue   queue
	clock   clock
	tenancy tenancy
	batches atomic.Int32 // that have not been waited for

	idleMutex sync.Mutex
	idle      []*stream
}

func open(h *hardware, config Config) (*device, error) {
	d := &device{hardware: h, config: config, target: h.target()}
	d.clock.period, d.clock.mask = float64(h.limits().TimestampPeriod), 1<<h.tickBits-1
	if config.Cramped {
		d.target.PushConstants, d.target.Int8, d.target.Int16, d.target.Storage8, d.target.Storage16 = 8, false, false, false, false
		d.limits().MaxComputeWorkGroupCount = [3]uint32{3, 2, 1}
	}
	priority := float32(1)
	err := vk.CreateDevice(h.physical, &vk.DeviceCreateInfo{
		SType: vk.StructureTypeDeviceCreateInfo, PNext: unsafe.Pointer(h.wantedFeatures()), QueueCreateInfoCount: 1,
		PQueueCreateInfos: &vk.DeviceQueueCreateInfo{
			SType: vk.StructureTypeDeviceQueueCreateInfo, QueueFamilyIndex: uint32(h.family), QueueCount: 1, PQueuePriorities: &priority,
		},
	}, &d.handle).Err()
	if err != nil {
		return nil, err
	}
	if err := d.queue.open(d.handle, h); err != nil {
		return nil, err
	}
	err = vk.CreatePipelineLayout(d.handle, &vk.PipelineLayoutCreateInfo{
		SType: vk.StructureTypePipelineLayoutCreateInfo, PushConstantRangeCount: 1,
		PPushConstantRanges: &vk.PushConstantRange{StageFlags: vk.ShaderStageComputeBit, Size: uint32(d.target.PushConstants)},
	}, &d.layout).Err()
	if err != nil {
		return nil, err
	}
	d.info = h.describe(false)
	doubles, err := d.probeArithmetic()
	d.info = h.describe(doubles)
	return d, err
}

func (d *device) Info() *core.DeviceInfo { return d.info }

func (*device) Implements(symbol string) bool { return spirv.IsNative(symbol) }

// failure gives a Vulkan error its OpenCL code.
func failure(doing string, result vk.Result) error {
	switch {
	case result >= 0:
		return nil
	case result == vk.ErrorOutOfHostMemory:
		return core.Errorf(core.OutOfHostMemory, "%s: %w", doing, result)
	}
	return core.Errorf(core.OutOfResources, "%s: %w", doing, result)
}
