#include "cli/machine.h"

#include "base/log.h"
#include "comm/comm.h"
#include "comm/node.h"
#include "kernel/gemm.h"

enum { EFFICIENT_SHARD = 8 };

Status machine_start(ThreadPlan *plan, const MachineOptions *options) {
    if (options->node_ranks) TRY(node_limit_size((int)options->node_ranks));
    return threads_start(plan, (int)options->threads);
}

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

void machine_print(const ThreadPlan *plan, int64_t batch) {
    const int ranks = comm_size();
    printf("machine    %d rank%s x %d thread%s on %d host%s; %s\n", ranks, plural(ranks),
           plan->threads, plural(plan->threads), host_count(), plural(host_count()),
           gemm_library());
    if (gemm_advice()) log_note("%s", gemm_advice());
    if (batch < ranks)
        log_note("--batch %lld leaves %lld of the %d ranks idle; raise it, or use fewer ranks with "
                 "more --threads",
                 (long long)batch, (long long)(ranks - batch), ranks);
    else if (ranks > 1 && batch < (int64_t)EFFICIENT_SHARD * ranks)
        log_note("--batch %lld gives each rank under %d samples, so it will mostly wait; raise it, "
                 "or use fewer ranks with more --threads",
                 (long long)batch, EFFICIENT_SHARD);
    if (plan->oversubscribed)
        log_note(
            "threads outnumber the cores that they may use (rank 0 has %d), which is slow; use "
            "fewer, or mpirun --map-by slot:PE=<threads>",
            plan->allowed_cores);
}
