// How fast the ranks can sum what they hold.
#pragma once

#include "base/status.h"

typedef struct {
    double latency;   // seconds for one round of a small sum; 0 with one rank
    double bandwidth; // bytes a second, each way, between hosts; 0 on one host
} Link;

// Collective.
Status link_measure(Link *link);

// The time of a sum over `parties`: of a few numbers by recursive doubling, and of a large array by
// a reduce-scatter and an allgather.
double link_small_sum_seconds(Link link, int parties);
double link_large_sum_seconds(Link link, int parties, double bytes);
