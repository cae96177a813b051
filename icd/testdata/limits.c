/* The driver in a process that is limited or hardened. */
#include "client.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { WORKED = 10, UNLISTED };

/* Takes buffers until there is no more room, and checks that the driver then still compiles and runs kernels. */
static void exhaust_memory(void)
{
    enum { MOST = 100000 };
    static cl_mem buffers[MOST];
    int count = 0, word = 0;
    cl_mem result = buffer_of(&word, sizeof word);
    while (count < MOST && (buffers[count] = clCreateBuffer(context, 0, 100 << 10, NULL, &error))) count++;
    WANT(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    WANT(count > 100, 1);
    OK(clEnqueueTask(queue, kernel_of("kernel void k(global int *p) { *p = 7; }", result), 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    WANT(word, 7);
    while (count) OK(clReleaseMemObject(buffers[--count]));
    OK(clReleaseMemObject(MADE(clCreateBuffer(context, 0, 10 << 20, NULL, &error))));
}

static int use_under_limit(int resource, rlim_t amount)
{
    /* The limit on processes does not bind root, and counts all of a user's. */
    const uid_t unused_user = 54321;
    if (resource == RLIMIT_NPROC && !getuid()) OK(setuid(unused_user));
    OK(setrlimit(resource, &(struct rlimit){amount, amount}));
    if (clGetPlatformIDs(1, &platform, NULL)) return UNLISTED;
    open_device();
    check_computes();
    if (resource != RLIMIT_NPROC) exhaust_memory();
    return WORKED;
}

/* Checks that a child under a limit either works, or has no platform and is told of the setting. Returns which. */
static int outcome_under(int resource, rlim_t amount, const char *setting)
{
    int ends[2], status;
    OK(pipe(ends));
    pid_t child = fork();
    if (!child) {
        dup2(ends[1], STDERR_FILENO);
        _exit(use_under_limit(resource, amount));
    }
    close(ends[1]);
    char said[4096] = "";
    FILE *errors = fdopen(ends[0], "r");
    size_t length = fread(said, 1, sizeof said - 1, errors);
    fclose(errors);
    WANT(waitpid(child, &status, 0), child);
    int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    int explained = strstr(said, setting) && strchr(said, '\n') == said + length - 1;
    if (outcome == WORKED ? length == 0 : outcome == UNLISTED && explained) return outcome;
    fprintf(stderr, "under %s of %llu the status is %#x, after %s\n", setting, (unsigned long long)amount, status, said);
    _exit(1);
}

/* Bisects, so as to try the lowest limits that the driver accepts. */
static void search_limits(int resource, rlim_t too_low, rlim_t enough, const char *setting)
{
    WANT(outcome_under(resource, too_low, setting), UNLISTED);
    WANT(outcome_under(resource, enough, setting), WORKED);
    while (enough - too_low > 1 + enough / 100) {
        rlim_t middle = (too_low + enough) / 2;
        *(outcome_under(resource, middle, setting) == WORKED ? &enough : &too_low) = middle;
    }
}

CASE(limit_on_addresses) { search_limits(RLIMIT_AS, 800000L << 10, 4000000L << 10, "ulimit -v"); }

CASE(limit_on_data) { search_limits(RLIMIT_DATA, 50000L << 10, 800000L << 10, "ulimit -d"); }

CASE(limit_on_threads) { search_limits(RLIMIT_NPROC, 2, 8192, "ulimit -u"); }

static int interprets(void)
{
    char name[256];
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    return strstr(name, "(interp)") != NULL;
}

static void check_runs_machine_code(void)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    WANT(mprotect(page, 4096, PROT_READ | PROT_EXEC), -1);
    open_device();
    check_computes();
    OK(clEnqueueTask(queue, faulting_kernel(), 0, NULL, NULL));
    WANT(clFinish(queue), CL_OUT_OF_RESOURCES);
#ifdef __x86_64__
    WANT(interprets(), !__builtin_cpu_supports("avx2"));
#endif
}

/* Makes a system call fail if its third argument has all of some bits. */
static void deny(unsigned call, unsigned bits)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    OK(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
    OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof steps / sizeof *steps, steps}));
}

/* What systemd's MemoryDenyWriteExecute does on a kernel before 6.3. */
static void deny_write_execute_by_filter(void)
{
    deny(SYS_mmap, PROT_WRITE | PROT_EXEC);
    deny(SYS_mprotect, PROT_EXEC);
}

CASE(write_execute_denied_by_prctl)
{
    const long set_mdwe = 65, refuse_exec_gain = 1; /* older headers lack these */
    if (prctl(set_mdwe, refuse_exec_gain, 0L, 0L, 0L)) deny_write_execute_by_filter();
    check_runs_machine_code();
}

CASE(write_execute_denied_by_filter)
{
    deny_write_execute_by_filter();
    check_runs_machine_code();
}

CASE(no_way_to_make_code)
{
    deny_write_execute_by_filter();
    deny(SYS_mremap, 0);
    open_device();
    check_computes();
    WANT(interprets(), 1);
}
