#include "comm/link.h"

#include <math.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "comm/node.h"

enum { TRIALS = 3, SMALL_SUMS = 32, LARGE_FLOATS = 2 << 20 };

static double rounds(int parties) {
    return ceil(log2(parties));
}

static double bytes_sent(int parties, double bytes) {
    return 2 * bytes * (parties - 1) / parties;
}

double link_small_sum_seconds(Link link, int parties) {
    return rounds(parties) * link.latency;
}

double link_large_sum_seconds(Link link, int parties, double bytes) {
    if (parties == 1) return 0;
    return 2 * rounds(parties) * link.latency + bytes_sent(parties, bytes) / link.bandwidth;
}

static Status time_small_sum(double *seconds) {
    TRY(comm_barrier());
    const double began = clock_seconds();
    for (int i = 0; i < SMALL_SUMS; i++)
        TRY(comm_sum(&(double){0}, 1));
    *seconds = (clock_seconds() - began) / SMALL_SUMS;
    return comm_max(seconds, 1);
}

static Status time_large_sum(double *seconds, float *shared) {
    TRY(comm_barrier());
    const double began = clock_seconds();
    TRY(node_sum_across(shared, LARGE_FLOATS));
    *seconds = clock_seconds() - began;
    return comm_max(seconds, 1);
}

// The best trial counts, as the one that was least disturbed.
Status link_measure(Link *link) {
    SCOPED_POOL(scratch);
    double seconds;
    float *shared;
    *link = (Link){0};
    for (int trial = 0; comm_size() > 1 && trial < TRIALS; trial++) {
        TRY(time_small_sum(&seconds));
        link->latency = fmin(trial ? link->latency : INFINITY, seconds / rounds(comm_size()));
    }
    if (host_count() == 1) return OK;
    TRY(NODE_ALLOC(&scratch, &shared, LARGE_FLOATS));
    for (int trial = 0; trial < TRIALS; trial++) {
        TRY(time_large_sum(&seconds, shared));
        const double bytes = bytes_sent(node_count(), sizeof *shared * LARGE_FLOATS);
        link->bandwidth = fmax(link->bandwidth, bytes / seconds);
    }
    return OK;
}
