#include "kernel/threads.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "base/control_group.h"
#include "base/signal_mask.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "kernel/gemm.h"

// Loads are sums of fractions, which may miss a whole number by this much.
static const double LOAD_ROUNDING = 1e-6;

// The optimizer's state for a dead unit decays into denormals, which x86 handles very slowly.
static void flush_denormals(void) {
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
}

// With OMP_PLACES or OMP_PROC_BIND, OpenMP has narrowed this thread's own mask to one place.
static Status find_allowed_cores(cpu_set_t *allowed) {
    if (sched_getaffinity(0, sizeof *allowed, allowed) != 0)
        return FAIL_ERRNO("cannot read the CPU affinity");
    for (int place = 0; place < omp_get_num_places(); place++) {
        int cores[CPU_SETSIZE];
        omp_get_place_proc_ids(place, cores);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            CPU_SET(cores[i], allowed);
    }
    return OK;
}

// Every rank of the host spreads `load` evenly over its cores. Gives the mean on this rank's cores
// or, if that is more, on those that a quota of CPU time amounts to. The ranks share that quota.
static Status load_on_cores(double *mean, const cpu_set_t *allowed, double load) {
    double loads[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++)
        loads[core] = CPU_ISSET(core, allowed) ? load / CPU_COUNT(allowed) : 0;
    TRY(host_sum(loads, CPU_SETSIZE));
    *mean = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, allowed)) *mean += loads[core] / CPU_COUNT(allowed);
    TRY(host_sum(&load, 1));
    *mean = fmax(*mean, load / fmax(control_group_cores(), 1));
    return OK;
}

Status threads_start(ThreadPlan *plan, int requested) {
    cpu_set_t allowed;
    double load;
    TRY(find_allowed_cores(&allowed));
    TRY(load_on_cores(&load, &allowed, 1));
    plan->allowed_cores = (int)fmin(CPU_COUNT(&allowed), fmax(control_group_cores(), 1));
    if (requested)
        plan->threads = requested;
    else if (getenv("OMP_NUM_THREADS"))
        plan->threads = omp_get_max_threads();
    else
        plan->threads = (int)max_size(1, (size_t)(1 / load + LOAD_ROUNDING));
    TRY(load_on_cores(&load, &allowed, plan->threads));
    TRY(comm_max(&load, 1));
    plan->oversubscribed = load > 1 + LOAD_ROUNDING;

    gemm_hold_openblas(true);
    omp_set_dynamic(0);
    omp_set_max_active_levels(1);
    omp_set_num_threads(plan->threads);
#pragma omp parallel
    flush_denormals();
    return OK;
}

// One thread's stay in threads_run().
typedef struct {
    bool has_blocked_signals;
    sigset_t earlier_mask;
} Shift;

static _Thread_local Shift *current_shift;

void threads_block_signals(void) {
    if (!current_shift || current_shift->has_blocked_signals) return;
    current_shift->earlier_mask = signal_mask_block();
    current_shift->has_blocked_signals = true;
}

Status threads_run(size_t count, ThreadWork *work, void *context) {
    atomic_size_t first_failed = SIZE_MAX;
    Status failure = OK;
    char message[STATUS_MESSAGE_BYTES];
#pragma omp parallel if (count > 1)
    {
        omp_set_num_threads(1); // until the region ends
        Shift shift = {0}, *outer_shift = current_shift;
        current_shift = &shift;
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < count; i++) {
            const Status status = i < first_failed ? work(context, i) : OK;
            if (status == OK) continue;
#pragma omp critical
            if (i < first_failed) {
                first_failed = i;
                failure = status;
                snprintf(message, sizeof message, "%s", status_message());
            }
        }
        current_shift = outer_shift;
        if (shift.has_blocked_signals) signal_mask_restore(&shift.earlier_mask);
    }
    if (failure != OK) status_record("%s", message);
    return failure;
}
