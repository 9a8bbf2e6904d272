// Most MPI libraries move data only during their own calls, so a thread looks in on the sum at
// intervals. It sleeps in between, because every core is busy.
#include "comm/background_sum.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/ticker.h"
#include "comm/mpi_call.h"
#include "comm/node.h"

enum { MOST_PIECES = 256, POLLS_PER_TICK = 8, FEWEST_NODES_IN_A_RING = 4 };
static const double TICK_SECONDS = 1e-3;

struct BackgroundSum {
    float *shared, *terms; // summing in place would make Open MPI choose a slower algorithm
    size_t count, piece;
    double started;

    pthread_mutex_t turn; // for MPI, and for what follows
    MPI_Request *requests;
    MPI_Status *statuses; // unread, but GCC warns of MPICH's MPI_STATUSES_IGNORE
    int pending, error;
};

static BackgroundTotals totals;

bool background_sum_is_possible(void) {
    return node_count() > 1 && mpi_threads_may_take_turns();
}

static void look_in(void *context) {
    BackgroundSum *sum = context;
    pthread_mutex_lock(&sum->turn);
    for (int poll = 0; poll < POLLS_PER_TICK && sum->pending && sum->error == MPI_SUCCESS; poll++) {
        int done = 0;
        sum->error = MPI_Testall(sum->pending, sum->requests, &done, sum->statuses);
        if (done) sum->pending = 0;
    }
    pthread_mutex_unlock(&sum->turn);
}

Status background_sum_create(Pool *pool, BackgroundSum **created, float *shared, size_t count) {
    *created = NULL;
    if (node_rank() != 0) return OK;
    TRY(POOL_ALLOC(pool, created, 1));
    BackgroundSum *sum = *created;
    // Among few nodes Open MPI sends each piece whole, and among more it cuts it up for a ring.
    const size_t piece = EAGER_FLOATS * (node_count() < FEWEST_NODES_IN_A_RING ? 1 : node_count());
    *sum =
        (BackgroundSum){.shared = shared,
                        .count = count,
                        .piece = min_size(max_size(piece, divide_up(count, MOST_PIECES)), INT_MAX),
                        .turn = PTHREAD_MUTEX_INITIALIZER,
                        .error = MPI_SUCCESS};
    TRY(POOL_ALLOC(pool, &sum->terms, count));
    TRY(POOL_ALLOC(pool, &sum->requests, divide_up(count, sum->piece)));
    TRY(POOL_ALLOC(pool, &sum->statuses, divide_up(count, sum->piece)));
    return ticker_start(pool, TICK_SECONDS, look_in, sum);
}

static Status post_pieces(BackgroundSum *sum) {
    int posted = 0;
    for (size_t first = 0; first < sum->count; first += sum->piece)
        TRY(MPI_CALL(MPI_Iallreduce(sum->terms + first, sum->shared + first,
                                    (int)min_size(sum->piece, sum->count - first), MPI_FLOAT,
                                    MPI_SUM, node_leaders(), &sum->requests[posted++])));
    sum->pending = posted;
    return OK;
}

Status background_sum_start(BackgroundSum *sum) {
    if (!sum) return OK;
    memcpy(sum->terms, sum->shared, sum->count * sizeof(float));
    pthread_mutex_lock(&sum->turn);
    const Status posted = post_pieces(sum);
    pthread_mutex_unlock(&sum->turn);
    sum->started = clock_seconds();
    return posted;
}

Status background_sum_finish(BackgroundSum *sum) {
    if (!sum) return OK;
    totals.bytes += (double)sum->count * sizeof(float);
    totals.seconds += clock_seconds() - sum->started;
    mpi_call_begins();
    pthread_mutex_lock(&sum->turn);
    const int pending = sum->pending;
    sum->pending = 0;
    pthread_mutex_unlock(&sum->turn);
    TRY(mpi_call_ended(sum->error, "MPI_Testall"));
    return MPI_CALL(MPI_Waitall(pending, sum->requests, sum->statuses));
}

BackgroundTotals background_sum_totals(void) {
    return totals;
}
