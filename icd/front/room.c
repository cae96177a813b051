#define _GNU_SOURCE
#include "room.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../driver/roots.h"

enum {
    MIN_THREADS = FIXED_THREADS + THREADS_PER_CORE,
    EXTRA_THREADS = 4, /* Go may start a few more than it is asked for */
};

#define MIB (1LL << 20)

/* Measured with Go 1.26: 1,230 MiB of addresses go to its heap's tables, and 128 MiB to the handles.
 * The rest is for machine code, the first buffers, and the headroom that buffers leave for the heap. */
#define FIXED_ADDRESSES (1760 * MIB)
#define FIXED_DATA (320 * MIB)
/* glibc reserves this much for each thread that calls malloc or free, as Go's do. */
#define MALLOC_ARENA (64 * MIB)

/* A limit on memory, in bytes. */
struct budget {
    const char *name;
    long long allowed; /* LLONG_MAX if there is no limit */
    long long needed;  /* by the host so far, and by the driver without its threads */
};

static long long limit_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) ? LLONG_MAX : MIN(limit.rlim_cur, LLONG_MAX);
}

/* Returns a column of /proc/self/statm in bytes, or 0 without /proc. */
static long long in_use(int column)
{
    long long pages = 0;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file) return 0;
    while (column >= 0 && fscanf(file, "%lld", &pages) == 1) column--;
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}

static struct budget address_budget(void)
{
    return (struct budget){"the limit on addresses (ulimit -v)", limit_on(RLIMIT_AS), in_use(0) + FIXED_ADDRESSES};
}

static struct budget data_budget(void)
{
    return (struct budget){"the limit on data (ulimit -d)", limit_on(RLIMIT_DATA), in_use(5) + FIXED_DATA};
}

static long long stack_size(void)
{
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
}

/* The driver takes half of the threads that a limit allows, and leaves the rest to the host and its buffers. */
static void share_threads(struct room *room, long long possible)
{
    room->threads = MIN(room->threads, MAX(possible / 2, MIN_THREADS));
    room->is_limited = true;
}

static void fit_budget(struct room *room, struct budget budget)
{
    if (budget.allowed == LLONG_MAX) return;
    long long least = budget.needed + (MIN_THREADS + EXTRA_THREADS) * stack_size();
    if (budget.allowed < least)
        snprintf(room->shortage, sizeof room->shortage, "%s is %lld KiB, and this process would need %lld KiB", budget.name,
                 budget.allowed >> 10, least >> 10);
    share_threads(room, (budget.allowed - budget.needed) / stack_size());
}

/* Where an arena for each thread would take much of the limit, threads share those that there are. */
static void spare_malloc_arenas(struct budget addresses, int threads)
{
#ifdef M_ARENA_MAX
    if ((addresses.allowed - addresses.needed) / 4 < threads * MALLOC_ARENA) mallopt(M_ARENA_MAX, 1);
#else
    (void)addresses, (void)threads;
#endif
}

struct trial {
    pthread_rwlock_t gate;
    bool allocates; /* so that arenas which Go's threads would make are made now, and counted */
};

static void *pass_gate(void *argument)
{
    struct trial *trial = argument;
    void *volatile memory = trial->allocates ? malloc(1) : NULL;
    pthread_rwlock_rdlock(&trial->gate);
    pthread_rwlock_unlock(&trial->gate);
    if (memory) free(memory);
    return NULL;
}

/* Only starting threads tells how many are possible: the limits count other processes' too. */
static int try_threads(int wanted, bool allocate)
{
    pthread_t *threads = calloc(wanted, sizeof *threads);
    struct trial trial = {PTHREAD_RWLOCK_INITIALIZER, allocate};
    int started = 0;
    pthread_rwlock_wrlock(&trial.gate);
    while (threads && started < wanted && !pthread_create(&threads[started], NULL, pass_gate, &trial)) started++;
    pthread_rwlock_unlock(&trial.gate);
    for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
    free(threads);
    return started;
}

static void fit_threads(struct room *room)
{
    int started = try_threads(room->threads + EXTRA_THREADS, room->is_limited);
    if (started < MIN_THREADS + EXTRA_THREADS)
        snprintf(room->shortage, sizeof room->shortage, "%d more threads are needed, and only %d can start (ulimit -u, or the cgroup's pids.max)",
                 MIN_THREADS + EXTRA_THREADS, started);
    if (started < room->threads + EXTRA_THREADS) share_threads(room, started);
}

static int count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? CPU_SETSIZE : CPU_COUNT(&allowed);
}

struct room measure_room(void)
{
    struct room room = {.threads = FIXED_THREADS + THREADS_PER_CORE * count_cores()};
    struct budget addresses = address_budget();
    fit_budget(&room, data_budget());
    fit_budget(&room, addresses);
    if (*room.shortage) return room;
    spare_malloc_arenas(addresses, room.threads);
    fit_threads(&room);
    /* glibc keeps to its own number of arenas once it has made a few, so the trial may have used up the room. */
    fit_budget(&room, address_budget());
    return room;
}
