/* The Go driver as the front sees it: loaded on first use, and again after a fork. */
#ifndef TREFOIL_DRIVER_H
#define TREFOIL_DRIVER_H

#include <stdbool.h>

#include "../driver/roots.h"

/* The driver's entry points. One that it does not define is null. */
extern cl_icd_dispatch driver;

extern struct roots roots;

/* Whether this thread may call the driver without calling attach_thread first. */
extern _Thread_local bool thread_attached __attribute__((tls_model("initial-exec")));

/* Loads the driver if need be and introduces this thread to it. False if it cannot be loaded. */
bool attach_thread(void);

#endif
