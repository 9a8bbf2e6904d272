#include "comm/comm.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "comm/ending.h"
#include "comm/launcher.h"
#include "comm/mpi_call.h"
#include "comm/node.h"

enum { LARGEST_MESSAGE = 1 << 27 }; // elements

static bool running;
static int world_rank, world_size = 1, thread_level;
static double call_began, seconds_in_calls, seconds_at_barriers;

static _Atomic uint64_t crossings;
static uint64_t small_sums;

// Only the main thread writes the count, so it needs no locked instruction.
static void count_crossing(void) {
    atomic_store_explicit(&crossings, comm_crossings() + 1, memory_order_relaxed);
}

void mpi_call_begins(void) {
    count_crossing();
    call_began = clock_seconds();
}

Status mpi_call_ended(int code, const char *call) {
    count_crossing();
    seconds_in_calls += clock_seconds() - call_began;
    if (code == MPI_SUCCESS) return OK;
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    if (MPI_Error_string(code, reason, &length) != MPI_SUCCESS) length = 0;
    return FAIL("%.*s failed on rank %d: %.*s", (int)strcspn(call, "("), call, world_rank, length,
                reason);
}

bool mpi_is_running(void) {
    return running;
}

bool mpi_threads_may_take_turns(void) {
    return running && thread_level >= MPI_THREAD_SERIALIZED;
}

// A lone process skips MPI_Init, which would cost it a third of a second and a helper daemon.
Status comm_start(void) {
    if (!launcher_started_this()) return OK;
    TRY(MPI_CALL(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &thread_level)));
    TRY(MPI_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)));
    TRY(MPI_CALL(MPI_Comm_rank(MPI_COMM_WORLD, &world_rank)));
    TRY(MPI_CALL(MPI_Comm_size(MPI_COMM_WORLD, &world_size)));
    TRY(ending_prepare());
    running = true;
    if (world_size == 1 && launcher_ranks() > 1)
        return FAIL(
            "the launcher started %ld ranks, but %s has not joined them, so each would work "
            "alone; use this MPI's own mpirun, or srun with the --mpi that it was built for",
            launcher_ranks(), comm_library());
    return node_start();
}

Status comm_finish(void) {
    if (!running) return OK;
    TRY(comm_barrier()); // a rank that has failed must not find the others inside MPI_Finalize
    running = false;
    return MPI_CALL(MPI_Finalize());
}

int comm_rank(void) {
    return world_rank;
}

int comm_size(void) {
    return world_size;
}

Range comm_share(size_t total) {
    return range_part(total, world_rank, world_size);
}

// The fences order what ranks write to the memory that they share.
Status mpi_barrier(MPI_Comm ranks) {
    const double before = seconds_in_calls;
    atomic_thread_fence(memory_order_seq_cst);
    TRY(MPI_CALL(MPI_Barrier(ranks)));
    atomic_thread_fence(memory_order_seq_cst);
    seconds_at_barriers += seconds_in_calls - before;
    return OK;
}

Status comm_barrier(void) {
    return world_size > 1 ? mpi_barrier(MPI_COMM_WORLD) : OK;
}

Status mpi_allreduce(void *values, size_t count, MPI_Datatype type, MPI_Op operation,
                     MPI_Comm ranks) {
    if (world_size == 1) return OK;
    int element_bytes;
    TRY(MPI_CALL(MPI_Type_size(type, &element_bytes)));
    for (size_t done = 0; done < count; done += LARGEST_MESSAGE)
        TRY(MPI_CALL(MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * element_bytes,
                                   (int)min_size(count - done, LARGEST_MESSAGE), type, operation,
                                   ranks)));
    return OK;
}

Status comm_sum(double *values, size_t count) {
    small_sums++;
    return mpi_allreduce(values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

Status comm_min(double *values, size_t count) {
    return mpi_allreduce(values, count, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
}

Status comm_max(double *values, size_t count) {
    return mpi_allreduce(values, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

Status comm_broadcast(void *data, size_t bytes, int root) {
    for (size_t done = 0; world_size > 1 && done < bytes; done += LARGEST_MESSAGE)
        TRY(MPI_CALL(MPI_Bcast((char *)data + done, (int)min_size(bytes - done, LARGEST_MESSAGE),
                               MPI_BYTE, root, MPI_COMM_WORLD)));
    return OK;
}

Status comm_broadcast_block(Pool *pool, void *address, size_t bytes) {
    char *block = NULL;
    TRY(comm_broadcast(&bytes, sizeof bytes, 0));
    if (world_rank == 0)
        memcpy(&block, address, sizeof block);
    else if (bytes)
        TRY(POOL_ALLOC(pool, &block, bytes));
    memcpy(address, &block, sizeof block);
    return comm_broadcast(block, bytes, 0);
}

Status comm_broadcast_text(Pool *pool, const char **text) {
    return comm_broadcast_block(pool, text, world_rank == 0 && *text ? strlen(*text) + 1 : 0);
}

// Lays the texts end to end, each with its zero.
static Status join_texts(Pool *pool, char **joined, size_t *bytes, const char *const *texts,
                         size_t count) {
    *bytes = 0;
    for (size_t i = 0; i < count; i++)
        *bytes += strlen(texts[i]) + 1;
    TRY(POOL_ALLOC(pool, joined, *bytes));
    char *end = *joined;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, texts[i]) + 1;
    return OK;
}

Status comm_broadcast_texts(Pool *pool, const char ***texts, size_t *count) {
    if (world_size == 1) return OK;
    SCOPED_POOL(scratch);
    char *joined = NULL;
    size_t bytes = 0;
    if (world_rank == 0) TRY(join_texts(&scratch, &joined, &bytes, *texts, *count));
    TRY(comm_broadcast(count, sizeof *count, 0));
    TRY(comm_broadcast_block(pool, &joined, bytes));
    if (world_rank == 0) return OK;
    TRY(POOL_ALLOC(pool, texts, *count));
    for (size_t i = 0; joined && i < *count; i++, joined += strlen(joined) + 1)
        (*texts)[i] = joined;
    return OK;
}

static Status pass_bytes(void *data, size_t bytes, int sender) {
    for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE) {
        const int count = (int)min_size(bytes - done, LARGEST_MESSAGE);
        char *at = (char *)data + done;
        if (world_rank == sender)
            TRY(MPI_CALL(MPI_Ssend(at, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD)));
        else
            TRY(MPI_CALL(
                MPI_Recv(at, count, MPI_BYTE, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)));
    }
    return OK;
}

Status comm_pass_to_first(Pool *pool, const char **bytes, size_t *length, int sender) {
    if (sender == 0 || (world_rank != 0 && world_rank != sender)) return OK;
    TRY(pass_bytes(length, sizeof *length, sender));
    if (world_rank == 0) TRY(POOL_ALLOC(pool, bytes, *length));
    return pass_bytes((char *)*bytes, *length, sender);
}

Status comm_gather_shares(void *items, size_t total, size_t item_bytes) {
    if (world_size == 1 || item_bytes == 0) return OK;
    if (total > INT_MAX || item_bytes > INT_MAX)
        return FAIL("%zu items of %zu bytes are too many to gather", total, item_bytes);
    SCOPED_POOL(scratch);
    int *counts, *firsts;
    TRY(POOL_ALLOC(&scratch, &counts, world_size));
    TRY(POOL_ALLOC(&scratch, &firsts, world_size));
    for (int rank = 0; rank < world_size; rank++) {
        const Range share = range_part(total, rank, world_size);
        counts[rank] = (int)share.count;
        firsts[rank] = (int)share.first;
    }
    MPI_Datatype item;
    TRY(MPI_CALL(MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item)));
    TRY(MPI_CALL(MPI_Type_commit(&item)));
    TRY(MPI_CALL(
        MPI_Allgatherv(MPI_IN_PLACE, 0, item, items, counts, firsts, item, MPI_COMM_WORLD)));
    return MPI_CALL(MPI_Type_free(&item));
}

Status comm_agree(Status status) {
    double lowest_failed = status == OK ? world_size : world_rank;
    TRY(comm_min(&lowest_failed, 1));
    if (lowest_failed == world_size) return OK;
    struct {
        Status status;
        char message[STATUS_MESSAGE_BYTES];
    } failure = {.status = status};
    memcpy(failure.message, status_message(), sizeof failure.message);
    TRY(comm_broadcast(&failure, sizeof failure, (int)lowest_failed));
    status_record("%s", failure.message);
    return failure.status;
}

double comm_seconds(void) {
    return seconds_in_calls;
}

double comm_waiting_seconds(void) {
    return seconds_at_barriers;
}

uint64_t comm_sum_count(void) {
    return small_sums;
}

uint64_t comm_crossings(void) {
    return atomic_load_explicit(&crossings, memory_order_relaxed);
}

const char *comm_library(void) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    if (MPI_Get_library_version(version, &length) != MPI_SUCCESS) return "unknown MPI";
    version[strcspn(version, ",\n")] = '\0';
    return version;
}
