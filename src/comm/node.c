#include "comm/node.h"

#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/shm.h>

#include "comm/comm.h"
#include "comm/mpi_call.h"
#include "comm/piecewise_sum.h"

static MPI_Comm host, node, leaders; // leaders: rank 0 of each node
static int rank_in_node, ranks_in_node = 1, nodes = 1, hosts = 1;

static Status form_nodes(int largest) {
    int rank_in_host;
    TRY(MPI_CALL(MPI_Comm_rank(host, &rank_in_host)));
    TRY(MPI_CALL(MPI_Comm_split(host, rank_in_host / largest, 0, &node)));
    TRY(MPI_CALL(MPI_Comm_rank(node, &rank_in_node)));
    TRY(MPI_CALL(MPI_Comm_size(node, &ranks_in_node)));
    enum { OTHERS, LEADERS };
    const int group = rank_in_node == 0 ? LEADERS : OTHERS;
    TRY(MPI_CALL(MPI_Comm_split(MPI_COMM_WORLD, group, 0, &leaders)));
    // Counting first ranks counts the nodes and the hosts.
    double firsts[] = {rank_in_node == 0 ? 1 : 0, rank_in_host == 0 ? 1 : 0};
    TRY(comm_sum(firsts, COUNT_OF(firsts)));
    nodes = (int)firsts[0];
    hosts = (int)firsts[1];
    return OK;
}

Status node_start(void) {
    TRY(MPI_CALL(
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host)));
    return form_nodes(INT_MAX);
}

Status node_limit_size(int ranks) {
    if (!mpi_is_running()) return OK;
    TRY(MPI_CALL(MPI_Comm_free(&node)));
    TRY(MPI_CALL(MPI_Comm_free(&leaders)));
    return form_nodes(ranks);
}

MPI_Comm node_leaders(void) {
    return leaders;
}

int node_rank(void) {
    return rank_in_node;
}

int node_size(void) {
    return ranks_in_node;
}

int node_count(void) {
    return nodes;
}

int host_count(void) {
    return hosts;
}

Range node_share(size_t total) {
    return range_part(total, rank_in_node, ranks_in_node);
}

static void detach(void *memory) {
    (void)shmdt(memory);
}

static Status attach(Pool *pool, void **memory, int segment) {
    *memory = shmat(segment, NULL, 0);
    if ((intptr_t)*memory == -1)
        return FAIL_ERRNO("cannot share memory between ranks (--node-ranks 1 does without)");
    return pool_adopt(pool, *memory, detach);
}

static Status create_segment(Pool *pool, void **memory, int *segment, size_t bytes) {
    *segment = shmget(IPC_PRIVATE, max_size(bytes, 1), IPC_CREAT | 0600);
    if (*segment < 0) return FAIL_ERRNO("cannot get %.0f MB of shared memory", bytes / 1e6);
    const Status attached = attach(pool, memory, *segment);
    // Marked now, it goes with its last user however the job ends. Linux lets others still attach.
    if (shmctl(*segment, IPC_RMID, NULL) != 0) return FAIL_ERRNO("cannot mark shared memory");
    return attached;
}

// System V memory, not an MPI window: freeing a window is collective, which a failing rank cannot
// be, and windows live in /dev/shm, which containers keep small.
Status node_alloc(Pool *pool, void *address, size_t count, size_t element_bytes) {
    if (ranks_in_node == 1) return pool_alloc(pool, address, count, element_bytes);
    if (element_bytes && count > SIZE_MAX / element_bytes) return FAIL("out of memory");
    void *memory = NULL;
    int segment = -1;
    if (rank_in_node == 0) TRY(create_segment(pool, &memory, &segment, count * element_bytes));
    TRY(MPI_CALL(MPI_Bcast(&segment, 1, MPI_INT, 0, node)));
    if (rank_in_node != 0) TRY(attach(pool, &memory, segment));
    memcpy(address, &memory, sizeof memory);
    return node_barrier();
}

Status node_barrier(void) {
    return ranks_in_node > 1 ? mpi_barrier(node) : OK;
}

// Among many nodes a piece takes many rounds, so one after another they would mostly wait.
static Status sum_over_leaders(float *values, size_t count) {
    static PiecewiseSum pieces;
    if (nodes >= FEWEST_NODES_THAT_HALVE && count > LARGEST_PIECE) {
        TRY(MPI_CALL(piecewise_sum_start(&pieces, values, count)));
        return MPI_CALL(piecewise_sum_finish(&pieces));
    }
    for (size_t first = 0; first < count; first += LARGEST_PIECE)
        TRY(mpi_allreduce(values + first, min_size(LARGEST_PIECE, count - first), MPI_FLOAT,
                          MPI_SUM, leaders));
    return OK;
}

Status node_sum_across(float *shared, size_t count) {
    TRY(comm_barrier()); // of all ranks, so that waiting for the slowest is not timed as transfer
    if (rank_in_node == 0) TRY(sum_over_leaders(shared, count));
    // For the other ranks this is the transfer, so it is not timed as waiting.
    atomic_thread_fence(memory_order_seq_cst);
    TRY(MPI_CALL(MPI_Barrier(node)));
    atomic_thread_fence(memory_order_seq_cst);
    return OK;
}

Status host_sum(double *values, size_t count) {
    return mpi_allreduce(values, count, MPI_DOUBLE, MPI_SUM, host);
}
