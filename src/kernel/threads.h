// The OpenMP threads of one rank.
#pragma once

#include <omp.h>
#include <stdbool.h>

#include "base/numbers.h"
#include "base/status.h"

// Less work than this, in values touched, is not worth waking the other threads for.
enum { PARALLEL_FROM = 8192 };

typedef struct {
    int threads;         // of this rank
    int allowed_cores;   // by this rank's affinity mask and its control group's quota
    bool oversubscribed; // on any host, threads outnumber the cores that they may use
} ThreadPlan;

// Collective. With `requested` 0, takes OMP_NUM_THREADS or this rank's share of its cores.
Status threads_start(ThreadPlan *plan, int requested);

// Calls work(context, i) for each i below `count`, on whichever thread is free. What it calls stays
// on that thread. Gives the status and message of the first i that fails; later ones may be
// skipped.
typedef Status ThreadWork(void *context, size_t index);
Status threads_run(size_t count, ThreadWork *work, void *context);

// For gemm(). Inside threads_run(), keeps the handlers of a program around libwgan off this thread
// until its work is done. Work without a product is spared the two system calls. Elsewhere this
// does nothing: wgan_dist blocks signals on all its computing threads from the start.
void threads_block_signals(void);

// Inside a parallel region: this thread's part of 0..total, cut at multiples of `grain`.
static inline Range thread_share(size_t total, size_t grain) {
    return range_part_aligned(total, omp_get_thread_num(), omp_get_num_threads(), grain);
}
