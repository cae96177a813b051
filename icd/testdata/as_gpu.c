/* TREFOIL_AS_GPU, which presents the CPU device as a GPU. */
#include "client.h"

static cl_ulong number_of(cl_device_id d, cl_device_info name)
{
    cl_ulong value = 0;
    OK(clGetDeviceInfo(d, name, sizeof value, &value, NULL));
    return value;
}

static int is_named(cl_device_id d, const char *part)
{
    char name[256];
    OK(clGetDeviceInfo(d, CL_DEVICE_NAME, sizeof name, name, NULL));
    return strstr(name, part) != NULL;
}

static void open_platform(const char *setting, const char *families)
{
    setenv("TREFOIL_AS_GPU", setting, 1);
    setenv("TREFOIL_DEVICES", families, 1);
    setenv("TREFOIL_VULKAN", "all", 1);
    setenv("TREFOIL_THREADS", "2", 1);
    OK(clGetPlatformIDs(1, &platform, NULL));
}

static cl_device_id first_of(cl_device_type type)
{
    cl_device_id first;
    OK(clGetDeviceIDs(platform, type, 1, &first, NULL));
    return first;
}

static void compute_in_new_context(void)
{
    open_context();
    check_computes();
}

CASE(as_gpu_is_found_only_as_a_gpu)
{
    open_platform("1", "cpu");
    WANT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), CL_DEVICE_NOT_FOUND);
    device = first_of(CL_DEVICE_TYPE_GPU);
    WANT(first_of(CL_DEVICE_TYPE_DEFAULT), device);
    cl_uint count;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    WANT(count, 1);
    WANT(number_of(device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    WANT(number_of(device, CL_DEVICE_LOCAL_MEM_TYPE), CL_LOCAL);
    WANT(is_named(device, ", as GPU)"), 1);

    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    REFUSED(clCreateContextFromType(properties, CL_DEVICE_TYPE_CPU, NULL, NULL, &error), CL_DEVICE_NOT_FOUND);
    context = MADE(clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, &error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &error));
    check_computes();
    in_child(compute_in_new_context);
}

CASE(as_gpu_has_a_gpus_largest_group)
{
    open_platform("1", "cpu");
    device = first_of(CL_DEVICE_TYPE_GPU);
    open_context();
    int zero = 0;
    cl_kernel kernel = kernel_of("kernel void k(global int *n) { atomic_inc(n); }", buffer_of(&zero, sizeof zero));
    size_t most, too_many[] = {1024, 2};
    OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL));
    WANT(most, 1024);
    WANT(number_of(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &most, &most, 0, NULL, NULL));
    WANT(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, too_many, too_many, 0, NULL, NULL), CL_INVALID_WORK_GROUP_SIZE);
    OK(clFinish(queue));
}

static void CL_CALLBACK set_to_seven(void *arguments) { **(int **)arguments = 7; }

CASE(as_gpu_keeps_the_cpus_features)
{
    open_platform("1", "cpu");
    cl_device_id parts[2];
    cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    OK(clCreateSubDevices(first_of(CL_DEVICE_TYPE_GPU), halves, 2, parts, NULL));
    device = parts[1];
    WANT(number_of(device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    open_context();

    int word = 0, *place = &word;
    WANT(number_of(device, CL_DEVICE_EXECUTION_CAPABILITIES), CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
    OK(clEnqueueNativeKernel(queue, set_to_seven, &place, sizeof place, 0, NULL, NULL, 0, NULL, NULL));
    OK(clFinish(queue));
    WANT(word, 7);
    WANT(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0) != NULL, 1);
}

/* Wants the CPU device at one place among the GPUs, and each of them to work. */
static void check_beside_vulkan(const char *families, int is_first)
{
    open_platform("1", families);
    cl_device_id devices[16];
    cl_uint count;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 16, devices, &count));
    WANT(count > 1, 1);
    WANT(first_of(CL_DEVICE_TYPE_DEFAULT), devices[0]);
    for (cl_uint i = 0; i < count; i++) {
        device = devices[i];
        WANT(is_named(device, "as GPU"), i == (is_first ? 0 : count - 1));
        compute_in_new_context();
    }
}

CASE(as_gpu_comes_before_vulkan) { check_beside_vulkan("", 1); }

CASE(as_gpu_can_come_after_vulkan) { check_beside_vulkan("vulkan,cpu", 0); }

CASE(as_gpu_is_off_by_default)
{
    open_platform("", "cpu");
    WANT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), CL_DEVICE_NOT_FOUND);
    device = first_of(CL_DEVICE_TYPE_CPU);
    WANT(number_of(device, CL_DEVICE_LOCAL_MEM_TYPE), CL_GLOBAL);
    WANT(is_named(device, "as GPU"), 0);
}
