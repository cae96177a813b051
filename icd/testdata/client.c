/* An OpenCL program that tests the driver through the loader.
 * `client` lists the cases; `client CASE` runs one and prints "ok". */
#include "client.h"
#include <sys/wait.h>

cl_int error;
cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

static struct {
    const char *name;
    void (*run)(void);
} cases[128];
static int case_count;

void add_case(const char *name, void (*run)(void))
{
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

void check(const char *file, int line, const char *what, long long got, long long want)
{
    if (got == want) return;
    fprintf(stderr, "%s:%d: %s is %lld, want %lld\n", file, line, what, got, want);
    _exit(1);
}

void open_device(void)
{
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    open_context();
}

void open_context(void)
{
    context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &error));
}

void on_each_device(void (*run)(void))
{
    setenv("TREFOIL_VULKAN", "all", 1);
    cl_device_id devices[16];
    cl_uint count;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, &count));
    WANT(count > 1, 1);
    for (cl_uint i = 0; i < count; i++) {
        device = devices[i];
        open_context();
        run();
    }
}

cl_mem buffer_of(const void *data, size_t size)
{
    return MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void *)data, &error));
}

cl_kernel kernel_of(const char *source, cl_mem argument) { return kernel_with_options(source, NULL, argument); }

cl_kernel faulting_kernel(void) { return kernel_with_options("kernel void k(global int *p) { *p = 1; }", "-trefoil-check=off", NULL); }

cl_kernel kernel_with_options(const char *source, const char *options, cl_mem argument)
{
    cl_program program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &error));
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = MADE(clCreateKernel(program, "k", &error));
    OK(clReleaseProgram(program));
    OK(clSetKernelArg(kernel, 0, sizeof argument, &argument));
    return kernel;
}

void compute(const char *source, void *data, size_t size, size_t items)
{
    cl_mem buffer = buffer_of(data, size);
    cl_kernel kernel = kernel_of(source, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    OK(clReleaseKernel(kernel));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL));
    OK(clReleaseMemObject(buffer));
}

void check_computes(void)
{
    int data[100];
    for (int i = 0; i < 100; i++) data[i] = i;
    compute("kernel void k(global int *v) { v[get_global_id(0)] *= 3; }", data, sizeof data, 100);
    for (int i = 0; i < 100; i++) WANT(data[i], 3 * i);
}

void in_child(void (*run)(void))
{
    pid_t child = fork();
    if (!child) {
        run();
        exit(0);
    }
    int status;
    WANT(waitpid(child, &status, 0), child);
    WANT(status, 0);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < case_count; i++) {
        if (argc == 1) puts(cases[i].name);
        if (argc == 1 || strcmp(argv[1], cases[i].name)) continue;
        cases[i].run();
        puts("ok");
    }
    return 0;
}
