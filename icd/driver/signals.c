//go:build icd && linux

/* Keeps the Go runtime away from the host's signals. */
#include <signal.h>
#include <stddef.h>

int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old);

/* The linker sends the Go runtime's calls here. Go forwards the faults that are
 * not its own, but would swallow SIGURG, which a Go host's collector depends on,
 * and take over SIGPIPE. We need neither, with asynchronous preemption off. */
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return __real_sigaction(number, number == SIGURG || number == SIGPIPE ? NULL : action, old);
}

/* A handler that interrupts Go code must not run on the goroutine's small stack.
 * Go sees to that for the handlers that it finds when it starts; this does the
 * same for later ones. */
void move_handlers_to_signal_stack(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (__real_sigaction(number, NULL, &action) || action.sa_flags & SA_ONSTACK) continue;
        if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) continue;
        action.sa_flags |= SA_ONSTACK;
        __real_sigaction(number, &action, NULL);
    }
}
