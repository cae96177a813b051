package icdhost

// function is an entry point, with its place in cl_icd_dispatch.
type function struct {
	name string
	slot int
}

// The entry points that are used, all of OpenCL 1.2.
var (
	clGetPlatformIDs             = function{"clGetPlatformIDs", 0}
	clGetPlatformInfo            = function{"clGetPlatformInfo", 1}
	clGetDeviceIDs               = function{"clGetDeviceIDs", 2}
	clGetDeviceInfo              = function{"clGetDeviceInfo", 3}
	clCreateContext              = function{"clCreateContext", 4}
	clReleaseContext             = function{"clReleaseContext", 7}
	clCreateCommandQueue         = function{"clCreateCommandQueue", 9}
	clReleaseCommandQueue        = function{"clReleaseCommandQueue", 11}
	clCreateBuffer               = function{"clCreateBuffer", 14}
	clReleaseMemObject           = function{"clReleaseMemObject", 18}
	clGetSupportedImageFormats   = function{"clGetSupportedImageFormats", 19}
	clCreateSampler              = function{"clCreateSampler", 22}
	clReleaseSampler             = function{"clReleaseSampler", 24}
	clCreateProgramWithSource    = function{"clCreateProgramWithSource", 26}
	clCreateProgramWithBinary    = function{"clCreateProgramWithBinary", 27}
	clReleaseProgram             = function{"clReleaseProgram", 29}
	clBuildProgram               = function{"clBuildProgram", 30}
	clGetProgramInfo             = function{"clGetProgramInfo", 32}
	clGetProgramBuildInfo        = function{"clGetProgramBuildInfo", 33}
	clCreateKernel               = function{"clCreateKernel", 34}
	clReleaseKernel              = function{"clReleaseKernel", 37}
	clSetKernelArg               = function{"clSetKernelArg", 38}
	clGetKernelInfo              = function{"clGetKernelInfo", 39}
	clGetKernelWorkGroupInfo     = function{"clGetKernelWorkGroupInfo", 40}
	clWaitForEvents              = function{"clWaitForEvents", 41}
	clGetEventInfo               = function{"clGetEventInfo", 42}
	clReleaseEvent               = function{"clReleaseEvent", 44}
	clGetEventProfilingInfo      = function{"clGetEventProfilingInfo", 45}
	clFlush                      = function{"clFlush", 46}
	clFinish                     = function{"clFinish", 47}
	clEnqueueReadBuffer          = function{"clEnqueueReadBuffer", 48}
	clEnqueueWriteBuffer         = function{"clEnqueueWriteBuffer", 49}
	clEnqueueCopyBuffer          = function{"clEnqueueCopyBuffer", 50}
	clEnqueueReadImage           = function{"clEnqueueReadImage", 51}
	clEnqueueWriteImage          = function{"clEnqueueWriteImage", 52}
	clEnqueueCopyImage           = function{"clEnqueueCopyImage", 53}
	clEnqueueCopyImageToBuffer   = function{"clEnqueueCopyImageToBuffer", 54}
	clEnqueueCopyBufferToImage   = function{"clEnqueueCopyBufferToImage", 55}
	clEnqueueMapBuffer           = function{"clEnqueueMapBuffer", 56}
	clEnqueueUnmapMemObject      = function{"clEnqueueUnmapMemObject", 58}
	clEnqueueNDRangeKernel       = function{"clEnqueueNDRangeKernel", 59}
	clCreateSubBuffer            = function{"clCreateSubBuffer", 82}
	clCreateUserEvent            = function{"clCreateUserEvent", 84}
	clSetUserEventStatus         = function{"clSetUserEventStatus", 85}
	clEnqueueReadBufferRect      = function{"clEnqueueReadBufferRect", 86}
	clEnqueueWriteBufferRect     = function{"clEnqueueWriteBufferRect", 87}
	clEnqueueCopyBufferRect      = function{"clEnqueueCopyBufferRect", 88}
	clCreateSubDevices           = function{"clCreateSubDevices", 93}
	clReleaseDevice              = function{"clReleaseDevice", 95}
	clCreateImage                = function{"clCreateImage", 96}
	clGetKernelArgInfo           = function{"clGetKernelArgInfo", 101}
	clEnqueueFillBuffer          = function{"clEnqueueFillBuffer", 102}
	clEnqueueFillImage           = function{"clEnqueueFillImage", 103}
	clEnqueueMarkerWithWaitList  = function{"clEnqueueMarkerWithWaitList", 105}
	clEnqueueBarrierWithWaitList = function{"clEnqueueBarrierWithWaitList", 106}
)
