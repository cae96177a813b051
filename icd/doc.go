// Package icd is the installable client driver that OpenCL programs reach through
// the standard loader. It has no Go API; `make icd` builds it from three parts:
//
//   - front: the C library that the loader loads. It owns the dispatch table and
//     whatever must happen outside a Go runtime: loading one, and surviving fork.
//   - driver: the Go library beside it, which translates C calls for internal/runtime/core.
//   - entries: lists the entry points for the front, from Khronos's headers.
package icd
