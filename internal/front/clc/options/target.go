package options

import "slices"

// Target is what the front end must know about a device.
type Target struct {
	// AddressBits is the width of size_t and of pointers: 64 or 32.
	AddressBits int
	// Extensions holds names such as "cl_khr_fp64". Each is a predefined macro.
	Extensions []string
	// Features holds names such as "__opencl_c_generic_address_space". Each is
	// a predefined macro from OpenCL C 2.0 on.
	Features []string
	// Images says whether the device supports images.
	Images bool
}

// Has reports whether the device has the named extension or feature.
func (t *Target) Has(name string) bool {
	return slices.Contains(t.Extensions, name) || slices.Contains(t.Features, name)
}
