/* What the C front and the Go driver agree on. */
#ifndef TREFOIL_ROOTS_H
#define TREFOIL_ROOTS_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

/* Every handle points at one of these, as cl_khr_icd requires. */
struct handle {
    const cl_icd_dispatch *dispatch;
};

enum { MAX_ROOT_DEVICES = 64 };

/* The threads of the driver at work. A core may have one in a kernel and one in Go code.
 * The rest are the runtime's own, and those of its spare processors. */
enum { FIXED_THREADS = 6, THREADS_PER_CORE = 2 };

/* The handles that belong to the front. They outlive a copy of the driver, so
 * the platform and devices that a process listed still work in its children. */
struct roots {
    struct handle platform;
    struct handle devices[MAX_ROOT_DEVICES];
};

#endif
