/* Heat spreading over a plate, with the rows shared among MPI ranks. Each rank runs the stencil
 * on its own OpenCL device, and swaps its edge rows with its neighbours before every step.
 *
 *     mpicc -O2 -o halo examples/halo/halo.c -lOpenCL
 *     mpirun -n 4 trefoil exec -- ./halo plate.raw
 *
 * The file gets HEIGHT rows of WIDTH floats, the same for any number of ranks. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 250, HEIGHT = 203, STEPS = 60, ROW_BYTES = WIDTH * sizeof(float) };

/* Beyond the plate's edges the temperature is zero. */
static const char *source =
    "kernel void diffuse(global const float *in, global float *out) {\n"
    "    int x = get_global_id(0), width = get_global_size(0), i = get_global_id(1) * width + x;\n"
    "    float left = x > 0 ? in[i - 1] : 0, right = x < width - 1 ? in[i + 1] : 0;\n"
    "    out[i] = 0.2f * (in[i] + left + right + in[i - width] + in[i + width]);\n"
    "}\n";

/* A rank's rows, between two halo rows that mirror its neighbours' edges. */
struct strip {
    int first_row, rows;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem now, next;
};

static void check(int error, const char *what)
{
    if (error) {
        fprintf(stderr, "halo: cannot %s (error %d)\n", what, error);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static cl_device_id open_device(int rank)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_uint units;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find a CPU device");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), "query the device");
    printf("rank %d: %u compute units\n", rank, units);
    return device;
}

static struct strip new_strip(cl_device_id device, int rank, int ranks)
{
    struct strip s = {.first_row = HEIGHT * rank / ranks};
    s.rows = HEIGHT * (rank + 1) / ranks - s.first_row;

    cl_int error;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "create a context");
    s.queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "create a queue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    check(error, "create the program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    s.kernel = clCreateKernel(program, "diffuse", &error);
    check(error, "create the kernel");

    static float start[HEIGHT + 2][WIDTH];
    for (int y = 0; y < s.rows; y++)
        for (int x = 0; x < WIDTH; x++)
            start[y + 1][x] = (x * 3 + (s.first_row + y) * 5) % 101;
    s.now = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (s.rows + 2) * ROW_BYTES, start, &error);
    check(error, "create a buffer");
    s.next = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (s.rows + 2) * ROW_BYTES, start, &error);
    check(error, "create a buffer");
    return s;
}

static void read_rows(const struct strip *s, int row, int count, float *into)
{
    check(clEnqueueReadBuffer(s->queue, s->now, CL_TRUE, row * ROW_BYTES, count * ROW_BYTES, into, 0, NULL, NULL),
          "read rows");
}

/* Sends an edge row to one neighbour, and fills the opposite halo row from the other. */
static void shift(const struct strip *s, int edge_row, int to, int halo_row, int from)
{
    float edge[WIDTH], halo[WIDTH] = {0};
    read_rows(s, edge_row, 1, edge);
    MPI_Sendrecv(edge, WIDTH, MPI_FLOAT, to, 0, halo, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(clEnqueueWriteBuffer(s->queue, s->now, CL_TRUE, halo_row * ROW_BYTES, ROW_BYTES, halo, 0, NULL, NULL),
          "write a halo row");
}

static void step(struct strip *s)
{
    size_t offset[] = {0, 1}, size[] = {WIDTH, s->rows};
    check(clSetKernelArg(s->kernel, 0, sizeof s->now, &s->now), "set an argument");
    check(clSetKernelArg(s->kernel, 1, sizeof s->next, &s->next), "set an argument");
    check(clEnqueueNDRangeKernel(s->queue, s->kernel, 2, offset, size, NULL, 0, NULL, NULL), "run the kernel");
    cl_mem done = s->next;
    s->next = s->now;
    s->now = done;
}

static void save(const struct strip *s, const char *path)
{
    static float result[HEIGHT * WIDTH];
    read_rows(s, 1, s->rows, result);
    MPI_File file;
    check(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file), "open the file");
    check(MPI_File_set_size(file, HEIGHT * ROW_BYTES), "size the file");
    check(MPI_File_write_at(file, s->first_row * ROW_BYTES, result, s->rows * WIDTH, MPI_FLOAT, MPI_STATUS_IGNORE),
          "write the file");
    check(MPI_File_close(&file), "close the file");
}

int main(int argc, char **argv)
{
    int rank, ranks, threading;
    /* An OpenCL driver has threads of its own, none of which calls MPI. */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc != 2 || ranks > HEIGHT) {
        if (rank == 0) fprintf(stderr, "usage: mpirun -n RANKS halo FILE, with at most %d ranks\n", HEIGHT);
        MPI_Finalize();
        return EXIT_FAILURE;
    }

    struct strip s = new_strip(open_device(rank), rank, ranks);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    for (int i = 0; i < STEPS; i++) {
        shift(&s, 1, above, s.rows + 1, below);
        shift(&s, s.rows, below, 0, above);
        step(&s);
    }
    save(&s, argv[1]);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
