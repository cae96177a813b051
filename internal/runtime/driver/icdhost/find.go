package icdhost

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/trefoil/trefoil/internal/runtime/driver"
	"github.com/trefoil/trefoil/internal/runtime/opencl"
)

// Find returns the platforms of the installed drivers, and why any did not load.
//
// On Linux it loads the registered drivers itself. The system's loader hides
// the reason for a failure, and would load Trefoil's own ICD, and with it a
// second Go runtime.
func Find() ([]driver.Platform, error) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		return nil, errors.New("vendors' OpenCL drivers need a 64-bit program")
	}
	saveSignals()
	defer restoreSignals()
	names, problems := registered()
	var found []platform
	if len(names) == 0 && problems == nil {
		found = fromLoader()
	}
	for _, name := range names {
		if strings.HasPrefix(filepath.Base(name), "libtrefoil") {
			continue
		}
		more, err := fromDriver(name)
		found = append(found, more...)
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("driver %s: %w", name, err))
		}
	}
	var platforms []driver.Platform
	for i, p := range found {
		repeated := slices.ContainsFunc(found[:i], func(other platform) bool { return other.id == p.id })
		if !repeated && p.Text(opencl.PlatformName) != "Trefoil" {
			platforms = append(platforms, p)
		}
	}
	return platforms, problems
}

// registered returns the libraries that Khronos's loader or ocl-icd would load.
func registered() (libraries []string, problems error) {
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	libraries = filepath.SplitList(os.Getenv("OCL_ICD_FILENAMES"))
	home := cmp.Or(os.Getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors")
	place := cmp.Or(os.Getenv("OCL_ICD_VENDORS"), home)
	var files []string
	switch entries, err := os.ReadDir(place); {
	case err == nil || place == home:
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".icd") {
				files = append(files, filepath.Join(place, entry.Name()))
			}
		}
	case !strings.HasSuffix(place, ".icd"):
		libraries = append(libraries, place)
	case strings.Contains(place, "/"):
		files = []string{place}
	default:
		files = []string{filepath.Join(home, place)}
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if name, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n"); name != "" {
			libraries = append(libraries, strings.TrimSpace(name))
		} else {
			problems = errors.Join(problems, cmp.Or(err, fmt.Errorf("%s names no library", file)))
		}
	}
	return libraries, problems
}

// fromDriver asks a driver for its platforms, as cl_khr_icd says.
func fromDriver(name string) ([]platform, error) {
	symbol, err := open(name)
	restoreSignals()
	if err != nil {
		return nil, err
	}
	const entry = "clIcdGetPlatformIDsKHR"
	list := symbol(entry)
	if list == 0 {
		exported := library{func(f function) uintptr { return symbol(f.name) }}
		list, _ = exported.invoke(function{name: "clGetExtensionFunctionAddress"}, uintptr(cString(entry)))
	}
	if list == 0 {
		return nil, errors.New("it is not an OpenCL driver: it lacks " + entry)
	}
	// Each handle starts with a pointer to the driver's table of functions.
	const maxSlots = 256
	handles, err := enumerate[**[maxSlots]uintptr](&library{func(function) uintptr { return list }}, function{name: entry})
	if len(handles) == 0 || err != nil {
		return nil, fmt.Errorf("it offers no platform (%w)", cmp.Or(err, errors.New("it gives no reason")))
	}
	var platforms []platform
	for _, handle := range handles {
		platforms = append(platforms, platform{object{&library{func(f function) uintptr { return (*handle)[f.slot] }}, address(handle)}})
	}
	return platforms, nil
}

// fromLoader asks the system's loader. Without one, or drivers, there are just no platforms.
func fromLoader() []platform {
	name := cmp.Or(map[string]string{
		"darwin":  "/System/Library/Frameworks/OpenCL.framework/OpenCL",
		"windows": "OpenCL.dll",
	}[runtime.GOOS], "libOpenCL.so.1")
	symbol, err := open(name)
	if err != nil {
		return nil
	}
	var found sync.Map
	loader := &library{func(f function) uintptr {
		address, ok := found.Load(f.slot)
		if !ok {
			address, _ = found.LoadOrStore(f.slot, symbol(f.name))
		}
		return address.(uintptr)
	}}
	ids, _ := enumerate[uintptr](loader, clGetPlatformIDs)
	var platforms []platform
	for _, id := range ids {
		platforms = append(platforms, platform{object{loader, id}})
	}
	return platforms
}
