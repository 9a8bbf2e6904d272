#include "comm/piecewise_sum.h"

#include <string.h>

#include "comm/mpi_call.h"
#include "comm/node.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Test
static int post_pieces(PiecewiseSum *sum) {
    const size_t end =
        min_size(sum->finished + PIECES_IN_FLIGHT, divide_up(sum->count, sum->piece));
    int code = MPI_SUCCESS;
    for (; code == MPI_SUCCESS && sum->posted < end; sum->posted++) {
        Flight *flight = &sum->flights[sum->posted % PIECES_IN_FLIGHT];
        const size_t first = sum->posted * sum->piece;
        const size_t count = min_size(sum->piece, sum->count - first);
        memcpy(flight->terms, sum->values + first, count * sizeof(float));
        code = MPI_Iallreduce(flight->terms, sum->values + first, (int)count, MPI_FLOAT, MPI_SUM,
                              node_leaders(), &flight->request);
    }
    return code;
}

int piecewise_sum_start(PiecewiseSum *sum, float *values, size_t count) {
    sum->values = values;
    sum->count = count;
    sum->piece = node_count() < FEWEST_NODES_THAT_HALVE ? EAGER_FLOATS : LARGEST_PIECE;
    sum->posted = sum->finished = 0;
    return post_pieces(sum);
}

int piecewise_sum_advance(PiecewiseSum *sum) {
    int code = MPI_SUCCESS;
    while (code == MPI_SUCCESS && sum->finished < sum->posted) {
        Flight *oldest = &sum->flights[sum->finished % PIECES_IN_FLIGHT];
        int is_done = 0;
        code = MPI_Test(&oldest->request, &is_done, MPI_STATUS_IGNORE);
        if (code != MPI_SUCCESS || !is_done) break;
        sum->finished++;
        code = post_pieces(sum);
    }
    return code;
}

int piecewise_sum_finish(PiecewiseSum *sum) {
    int code = MPI_SUCCESS;
    while (code == MPI_SUCCESS && sum->finished < sum->posted)
        code = piecewise_sum_advance(sum);
    return code;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
