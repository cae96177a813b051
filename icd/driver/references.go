//go:build icd && linux

package main

import "C"

//export icdRetainDevice
func icdRetainDevice(h handle) int32 { return retain(h, handle.device) }

//export icdReleaseDevice
func icdReleaseDevice(h handle) int32 { return release(h, handle.device) }

//export icdRetainContext
func icdRetainContext(h handle) int32 { return retain(h, handle.context) }

//export icdReleaseContext
func icdReleaseContext(h handle) int32 { return release(h, handle.context) }

//export icdRetainCommandQueue
func icdRetainCommandQueue(h handle) int32 { return retain(h, handle.queue) }

//export icdReleaseCommandQueue
func icdReleaseCommandQueue(h handle) int32 { return release(h, handle.queue) }

//export icdRetainMemObject
func icdRetainMemObject(h handle) int32 { return retain(h, handle.mem) }

//export icdReleaseMemObject
func icdReleaseMemObject(h handle) int32 { return release(h, handle.mem) }

//export icdRetainSampler
func icdRetainSampler(h handle) int32 { return retain(h, handle.sampler) }

//export icdReleaseSampler
func icdReleaseSampler(h handle) int32 { return release(h, handle.sampler) }

//export icdRetainProgram
func icdRetainProgram(h handle) int32 { return retain(h, handle.program) }

//export icdReleaseProgram
func icdReleaseProgram(h handle) int32 { return release(h, handle.program) }

//export icdRetainKernel
func icdRetainKernel(h handle) int32 { return retain(h, handle.kernel) }

//export icdReleaseKernel
func icdReleaseKernel(h handle) int32 { return release(h, handle.kernel) }

//export icdRetainEvent
func icdRetainEvent(h handle) int32 { return retain(h, handle.event) }

//export icdReleaseEvent
func icdReleaseEvent(h handle) int32 { return release(h, handle.event) }

func retain[T object](h handle, find func(handle) T) (status int32) {
	defer guard(&status)
	check(find(h).Retain())
	return
}

func release[T object](h handle, find func(handle) T) (status int32) {
	defer guard(&status)
	check(find(h).Release())
	return
}
