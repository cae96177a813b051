/* Accesses out of bounds, which complete and are reported. */
#include "client.h"

#include <signal.h>
#include <sys/mman.h>

static int reports, real_stderr, captured;
static char last_report[1024];

static void CL_CALLBACK note(const char *report, const void *details, size_t size, void *count)
{
    (void)details, (void)size;
    ++*(int *)count;
    snprintf(last_report, sizeof last_report, "%s", report);
}

static void open_with_callback(void)
{
    open_device();
    context = MADE(clCreateContext(NULL, 1, &device, note, &reports, &error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &error));
    real_stderr = dup(2);
    captured = memfd_create("stderr", 0);
}

/* Runs a kernel, which must seem to succeed, and returns its report or "". */
static const char *report_of(cl_kernel kernel, size_t items)
{
    cl_event event;
    cl_int status;
    last_report[0] = 0;
    dup2(captured, 2);
    cl_int enqueued = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event);
    cl_int finished = clFinish(queue);
    dup2(real_stderr, 2);
    OK(enqueued);
    OK(finished);
    OK(clWaitForEvents(1, &event));
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    WANT(status, CL_COMPLETE);
    OK(clReleaseEvent(event));
    return last_report;
}

static void check_report(int line, const char *got, const char *want)
{
    if (*want ? strstr(got, want) != NULL : !*got) return;
    fprintf(stderr, "%s:%d: the report is \"%s\", want \"%s\"\n", __FILE__, line, got, want);
    _exit(1);
}
#define REPORTS(kernel, items, want) check_report(__LINE__, report_of(kernel, items), want)
#define CLEAN(kernel, items) REPORTS(kernel, items, "")

/* Returns what launches have written to standard error so far. */
static const char *printed(void)
{
    static char text[1 << 20];
    text[pread(captured, text, sizeof text - 1, 0)] = 0;
    return text;
}

static int lines_printed(void)
{
    int count = 0;
    for (const char *c = printed(); *c; c++) count += *c == '\n';
    return count;
}

static const char *shift = "kernel void k(global int *x) {\n"
                           "    x[get_global_id(0) + 1] += 1;\n"
                           "    if (get_global_size(0) > 4) x[-1] = 1;\n"
                           "}";

CASE(read_only_buffers_can_be_written_unless_they_are_the_hosts)
{
    static _Alignas(128) int lent[32];
    open_with_callback();
    cl_kernel kernel = kernel_of("kernel void k(global int *x) { x[0] = 7; }", buffer_of(lent, sizeof lent));
    for (int is_lent = 0; is_lent < 2; is_lent++) {
        int got;
        cl_mem_flags flags = CL_MEM_READ_ONLY | (is_lent ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR);
        cl_mem buffer = MADE(clCreateBuffer(context, flags, sizeof lent, lent, &error));
        OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        REPORTS(kernel, 1, is_lent ? "read-only memory" : "");
        OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof got, &got, 0, NULL, NULL));
        WANT(got, is_lent ? 0 : 7);
    }
}

CASE(strays_complete_and_are_printed_once)
{
    open_with_callback();
    int data[8] = {0};
    cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4 * sizeof *data, data + 2, &error));
    cl_kernel kernel = kernel_of(shift, buffer);
    CLEAN(kernel, 3);
    for (int i = 0; i < 3000; i++) REPORTS(kernel, 4, "\n<source>:2: out of bounds: write of 4 bytes at index 4 ");
    WANT(reports, 3000);
    WANT(memcmp(data, (int[]){0, 0, 0, 3001, 3001, 3001, 0, 0}, sizeof data), 0);
    WANT(strcmp(printed(), "trefoil: kernel k: <source>:2: out of bounds: read of 4 bytes at index 4 (byte 16) of argument 'x', "
                           "which has 4 elements (16 bytes), by work-item (3)\n"), 0);

    /* Another line is news, and the same text in another context is not, even with no callback. */
    REPORTS(kernel, 5, "<source>:3: ");
    WANT(lines_printed(), 2);
    open_context();
    buffer = buffer_of(data, 16);
    report_of(kernel_of(shift, buffer), 5);
    WANT(lines_printed(), 2);
    report_of(kernel_of("kernel void k(global int *other) {\n other[4] = 1; }", buffer), 1);
    WANT(lines_printed(), 3);
}

CASE(strays_on_endless_lines_stop_being_printed)
{
    open_with_callback();
    static char source[1 << 16] = "kernel void k(global int *x) {\n";
    for (int i = 0; i < 1100; i++) strcat(source, "x[1] = 1;\n");
    REPORTS(kernel_of(strcat(source, "}"), buffer_of(&reports, 4)), 1, "<source>:2: ");
    WANT(lines_printed(), 1024 + 1);
    WANT(strstr(printed(), "no more will be\n") != NULL, 1);
    REPORTS(kernel_of(shift, buffer_of(&reports, 4)), 1, "<source>:2: ");
    WANT(lines_printed(), 1024 + 1);
}

CASE(strays_with_nobody_reading_standard_error)
{
    signal(SIGPIPE, SIG_IGN);
    open_with_callback();
    int ends[2];
    WANT(pipe(ends), 0);
    close(ends[0]);
    captured = ends[1];
    REPORTS(kernel_of(shift, buffer_of(&reports, 4)), 1, "out of bounds");
}

static cl_program compiled(const char *source, const char *options)
{
    cl_program object = MADE(clCreateProgramWithSource(context, 1, &source, NULL, &error));
    OK(clCompileProgram(object, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
    return object;
}

static cl_program reloaded(cl_program program)
{
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return MADE(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &error));
}

/* Reports whether a program's store past a buffer is kept from happening, and checks that it is reported just then. */
static int is_confined(cl_program program)
{
    int data[2] = {0}, before = reports;
    cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof *data, data, &error));
    cl_kernel kernel = MADE(clCreateKernel(program, "k", &error));
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    report_of(kernel, 1);
    OK(clReleaseKernel(kernel));
    WANT(reports - before, !data[1]);
    return !data[1];
}

CASE(checks_are_turned_off_by_a_build_or_a_link)
{
    open_with_callback();
    const char *off = "-trefoil-check=off", *callee = "void put(global int *x) { x[1] = 1; }";
    const char *caller = "void put(global int *); kernel void k(global int *x) { put(x); }";
#define LINKED(options, ...) MADE(clLinkProgram(context, 0, NULL, options, 2, (cl_program[]){__VA_ARGS__}, NULL, NULL, &error))
    cl_program unchecked = LINKED("", compiled(caller, off), compiled(callee, off));
    WANT(is_confined(unchecked), 0);
    WANT(is_confined(LINKED("", compiled(caller, ""), compiled(callee, off))), 1);
    WANT(is_confined(LINKED("", reloaded(compiled(caller, off)), compiled(callee, off))), 1);
    WANT(is_confined(LINKED(off, reloaded(compiled(caller, "")), compiled(callee, ""))), 0);

    cl_program binary = reloaded(unchecked);
    OK(clBuildProgram(binary, 0, NULL, "", NULL, NULL));
    WANT(is_confined(binary), 1);
    OK(clBuildProgram(binary, 0, NULL, off, NULL, NULL));
    WANT(is_confined(binary), 0);
    WANT(lines_printed(), 1); /* they are all the same code */
}

/* As large as the alignment of allocations, so that one may end where the next begins. */
struct node {
    struct node *left, *right;
    int *begin, *end;
    long total, rest[11];
};

static cl_kernel kernel_on(const char *body, struct node *n)
{
    char source[1024];
    snprintf(source, sizeof source,
             "typedef global struct node { global struct node *left, *right; global int *begin, *end; long total, rest[11]; } *Node;"
             "kernel void k(Node n) { %s }", body);
    cl_kernel kernel = kernel_of(source, NULL);
    OK(clSetKernelArgSVMPointer(kernel, 0, n));
    return kernel;
}

static void check_shared_memory(void)
{
    open_with_callback();
    enum { COUNT = 2047, WORDS = 32 };
    static struct node *nodes[COUNT];
    for (int i = 0; i < COUNT; i++) nodes[i] = clSVMAlloc(context, 0, sizeof **nodes, 0);
    for (int i = 0; i < COUNT; i++) {
        int *words = clSVMAlloc(context, i == 1 ? CL_MEM_READ_ONLY : 0, WORDS * sizeof *words, 0);
        for (int k = 0; k < WORDS; k++) words[k] = 1;
        *nodes[i] = (struct node){.begin = words, .end = words + WORDS};
        if (i < COUNT / 2) nodes[i]->left = nodes[2 * i + 1], nodes[i]->right = nodes[2 * i + 2];
    }
    struct node *root = nodes[0];

    /* A tree, walked with a stack, and each node's words from their end. */
    CLEAN(kernel_on("Node stack[16] = {n};"
                    "for (int depth = 1; depth > 0;) {"
                    "    Node at = stack[--depth];"
                    "    for (global int *p = at->end; p > at->begin;) n->total += *--p;"
                    "    if (at->left) stack[depth++] = at->left, stack[depth++] = at->right;"
                    "}", root), 1);
    WANT(root->total, COUNT * WORDS);
    /* A list for each work-item. */
    CLEAN(kernel_on("for (int bits = get_global_id(0); n->left; bits >>= 1) n = bits & 1 ? n->left : n->right;"
                    "n->total = 5;", root), COUNT / 2 + 1);
    for (int i = COUNT / 2; i < COUNT; i++) WANT(nodes[i]->total, 5);
    /* Pointers with tags in their unused bits. */
    root->rest[0] = (long)nodes[7] | 0x4200000000000001;
    CLEAN(kernel_on("((Node)((ulong)*(global Node *)n->rest & 0xfffffffffffe))->total = 6;", root), 1);
    WANT(nodes[7]->total, 6);

    REPORTS(kernel_on("n->begin[-33] = 9;", nodes[9]), 1, "out of bounds: write of 4 bytes at index -33 (byte -132) of shared memory");
    REPORTS(kernel_on("*n->end = 9;", nodes[COUNT - 1]), 1, "at index 32 (byte 128) of shared memory");
    REPORTS(kernel_on("n[1].total = 9;", root), 1, "of argument 'n', which has 1 element");
    REPORTS(kernel_on("n->left->begin[3] = 9;", root), 1, "read-only memory");
    REPORTS(kernel_on("for (int k = 0; k < 12; k++) n = n->left; n->total = 9;", root), 1, "null pointer");
    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < WORDS; k++) WANT(nodes[i]->begin[k], 1);

    /* Neither the host's own memory nor a freed allocation can be reached. */
    int own = 1, *words = root->begin;
    cl_kernel put = kernel_on("n->begin[0] = 9;", root);
    root->begin = &own;
    REPORTS(put, 1, "invalid pointer");
    WANT(own, 1);
    root->begin = words + 8;
    CLEAN(put, 1);
    clSVMFree(context, words);
    REPORTS(put, 1, "invalid pointer");
}

CASE(a_buffer_over_shared_memory_reaches_its_allocation)
{
    open_with_callback();
    int *words = clSVMAlloc(context, 0, 96 * sizeof *words, 0);
    cl_mem middle = MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 32 * sizeof *words, words + 32, &error));
    CLEAN(kernel_of("kernel void k(global int *x) { x[-32] = x[63] = 7; }", middle), 1);
    WANT(words[0] + words[95], 14);
    REPORTS(kernel_of("kernel void k(global int *x) { x[64] = 7; }", middle), 1, "out of bounds");
}

CASE(shared_memory_is_confined) { check_shared_memory(); }

CASE(shared_memory_is_confined_when_interpreted)
{
    setenv("TREFOIL_CPU", "interp", 1);
    check_shared_memory();
}

CASE(shared_memory_outlasts_a_launch_that_can_reach_it)
{
    open_with_callback();
    volatile struct node *n = clSVMAlloc(context, 0, sizeof *n, 0);
    n->begin = clSVMAlloc(context, 0, 128, 0);
    cl_kernel kernel = kernel_on("volatile global long *step = &n->total; *step = 1; while (*step != 2); *n->begin = 9;", (struct node *)n);
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    while (n->total != 1) usleep(100);
    clSVMFree(context, n->begin);
    int zeros[32] = {0}, got[32];
    cl_mem next_owner = buffer_of(zeros, sizeof zeros);
    n->total = 2;
    OK(clEnqueueReadBuffer(queue, next_owner, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL));
    WANT(got[0], 0);
}
