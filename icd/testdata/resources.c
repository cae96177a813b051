/* What a long-running host gets back. */
#include "client.h"

#include <dirent.h>
#include <stdatomic.h>

static int count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    int n = 0;
    while (readdir(entries)) n++;
    closedir(entries);
    return n;
}

static int count_mappings(void)
{
    FILE *file = fopen("/proc/self/maps", "r");
    int n = 0;
    for (int c; (c = getc(file)) != EOF;) n += c == '\n';
    fclose(file);
    return n;
}

static void await_count(atomic_int *count, int want)
{
    for (int waited = 0; *count != want && waited < 60000; waited++) usleep(1000);
    WANT(*count, want);
}

static void CL_CALLBACK count_context(cl_context dead, void *count)
{
    (void)dead;
    ++*(atomic_int *)count;
}

static void CL_CALLBACK count_event(cl_event event, cl_int status, void *count)
{
    (void)event, (void)status;
    ++*(atomic_int *)count;
}

static void use_shared_memory(cl_kernel kernel)
{
    void *shared = clSVMAlloc(context, 0, 50000, 0);
    if (!shared) return; /* only the CPU has it */
    OK(clSetKernelArgSVMPointer(kernel, 0, shared));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL));
}

/* Makes a context with objects of every kind, lets some commands fail, and releases it all. */
static void use_everything(atomic_int *deaths)
{
    static atomic_int callbacks;
    open_context();
    OK(clSetContextDestructorCallback(context, count_context, deaths));
    cl_mem whole = MADE(clCreateBuffer(context, 0, 100000, NULL, &error));
    cl_mem part = MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1024, 1024}, &error));
    cl_mem image = MADE(clCreateImage2D(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, 16, 16, 0, NULL, &error));
    cl_sampler sampler = MADE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &error));
    cl_kernel kernel = kernel_of("constant int table[9000] = {1};"
                                 "kernel void k(global int *p) { if (*p == 77) printf(\"never\"); *p = table[*p & 1]; }", part);
    cl_kernel clone = MADE(clCloneKernel(kernel, &error));

    cl_event gate = MADE(clCreateUserEvent(context, &error)), failed;
    OK(clEnqueueTask(queue, clone, 1, &gate, &failed));
    OK(clSetEventCallback(failed, CL_COMPLETE, count_event, &callbacks));
    OK(clSetUserEventStatus(gate, -1));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueCopyBufferToImage(queue, part, image, 0, (size_t[]){0, 0, 0}, (size_t[]){16, 16, 1}, 0, NULL, NULL));
    void *mapped = MADE(clEnqueueMapBuffer(queue, whole, CL_TRUE, CL_MAP_WRITE, 0, 4096, 0, NULL, NULL, &error));
    OK(clEnqueueUnmapMemObject(queue, whole, mapped, 0, NULL, NULL));
    use_shared_memory(kernel);

    const char *wrong = "kernel void k() { undeclared; }";
    cl_program broken = MADE(clCreateProgramWithSource(context, 1, &wrong, NULL, &error));
    WANT(clBuildProgram(broken, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    REFUSED(clCreateKernel(broken, "k", &error), CL_INVALID_PROGRAM_EXECUTABLE);

    OK(clFinish(queue));
    OK(clReleaseContext(context)), OK(clReleaseCommandQueue(queue));
    OK(clReleaseMemObject(whole)), OK(clReleaseMemObject(part)), OK(clReleaseMemObject(image)), OK(clReleaseSampler(sampler));
    OK(clReleaseKernel(kernel)), OK(clReleaseKernel(clone)), OK(clReleaseProgram(broken));
    OK(clReleaseEvent(gate)), OK(clReleaseEvent(failed));
}

/* Every object holds its context, so the context dies only if they all have. */
static void cycle_contexts(void)
{
    enum { WARM_UP = 10, ROUNDS = 100 };
    atomic_int deaths = 0;
    for (int i = 0; i < WARM_UP; i++) use_everything(&deaths);
    int files = count_entries("/proc/self/fd"), threads = count_entries("/proc/self/task"), mappings = count_mappings();
    for (int i = 0; i < ROUNDS; i++) use_everything(&deaths);
    await_count(&deaths, WARM_UP + ROUNDS);
    WANT(count_entries("/proc/self/fd") <= files, 1);
    /* The Go runtime may add a few threads, each with a stack, a guard and an arena. */
    int more_threads = count_entries("/proc/self/task") - threads;
    WANT(more_threads < ROUNDS / 2, 1);
    WANT(count_mappings() - mappings - 4 * more_threads < ROUNDS / 2, 1);
}

CASE(contexts_leave_nothing_behind) { on_each_device(cycle_contexts); }

CASE(many_allocations_of_shared_memory)
{
    enum { COUNT = 100000 };
    static char *addresses[COUNT];
    open_device();
    for (int i = 0; i < COUNT; i++) WANT(!(addresses[i] = clSVMAlloc(context, 0, 40 << 10, 0)), 0);
    for (int i = 0; i < COUNT; i += 2) clSVMFree(context, addresses[i]);
    WANT(count_mappings() < 10000, 1);
    for (int i = 0; i < 10; i++)
        WANT(clEnqueueSVMMemFill(queue, addresses[i * 9999] + 100, "x", 1, 1, 0, NULL, NULL), i % 2 ? CL_SUCCESS : CL_INVALID_VALUE);
}

static void CL_CALLBACK count_slowly(cl_event event, cl_int status, void *count)
{
    usleep(20000);
    count_event(event, status, count);
}

CASE(slow_callbacks_share_threads)
{
    enum { COUNT = 2000 };
    open_device();
    atomic_int calls = 0;
    int threads = count_entries("/proc/self/task");
    cl_event event = MADE(clCreateUserEvent(context, &error));
    for (int i = 0; i < COUNT; i++) OK(clSetEventCallback(event, CL_COMPLETE, count_slowly, &calls));
    OK(clSetUserEventStatus(event, CL_COMPLETE));
    await_count(&calls, COUNT);
    WANT(count_entries("/proc/self/task") - threads < 80 + 2 * sysconf(_SC_NPROCESSORS_ONLN), 1);
}
