// Package safety tests, through package cl, the promises of docs/safety.md: that an access outside
// its object changes and reveals nothing and is reported, and that a correct kernel is left alone.
//
// Each test runs on the CPU device with machine code, and on its interpreter. The build tag "tools" adds the Vulkan devices.
package safety
