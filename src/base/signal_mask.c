#include "base/signal_mask.h"

#include "base/numbers.h"

// These functions fail only for a wrong signal number or operation.

sigset_t signal_mask_block(void) {
    // A thread brings these on itself, by a fault or a system call. Blocking them would silence
    // crash reports, and change what a closed pipe or a terminal does.
    static const int own_doing[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGABRT,
                                    SIGSYS,  SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU};
    sigset_t blocked, earlier;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(own_doing); i++)
        sigdelset(&blocked, own_doing[i]);
    (void)pthread_sigmask(SIG_BLOCK, &blocked, &earlier);
    return earlier;
}

void signal_mask_restore(const sigset_t *earlier) {
    (void)pthread_sigmask(SIG_SETMASK, earlier, NULL);
}
