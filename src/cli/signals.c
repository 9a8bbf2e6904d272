#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/numbers.h"

static atomic_bool asked; // any thread may take the signal

static void note_request(int number) {
    (void)number;
    asked = true;
}

Status signals_catch(void) {
    static const int numbers[] = {SIGUSR1, SIGTERM, SIGINT};
    const struct sigaction action = {.sa_handler = note_request, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], &action, NULL) != 0) return FAIL_ERRNO("cannot catch signals");
    return OK;
}

bool signals_ask_to_stop(void) {
    return asked;
}
