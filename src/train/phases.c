#include "train/phases.h"

#include "base/clock.h"
#include "comm/comm.h"

Phases phases_now(const Trainer *trainer) {
    return (Phases){{
        [PHASE_COMPUTE] = clock_seconds() - comm_seconds() - trainer->data_seconds,
        [PHASE_COMMUNICATION] = comm_seconds() - comm_waiting_seconds(),
        [PHASE_WAITING] = comm_waiting_seconds(),
        [PHASE_DATA] = trainer->data_seconds,
    }};
}

double phases_add_since(Phases *totals, Phases began, const Trainer *trainer) {
    const Phases now = phases_now(trainer);
    double elapsed = 0;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        totals->seconds[phase] += now.seconds[phase] - began.seconds[phase];
        elapsed += now.seconds[phase] - began.seconds[phase];
    }
    return elapsed;
}
