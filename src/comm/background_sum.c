// Most MPI libraries move data only during their own calls, so a thread looks in on the sum at
// intervals. It sleeps in between, because every core is busy.
#include "comm/background_sum.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/ticker.h"
#include "comm/comm.h"
#include "comm/mpi_call.h"
#include "comm/node.h"
#include "comm/piecewise_sum.h"

enum { POLLS_PER_TICK = 8 };
static const double TICK_SECONDS = 1e-3;

struct BackgroundSum {
    float *shared;
    size_t count;
    double started;

    pthread_mutex_t turn; // for MPI, and for what follows
    PiecewiseSum pieces;
    int error;
};

static BackgroundTotals totals;

// Open MPI used to grant MPI_THREAD_SERIALIZED and yet tell UCX that there is one thread. UCX then
// leaves out the flushes that a second thread needs, and data on InfiniBand may be corrupted
// (github.com/open-mpi/ompi/pull/12577). The fix is in 4.1.7 too, but vendors shipped builds from
// before it under that number.
static Status find_single_threaded_ucx(bool *is_found) {
    *is_found = false;
    if (strverscmp(comm_library(), "Open MPI v5.0.4") >= 0) return OK;
    int level, index;
    TRY(MPI_CALL(MPI_T_init_thread(MPI_THREAD_SERIALIZED, &level)));
    // Only the transport that is in use keeps its settings, and only Open MPI has this one.
    *is_found = MPI_T_cvar_get_index("pml_ucx_priority", &index) == MPI_SUCCESS;
    return MPI_CALL(MPI_T_finalize());
}

Status background_sum_is_possible(bool *answer) {
    bool is_unsafe = false;
    *answer = false;
    if (node_count() == 1 || !mpi_threads_may_take_turns()) return OK;
    // Asking makes Open MPI load all its plug-ins, so one rank does it.
    if (comm_rank() == 0) TRY(find_single_threaded_ucx(&is_unsafe));
    TRY(comm_broadcast(&is_unsafe, sizeof is_unsafe, 0));
    *answer = !is_unsafe;
    return OK;
}

static void look_in(void *context) {
    BackgroundSum *sum = context;
    pthread_mutex_lock(&sum->turn);
    for (int poll = 0; poll < POLLS_PER_TICK && sum->error == MPI_SUCCESS; poll++)
        sum->error = piecewise_sum_advance(&sum->pieces);
    pthread_mutex_unlock(&sum->turn);
}

Status background_sum_create(Pool *pool, BackgroundSum **created, float *shared, size_t count) {
    *created = NULL;
    if (node_rank() != 0) return OK;
    TRY(POOL_ALLOC(pool, created, 1));
    BackgroundSum *sum = *created;
    sum->shared = shared;
    sum->count = count;
    sum->turn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sum->error = MPI_SUCCESS;
    return ticker_start(pool, TICK_SECONDS, look_in, sum);
}

Status background_sum_start(BackgroundSum *sum) {
    if (!sum) return OK;
    mpi_call_begins();
    pthread_mutex_lock(&sum->turn);
    const int code = sum->error = piecewise_sum_start(&sum->pieces, sum->shared, sum->count);
    pthread_mutex_unlock(&sum->turn);
    sum->started = clock_seconds();
    return mpi_call_ended(code, "MPI_Iallreduce");
}

Status background_sum_finish(BackgroundSum *sum) {
    if (!sum) return OK;
    totals.bytes += (double)sum->count * sizeof(float);
    totals.seconds += clock_seconds() - sum->started;
    mpi_call_begins();
    pthread_mutex_lock(&sum->turn);
    if (sum->error == MPI_SUCCESS) sum->error = piecewise_sum_finish(&sum->pieces);
    const int code = sum->error;
    pthread_mutex_unlock(&sum->turn);
    return mpi_call_ended(code, "MPI_Iallreduce");
}

BackgroundTotals background_sum_totals(void) {
    return totals;
}
