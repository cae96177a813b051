package driver

// Query is a cl_platform_info or a cl_device_info.
type Query uint32

// The properties that package cl asks for.
const (
	PlatformProfile                  Query = 0x0900
	PlatformVersion                  Query = 0x0901
	PlatformName                     Query = 0x0902
	PlatformVendor                   Query = 0x0903
	PlatformExtensions               Query = 0x0904
	DeviceType                       Query = 0x1000
	DeviceVendorID                   Query = 0x1001
	DeviceMaxComputeUnits            Query = 0x1002
	DeviceMaxWorkGroupSize           Query = 0x1004
	DeviceMaxWorkItemSizes           Query = 0x1005
	DevicePreferredVectorWidthChar   Query = 0x1006
	DevicePreferredVectorWidthShort  Query = 0x1007
	DevicePreferredVectorWidthInt    Query = 0x1008
	DevicePreferredVectorWidthLong   Query = 0x1009
	DevicePreferredVectorWidthFloat  Query = 0x100a
	DevicePreferredVectorWidthDouble Query = 0x100b
	DeviceMaxClockFrequency          Query = 0x100c
	DeviceAddressBits                Query = 0x100d
	DeviceMaxMemAllocSize            Query = 0x1010
	DeviceImage2DMaxWidth            Query = 0x1011
	DeviceImage2DMaxHeight           Query = 0x1012
	DeviceImage3DMaxWidth            Query = 0x1013
	DeviceImage3DMaxHeight           Query = 0x1014
	DeviceImage3DMaxDepth            Query = 0x1015
	DeviceImageSupport               Query = 0x1016
	DeviceMaxParameterSize           Query = 0x1017
	DeviceMemBaseAddrAlign           Query = 0x1019
	DeviceSingleFPConfig             Query = 0x101b
	DeviceGlobalMemCacheType         Query = 0x101c
	DeviceGlobalMemCachelineSize     Query = 0x101d
	DeviceGlobalMemCacheSize         Query = 0x101e
	DeviceGlobalMemSize              Query = 0x101f
	DeviceMaxConstantBufferSize      Query = 0x1020
	DeviceLocalMemType               Query = 0x1022
	DeviceLocalMemSize               Query = 0x1023
	DeviceErrorCorrectionSupport     Query = 0x1024
	DeviceProfilingTimerResolution   Query = 0x1025
	DeviceQueueOnHostProperties      Query = 0x102a
	DeviceName                       Query = 0x102b
	DeviceVendor                     Query = 0x102c
	DriverVersion                    Query = 0x102d
	DeviceProfile                    Query = 0x102e
	DeviceVersion                    Query = 0x102f
	DeviceExtensions                 Query = 0x1030
	DeviceDoubleFPConfig             Query = 0x1032
	DeviceHostUnifiedMemory          Query = 0x1035
	DeviceNativeVectorWidthFloat     Query = 0x103a
	DeviceOpenCLCVersion             Query = 0x103d
	DeviceImageMaxBufferSize         Query = 0x1040
	DeviceImageMaxArraySize          Query = 0x1041
	DevicePartitionMaxSubDevices     Query = 0x1043
	DevicePrintfBufferSize           Query = 0x1049
)
