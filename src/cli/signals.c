#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "comm/comm.h"
#include "comm/ending.h"

static atomic_bool asked, ends_at_once; // any thread may take the signal

_Noreturn static void end_start_up(void) {
    static const char message[] = "Stopped before the first step. Run the same command again.\n";
    // The first rank to leave makes the launcher kill the rest, so the others give rank 0 time.
    if (comm_rank() != 0 || write(STDOUT_FILENO, message, sizeof message - 1) < 0) sleep(1);
    comm_report_early_stop();
    _exit(STOPPED_EARLY);
}

static void take_request(int number) {
    (void)number;
    if (ends_at_once) end_start_up();
    asked = true;
}

static bool catch_signal(int number) {
    const struct sigaction action = {.sa_handler = take_request, .sa_flags = SA_RESTART};
    return sigaction(number, &action, NULL) == 0;
}

// MPI_Init takes minutes in a large job, and the scheduler's warning would kill it like a crash.
__attribute__((constructor)) static void catch_early_warning(void) {
    (void)catch_signal(SIGUSR1); // signals_catch() does it again, and checks
}

Status signals_catch(void) {
    ends_at_once = true;
    if (asked) end_start_up();
    if (catch_signal(SIGUSR1) && catch_signal(SIGTERM) && catch_signal(SIGINT)) return OK;
    return FAIL_ERRNO("cannot catch signals");
}

void signals_defer(void) {
    ends_at_once = false;
}

bool signals_ask_to_stop(void) {
    return asked;
}
