// Package vulkan adds the machine's GPUs, through Vulkan, to the platform
// "Trefoil" of package cl:
//
//	import _ "github.com/trefoil/trefoil/cl/vulkan"
//
// It needs no cgo and no OpenCL driver, but makes the program dynamically
// linked. Vulkan is loaded when devices are first listed.
package vulkan

import _ "github.com/trefoil/trefoil/internal/device/vulkan" // registers the devices
