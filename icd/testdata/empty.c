/* Commands of size zero. Since OpenCL 2.1 most succeed, do nothing, and still wait for their events. */
#include "client.h"

/* Enqueues a command that ends in `1, &gate, &done`, and checks that it waits for the gate. */
#define GATED(call)                                                                               \
    do {                                                                                          \
        cl_event gate = MADE(clCreateUserEvent(context, &error)), done;                           \
        cl_int status;                                                                            \
        OK(call);                                                                                 \
        OK(clFlush(queue));                                                                       \
        usleep(2000);                                                                             \
        OK(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL)); \
        WANT(status > CL_COMPLETE, 1);                                                            \
        OK(clSetUserEventStatus(gate, CL_COMPLETE));                                              \
        OK(clWaitForEvents(1, &done));                                                            \
    } while (0)

static void empty_commands(void)
{
    int data[4] = {1, 2, 3, 4}, other[4] = {0};
    cl_mem a = buffer_of(data, sizeof data), b = buffer_of(other, sizeof other);
    for (size_t offset = 0; offset <= sizeof data; offset += sizeof data) {
        GATED(clEnqueueReadBuffer(queue, a, CL_FALSE, offset, 0, other, 1, &gate, &done));
        GATED(clEnqueueWriteBuffer(queue, a, CL_FALSE, offset, 0, other, 1, &gate, &done));
        GATED(clEnqueueCopyBuffer(queue, b, a, offset, offset, 0, 1, &gate, &done));
        GATED(clEnqueueCopyBuffer(queue, a, a, offset, offset, 0, 1, &gate, &done));
        GATED(clEnqueueFillBuffer(queue, a, other, 4, offset, 0, 1, &gate, &done));
    }
    WANT(clEnqueueCopyBuffer(queue, a, b, sizeof data + 1, 0, 0, 0, NULL, NULL), CL_INVALID_VALUE);

    cl_kernel kernel = kernel_of("kernel void k(global int *p) { p[0] = 9; }", a);
    size_t none[2] = {4, 0}, group[2] = {2, 2}, vast[3] = {1ul << 40, 1ul << 40, 0};
    GATED(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, none, NULL, 1, &gate, &done));
    GATED(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, none, group, 1, &gate, &done));
    GATED(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, NULL, NULL, 1, &gate, &done));
    GATED(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, vast, NULL, 1, &gate, &done));

    /* The specification makes an empty mapping or rectangle an error. */
    size_t origin[3] = {0}, region[3] = {0, 1, 1};
    REFUSED(clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 0, 0, 0, NULL, NULL, &error), CL_INVALID_VALUE);
    WANT(clEnqueueCopyBufferRect(queue, a, b, origin, origin, region, 0, 0, 0, 0, 0, NULL, NULL), CL_INVALID_VALUE);

    WANT(other[0], 0);
    OK(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, sizeof other, other, 0, NULL, NULL));
    WANT(memcmp(other, data, sizeof data), 0);
}

CASE(empty_commands_on_each_device) { on_each_device(empty_commands); }

CASE(empty_commands_on_shared_memory)
{
    open_device();
    int *shared = clSVMAlloc(context, 0, 4, 0), other = 7;
    *shared = 1;
    GATED(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, &other, 0, 1, &gate, &done));
    GATED(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, shared, 0, 1, &gate, &done));
    GATED(clEnqueueSVMMemFill(queue, shared + 1, &other, 4, 0, 1, &gate, &done));
    GATED(clEnqueueSVMFree(queue, 0, NULL, NULL, NULL, 1, &gate, &done));
    WANT(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 0, 0, NULL, NULL), CL_INVALID_VALUE);
    WANT(*shared, 1);
}
