/* The rules that belong to the C interface: handles, sizes, lists and callbacks. */
#include "client.h"

#include <semaphore.h>

CASE(query_sizes)
{
    open_device();
    char name[16] = "unwritten";
    size_t size;
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &size));
    WANT(size, sizeof "Trefoil");
    WANT(clGetPlatformInfo(platform, CL_PLATFORM_NAME, size - 1, name, NULL), CL_INVALID_VALUE);
    WANT(strcmp(name, "unwritten"), 0);
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    WANT(strcmp(name, "Trefoil"), 0);
    WANT(clGetDeviceInfo(device, CL_PLATFORM_NAME, sizeof name, name, NULL), CL_INVALID_VALUE);
    WANT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, &device, NULL), CL_INVALID_VALUE);
}

CASE(bad_handles)
{
    open_device();
    int word = 0;
    cl_mem buffer = buffer_of(&word, sizeof word), released = buffer_of(&word, sizeof word);
    OK(clReleaseMemObject(released));
    for (int i = 0; i < 100; i++) buffer_of(&word, sizeof word); /* none may take its place */
    WANT(clRetainMemObject(released), CL_INVALID_MEM_OBJECT);
    WANT(clRetainMemObject((cl_mem)queue), CL_INVALID_MEM_OBJECT);
    cl_event strays[] = {NULL, (cl_event)buffer, (cl_event)&word, (cl_event)8, (cl_event)((char *)buffer + 1)};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++)
        WANT(clEnqueueMarkerWithWaitList(queue, 1, &strays[i], NULL), CL_INVALID_EVENT_WAIT_LIST);
    WANT(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    WANT(clEnqueueMarkerWithWaitList(queue, 0, strays, NULL), CL_INVALID_EVENT_WAIT_LIST);
    check_computes();
}

CASE(absurd_lengths)
{
    open_device();
    const char *text = "kernel void k(void) {}";
    size_t length = -1;
    REFUSED(clCreateProgramWithSource(context, 1, &text, &length, &error), CL_OUT_OF_HOST_MEMORY);
    REFUSED(clCreateProgramWithBinary(context, 1, &device, &length, (const unsigned char **)&text, NULL, &error), CL_OUT_OF_HOST_MEMORY);
    WANT(clEnqueueNativeKernel(queue, free, &length, length, 0, NULL, NULL, 0, NULL, NULL), CL_OUT_OF_HOST_MEMORY);
    check_computes();
}

/* The command runs on a thread of the driver's, since nobody waits for it. */
CASE(stray_pointer_in_a_queued_command)
{
    open_device();
    int word = 0;
    cl_event event;
    OK(clEnqueueReadBuffer(queue, buffer_of(&word, sizeof word), CL_FALSE, 0, sizeof word, (void *)0x10000, 0, NULL, &event));
    cl_int status = CL_QUEUED;
    while (status > CL_COMPLETE) OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    WANT(status, CL_OUT_OF_RESOURCES);
    check_computes();
}

CASE(owner_outlives_its_last_release)
{
    open_device();
    OK(clReleaseContext(context));
    cl_context owner;
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL));
    WANT(owner, context);
    OK(clRetainContext(owner));
    check_computes();
}

CASE(property_lists)
{
    open_device();
    cl_queue_properties given[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, got[4];
    cl_command_queue profiled = MADE(clCreateCommandQueueWithProperties(context, device, given, &error));
    size_t size;
    OK(clGetCommandQueueInfo(profiled, CL_QUEUE_PROPERTIES_ARRAY, sizeof got, got, &size));
    WANT(size, sizeof given);
    WANT(memcmp(got, given, size), 0);
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof got, got, &size));
    WANT(size, 0);

    cl_context_properties id = (cl_context_properties)platform;
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, id, CL_CONTEXT_PLATFORM, id, 0};
    cl_context_properties unknown[] = {CL_CONTEXT_PLATFORM, id, 0x7fff, 0, 0};
    REFUSED(clCreateContext(twice, 1, &device, NULL, NULL, &error), CL_INVALID_PROPERTY);
    REFUSED(clCreateContext(unknown, 1, &device, NULL, NULL, &error), CL_INVALID_PROPERTY);
}

CASE(absent_features)
{
    open_device();
    REFUSED(clCreatePipe(context, 0, 4, 4, NULL, &error), CL_INVALID_OPERATION);
    REFUSED(clCreateProgramWithIL(context, "IL", 2, &error), CL_INVALID_OPERATION);
    WANT(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
    WANT(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionKHR"), NULL);
}

CASE(deprecated_calls)
{
    open_device();
    cl_image_format format = {CL_R, CL_UNSIGNED_INT8};
    unsigned char pixels[2][2][4] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, pixel = 0;
    cl_mem flat = MADE(clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 2, 2, 4, pixels, &error));
    cl_mem solid = MADE(clCreateImage3D(context, CL_MEM_USE_HOST_PTR, &format, 2, 2, 2, 4, 8, pixels, &error));
    REFUSED(clCreateImage2D(context, 0, &format, 0, 2, 0, NULL, &error), CL_INVALID_IMAGE_SIZE);

    cl_command_queue_properties old = 1;
    OK(clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, &old));
    WANT(old, 0);
    cl_event gate = MADE(clCreateUserEvent(context, &error)), marker;
    OK(clEnqueueWaitForEvents(queue, 1, &gate));
    OK(clEnqueueReadImage(queue, flat, CL_FALSE, (size_t[]){1, 1, 0}, (size_t[]){1, 1, 1}, 0, 0, &pixel, 0, NULL, NULL));
    OK(clEnqueueMarker(queue, &marker));
    usleep(10000);
    WANT(pixel, 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &marker));
    WANT(pixel, 4);
    OK(clEnqueueReadImage(queue, solid, CL_TRUE, (size_t[]){0, 1, 1}, (size_t[]){1, 1, 1}, 0, 0, &pixel, 0, NULL, NULL));
    WANT(pixel, 7);
}

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *done)
{
    WANT(status, CL_COMPLETE);
    cl_command_type type;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    WANT(type, CL_COMMAND_NATIVE_KERNEL);
    sem_post(done);
}

static void CL_CALLBACK on_destroy(cl_mem buffer, void *done)
{
    WANT(buffer != NULL, 1);
    sem_post(done);
}

struct addition {
    int amount, *target;
};

static void CL_CALLBACK add(void *arguments)
{
    struct addition *a = arguments;
    *a->target += a->amount;
}

CASE(native_kernel_and_callbacks)
{
    open_device();
    sem_t done;
    sem_init(&done, 0, 0);
    int word = 40;
    cl_mem buffer = buffer_of(&word, sizeof word);
    cl_event gate = MADE(clCreateUserEvent(context, &error)), event;
    struct addition a = {2, NULL};
    const void *place = &a.target;
    OK(clEnqueueNativeKernel(queue, add, &a, sizeof a, 1, &buffer, &place, 1, &gate, &event));
    a.amount = 0; /* the arguments were copied */
    OK(clSetEventCallback(event, CL_COMPLETE, on_complete, &done));
    OK(clReleaseEvent(event));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&done);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    WANT(word, 42);
    OK(clSetMemObjectDestructorCallback(buffer, on_destroy, &done));
    OK(clReleaseMemObject(buffer));
    sem_wait(&done);
}
