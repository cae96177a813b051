// Package core is OpenCL's object model: devices, contexts, memory, programs,
// kernels, queues and events, with the rules of the API and the scheduling of
// commands. The Go API and the ICD are thin fronts on it, and a device plugs
// in as a Backend.
//
// Flags, formats, command types, statuses and error codes have the numbers of
// the specification. Every error is an *Error. Exported fields never change
// after an object is made. Everything may be called from any goroutine.
package core
