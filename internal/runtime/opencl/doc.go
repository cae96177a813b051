// Package opencl has the constants of OpenCL's headers, for code without cgo:
// CL_DEVICE_MAX_SAMPLERS is DeviceMaxSamplers.
package opencl

//go:generate go run ../../tools/bindgen opencl
