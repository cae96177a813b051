/* Shared virtual memory. */
#include "client.h"

struct node {
    struct node *next;
    int *last;
};

static void run_once(cl_kernel kernel)
{
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clFinish(queue));
}

CASE(shared_pointers_work_in_kernels)
{
    open_device();
    int *words = clSVMAlloc(context, 0, 8 * sizeof(int), 0), seven = 7, got[8];
    struct node *nodes = clSVMAlloc(context, CL_MEM_READ_ONLY, 2 * sizeof *nodes, 0);
    OK(clEnqueueSVMMemFill(queue, words, &seven, sizeof seven, sizeof got, 0, NULL, NULL));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes, 2 * sizeof *nodes, 0, NULL, NULL));
    nodes[0] = (struct node){NULL, words + 7};
    nodes[1] = (struct node){nodes, words + 3};
    OK(clEnqueueSVMUnmap(queue, nodes, 0, NULL, NULL));

    cl_kernel walk = kernel_of("struct node { global struct node *next; global int *last; };"
                               "kernel void k(global struct node *n) {"
                               "    for (; n; n = n->next) n->last[(int)get_global_id(0) - 1] += 10; }", NULL);
    OK(clSetKernelArgSVMPointer(walk, 0, nodes + 1));
    OK(clSetKernelExecInfo(walk, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof words, &words));
    run_once(walk);
    cl_kernel back = kernel_of("kernel void k(global int *p) { p[(int)get_global_id(0) - 4] = 1; atomic_add(p, 100); }", NULL);
    OK(clSetKernelArgSVMPointer(back, 0, words + 4));
    run_once(back);
    cl_kernel count = kernel_of("kernel void k(global int *p) { atomic_inc(p); }", NULL);
    OK(clSetKernelArgSVMPointer(count, 0, words + 5));
    OK(clEnqueueNDRangeKernel(queue, count, 1, NULL, &(size_t){4096}, NULL, 0, NULL, NULL));

    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, got, words, sizeof got, 0, NULL, NULL));
    WANT(memcmp(got, (int[]){1, 7, 17, 7, 107, 4103, 17, 7}, sizeof got), 0);
}

CASE(shared_memory_beyond_32_bit_offsets)
{
    open_device();
    size_t far = (size_t)2 << 30;
    char *large = clSVMAlloc(context, 0, far + 1, 0), **holder = clSVMAlloc(context, 0, sizeof large, 0);
    WANT(large != NULL, 1);
    *holder = large;
    cl_kernel kernel = kernel_of("struct holder { global char *p; };"
                                 "kernel void k(global struct holder *h) { h->p[get_global_size(0) << 31] = 5; }", NULL);
    OK(clSetKernelArgSVMPointer(kernel, 0, holder));
    run_once(kernel);
    WANT(large[far], 5);
}

CASE(shared_memory_mistakes)
{
    open_device();
    WANT(clSVMAlloc(context, 0, 0, 0), NULL);
    WANT(clSVMAlloc(context, 0, 64, 3), NULL);
    WANT(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0), NULL);
    char *bytes = clSVMAlloc(context, 0, 64, 0), own[128] = {0};
    cl_kernel kernel = kernel_of("kernel void k(global char *p) { *p = 1; }", NULL);
    WANT(clSetKernelArgSVMPointer(kernel, 0, own), CL_INVALID_ARG_VALUE);
    WANT(clSetKernelArgSVMPointer(kernel, 1, bytes), CL_INVALID_ARG_INDEX);
    WANT(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, own, 65, 0, NULL, NULL), CL_INVALID_VALUE);
    WANT(clEnqueueSVMMemcpy(queue, CL_TRUE, bytes, bytes + 8, 16, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
    WANT(clEnqueueSVMMemFill(queue, bytes + 2, own, 4, 8, 0, NULL, NULL), CL_INVALID_VALUE);
    WANT(clEnqueueSVMMap(queue, CL_TRUE, 0, bytes, 65, 0, NULL, NULL), CL_INVALID_VALUE);
    REFUSED(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 64, bytes + 1, &error), CL_INVALID_BUFFER_SIZE);

    /* A command keeps what it names, and a second free does nothing. */
    cl_event gate = MADE(clCreateUserEvent(context, &error));
    OK(clEnqueueSVMMemFill(queue, bytes, "x", 1, 64, 1, &gate, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, own, bytes, 64, 0, NULL, NULL));
    clSVMFree(context, bytes);
    clSVMFree(context, bytes);
    WANT(clEnqueueSVMUnmap(queue, bytes, 0, NULL, NULL), CL_INVALID_VALUE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    WANT(own[63], 'x');
}
