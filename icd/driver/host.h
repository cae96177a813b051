/* What the driver needs of C. The host's functions and data travel as integers,
 * since they need not be addresses that Go would accept. */
#ifndef TREFOIL_HOST_H
#define TREFOIL_HOST_H

#include <stdint.h>
#include <stdio.h>

#include "roots.h"

extern char **environ;

void move_handlers_to_signal_stack(void);

static inline void notify_object(uintptr_t f, uintptr_t object, uintptr_t data)
{
    ((void (*)(void *, void *))f)((void *)object, (void *)data);
}

static inline void notify_event(uintptr_t f, uintptr_t event, cl_int status, uintptr_t data)
{
    ((void (*)(cl_event, cl_int, void *))f)((cl_event)event, status, (void *)data);
}

static inline void notify_error(uintptr_t f, const void *message, uintptr_t data)
{
    ((void (*)(const char *, const void *, size_t, void *))f)(message, NULL, 0, (void *)data);
}

static inline void notify_free(uintptr_t f, uintptr_t queue, cl_uint n, void *pointers, uintptr_t data)
{
    ((void (*)(cl_command_queue, cl_uint, void **, void *))f)((cl_command_queue)queue, n, pointers, (void *)data);
}

static inline void run_native_kernel(uintptr_t f, void *arguments) { ((void (*)(void *))f)(arguments); }

static inline size_t write_stdout(const void *text, size_t size)
{
    size_t written = fwrite(text, 1, size, stdout);
    return fflush(stdout) ? 0 : written;
}

#endif
