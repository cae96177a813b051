/* Loads the Go driver. A Go runtime does not survive fork, since its threads
 * stay behind, so a child that calls OpenCL loads a copy of its own. The new copy
 * knows none of the old one's handles, and answers them with an error code. */
#define _GNU_SOURCE
#include "driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "room.h"

cl_icd_dispatch driver;
struct roots roots;
_Thread_local bool thread_attached;

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static char driver_path[PATH_MAX];
static unsigned copies_loaded;      /* by this process and its ancestors */
static void (*prepare_thread)(void); /* null until this process has loaded its copy */

static void before_fork(void) { pthread_mutex_lock(&load_lock); }
static void after_fork(void) { pthread_mutex_unlock(&load_lock); }

static void after_fork_in_child(void)
{
    prepare_thread = NULL;
    thread_attached = false; /* this is the child's only thread */
    after_fork();
}

/* The path is made absolute now, before the host can change its directory. */
__attribute__((constructor)) static void find_driver(void)
{
    Dl_info self;
    char path[PATH_MAX];
    if (dladdr(&driver, &self) && realpath(self.dli_fname, path)) {
        int folder = strrchr(path, '/') - path;
        snprintf(driver_path, sizeof driver_path, "%.*s/%s", folder, path, DRIVER_FILE);
    }
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

/* dlopen returns the library that it already has if the file or the name is the
 * same. So the bytes go into a new file in memory, whose name gets one more slash
 * with each generation, as descriptor numbers repeat. */
static void *open_fresh_copy(void)
{
    int file = open(driver_path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    int copy = memfd_create(DRIVER_FILE, MFD_CLOEXEC);
    void *library = NULL;
    if (copy >= 0) {
        ssize_t sent;
        while ((sent = sendfile(copy, file, NULL, 1 << 30)) > 0) {}
        char name[PATH_MAX];
        size_t slashes = copies_loaded % (sizeof name / 2);
        memset(name, '/', slashes);
        snprintf(name + slashes, sizeof name - slashes, "/proc/self/fd/%d", copy);
        if (sent == 0) library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        close(copy);
    }
    close(file);
    return library;
}

/* The loader can only report that there is no platform, so the user is told why, once. */
static void report_shortage(const char *shortage)
{
    static pid_t told;
    if (told != getpid()) fprintf(stderr, "trefoil: the OpenCL platform is not available: %s\n", shortage);
    told = getpid();
}

static void load_driver(void)
{
    struct room room = measure_room();
    if (*room.shortage) {
        report_shortage(room.shortage);
        return;
    }
    void *library = copies_loaded ? open_fresh_copy() : dlopen(driver_path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *why = dlerror();
        const char *log = getenv("TREFOIL_ICD_LOG");
        if (log && *log && strcmp(log, "0") != 0) fprintf(stderr, "trefoil: cannot load the driver: %s\n", why ? why : driver_path);
        return;
    }
    copies_loaded++;
    void (*start)(struct roots *, int threads) = dlsym(library, "icdStart");
    if (!start) return;
#define ENTRY(result, name, ...) driver.cl##name = dlsym(library, "icd" #name);
#include "entries.h"
#undef ENTRY
    dlerror(); /* the absent entry points are no error of the host's */
    start(&roots, room.is_limited ? room.threads : 0);
    prepare_thread = dlsym(library, "icdPrepareThread");
}

bool attach_thread(void)
{
    /* Go's threads take the mask under which it was loaded, and so leave the
     * host's signals to the host's threads. Go also unblocks some signals on
     * every thread that calls it, which is undone here. */
    sigset_t all, host;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &host);

    pthread_mutex_lock(&load_lock);
    if (!prepare_thread) load_driver();
    void (*prepare)(void) = prepare_thread;
    pthread_mutex_unlock(&load_lock);

    if (prepare) {
        prepare();
        /* This thread will run kernels, and a blocked fault would end the process. */
        sigdelset(&host, SIGSEGV);
        sigdelset(&host, SIGBUS);
    }
    pthread_sigmask(SIG_SETMASK, &host, NULL);
    return thread_attached = prepare != NULL;
}
