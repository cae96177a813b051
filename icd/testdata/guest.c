/* The driver as a guest in someone else's process. */
#include "client.h"

#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

static void use_inherited_device(void)
{
    static int generation;
    WANT(clFinish(queue), CL_INVALID_COMMAND_QUEUE);
    WANT(clReleaseContext(context), CL_INVALID_CONTEXT);
    open_context();
    check_computes();
    if (++generation < 3) in_child(use_inherited_device);
}

CASE(fork_for_generations)
{
    open_device();
    check_computes();
    in_child(use_inherited_device);
    check_computes();
}

CASE(exit_with_work_in_flight)
{
    open_device();
    int forever = 1;
    cl_kernel kernel = kernel_of("kernel void k(volatile global int *p) { while (*p) {} }", buffer_of(&forever, sizeof forever));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clFlush(queue));
    usleep(20000);
}

static sigjmp_buf recovery;
static volatile sig_atomic_t signals_seen;

static void recover(int number) { siglongjmp(recovery, number); }

/* Needs more stack than a new goroutine has. */
static void count_signal(int number)
{
    volatile char scratch[12000];
    for (size_t i = 0; i < sizeof scratch; i++) scratch[i] = number;
    signals_seen++;
}

CASE(host_keeps_its_signals)
{
    signal(SIGSEGV, recover);
    signal(SIGURG, count_signal);
    signal(SIGPIPE, SIG_IGN);
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);

    open_device();
    check_computes();

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    WANT(sigismember(&mask, SIGCHLD), 1);
    WANT(sigismember(&mask, SIGINT), 0);
    WANT(signal(SIGPIPE, SIG_IGN), SIG_IGN);
    raise(SIGURG);
    WANT(signals_seen, 1);
    static int *volatile nowhere;
    if (!sigsetjmp(recovery, 1)) WANT(*nowhere, "a fault");
}

static void CL_CALLBACK count_error(const char *message, const void *details, size_t size, void *count)
{
    (void)details, (void)size;
    *(int *)count += strstr(message, "invalid memory access") != NULL;
}

static void fault_in_kernel_and_host(void)
{
    int errors = 0;
    context = MADE(clCreateContext(NULL, 1, &device, count_error, &errors, &error));
    queue = MADE(clCreateCommandQueue(context, device, 0, &error));
    OK(clEnqueueTask(queue, faulting_kernel(), 0, NULL, NULL));
    WANT(clFinish(queue), CL_OUT_OF_RESOURCES);
    WANT(errors, 1);
    static int *volatile nowhere;
    if (!sigsetjmp(recovery, 1)) WANT(*nowhere, "a fault");
    check_computes();
}

CASE(faults_reach_their_owners)
{
    signal(SIGSEGV, recover);
    open_device();
    fault_in_kernel_and_host();
    in_child(fault_in_kernel_and_host);
}

CASE(printf_follows_the_hosts)
{
    open_device();
    int ends[2], saved = dup(STDOUT_FILENO), word = 7;
    OK(pipe(ends));
    dup2(ends[1], STDOUT_FILENO);
    printf("host, ");
    compute("kernel void k(global int *p) { printf(\"kernel %d\", *p); }", &word, sizeof word, 1);
    dup2(saved, STDOUT_FILENO);
    close(ends[1]);
    char printed[32] = "";
    WANT(read(ends[0], printed, sizeof printed - 1), strlen("host, kernel 7"));
    WANT(strcmp(printed, "host, kernel 7"), 0);
}

CASE(printf_to_a_full_disk_fails_the_launch)
{
    open_device();
    int saved = dup(STDOUT_FILENO), word = 7;
    cl_kernel kernel = kernel_of("kernel void k(global int *p) { printf(\"%d\", *p); }", buffer_of(&word, sizeof word));
    dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    WANT(clFinish(queue), CL_OUT_OF_RESOURCES);
    dup2(saved, STDOUT_FILENO);
}

/* A thread of ours that took the signal would end the process. */
CASE(host_can_wait_for_a_signal)
{
    open_device();
    check_computes();
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    kill(getpid(), SIGTERM);
    usleep(10000);
    int number;
    OK(sigwait(&mask, &number));
}

CASE(handlers_interrupt_calls)
{
    open_device();
    signal(SIGALRM, count_signal);
    struct itimerval often = {{0, 200}, {0, 200}}, never = {{0, 0}, {0, 0}};
    setitimer(ITIMER_REAL, &often, NULL);
    while (signals_seen < 200) OK(clReleaseEvent(MADE(clCreateUserEvent(context, &error))));
    while (signals_seen < 1000) check_computes();
    setitimer(ITIMER_REAL, &never, NULL);
}

CASE(host_keeps_its_rounding_mode)
{
    fesetround(FE_TOWARDZERO);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    open_device();
    feclearexcept(FE_ALL_EXCEPT);
    float v[3] = {1, 0, 0};
    compute("kernel void k(global float *v) { v[2] = 1 / v[1]; v[0] += 0x1.8p-24f; v[1] = 1 + 0x1.8p-24f; }", v, sizeof v, 1);
    WANT(fetestexcept(FE_ALL_EXCEPT), 0);
    WANT(v[0] == 1 + 0x1p-23f, 1);
    WANT(v[1] == 1 + 0x1p-23f, 1);
    WANT(v[2] == __builtin_inff(), 1);
    volatile float one = 1;
    WANT(one + 0x1.8p-24f == 1, 1);
}

CASE(settings_made_by_the_host)
{
    setenv("TREFOIL_THREADS", "1", 1);
    open_device();
    cl_uint units;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    WANT(units, 1);
}

static void *finish_queue(void *unused)
{
    OK(clFinish(queue));
    return unused;
}

CASE(short_lived_threads)
{
    open_device();
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        OK(pthread_create(&thread, NULL, finish_queue, NULL));
        OK(pthread_join(thread, NULL));
    }
    check_computes();
}
