#include "cli/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/signal_mask.h"
#include "comm/comm.h"
#include "comm/ending.h"

typedef enum { REQUESTS_ARE_NOTED, REQUESTS_END_THE_JOB, JOB_IS_ENDING } Stage;

static _Atomic Stage stage;
static atomic_bool asked;

// The handler's thread and the main one may both try, and only one succeeds.
static bool leave_start_up(Stage next) {
    Stage expected = REQUESTS_END_THE_JOB;
    return atomic_compare_exchange_strong(&stage, &expected, next);
}

_Noreturn static void end_start_up(void) {
    static const char message[] = "Stopped before the first step. Run the same command again.\n";
    // The first rank to leave makes the launcher kill the rest, so the others give rank 0 time.
    if (comm_rank() != 0 || write(STDOUT_FILENO, message, sizeof message - 1) < 0) sleep(1);
    comm_report_early_stop();
    _exit(STOPPED_EARLY);
}

static void take_request(int number) {
    (void)number;
    asked = true;
    if (leave_start_up(JOB_IS_ENDING)) end_start_up();
}

static bool catch_signal(int number) {
    const struct sigaction action = {.sa_handler = take_request, .sa_flags = SA_RESTART};
    return sigaction(number, &action, NULL) == 0;
}

// MPI_Init takes minutes in a large job, and the scheduler's warning would kill it like a crash.
__attribute__((constructor)) static void catch_early_warning(void) {
    (void)catch_signal(SIGUSR1); // signals_catch() does it again, and checks
}

_Noreturn static void wait_for_the_end(void) {
    for (;;)
        pause();
}

static void *take_signals(void *mask) {
    signal_mask_restore(mask);
    wait_for_the_end();
}

Status signals_start_thread(void) {
    static sigset_t mask_at_start;
    pthread_t thread;
    mask_at_start = signal_mask_block();
    errno = pthread_create(&thread, NULL, take_signals, &mask_at_start);
    if (errno == 0) errno = pthread_detach(thread);
    return errno == 0 ? OK : FAIL_ERRNO("cannot start a thread");
}

Status signals_catch(void) {
    stage = REQUESTS_END_THE_JOB;
    if (asked && leave_start_up(JOB_IS_ENDING)) end_start_up();
    if (catch_signal(SIGUSR1) && catch_signal(SIGTERM) && catch_signal(SIGINT)) return OK;
    return FAIL_ERRNO("cannot catch signals");
}

void signals_defer(void) {
    if (!leave_start_up(REQUESTS_ARE_NOTED)) wait_for_the_end();
}

bool signals_ask_to_stop(void) {
    return asked;
}
