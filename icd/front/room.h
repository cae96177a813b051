/* Whether the process's limits leave room for a Go runtime, which ends the process when it runs short. */
#ifndef TREFOIL_ROOM_H
#define TREFOIL_ROOM_H

#include <stdbool.h>

struct room {
    bool is_limited;
    int threads;        /* how many the driver may have, if it is */
    char shortage[256]; /* why the driver cannot be loaded, or "" */
};

/* Call it with all signals blocked, since it starts threads for a moment. */
struct room measure_room(void);

#endif
