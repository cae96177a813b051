#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/opencl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WANT(got, want) check(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))
#define OK(call) WANT(call, CL_SUCCESS)
/* For calls that return an object and end in &error. */
#define MADE(call) ({ __auto_type object = (call); check(__FILE__, __LINE__, #call, error, CL_SUCCESS); object; })
#define REFUSED(call, code) (WANT(call, NULL), WANT(error, code))

/* Defines a case, which runs in a process of its own. */
#define CASE(name)                                                                  \
    static void name(void);                                                         \
    __attribute__((constructor)) static void add_##name(void) { add_case(#name, name); } \
    static void name(void)

extern cl_int error;
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

void add_case(const char *name, void (*run)(void));
void check(const char *file, int line, const char *what, long long got, long long want);
void open_device(void);  /* sets all of the above */
void open_context(void); /* on the device already chosen */
void on_each_device(void (*run)(void)); /* the CPU and lavapipe, each with a new context */
cl_mem buffer_of(const void *data, size_t size);
cl_kernel kernel_of(const char *source, cl_mem argument); /* the kernel is named k */
cl_kernel kernel_with_options(const char *source, const char *options, cl_mem argument);
cl_kernel faulting_kernel(void); /* which is unchecked, and writes through a null pointer */
void compute(const char *source, void *data, size_t size, size_t items);
void check_computes(void);
void in_child(void (*run)(void)); /* in a forked process, which must succeed */
