#include "comm/ending.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "comm/mpi_call.h"

enum {
    POLL_MICROSECONDS = 200,
    PRINTING_MILLISECONDS = 200, // for the launcher to pass on the last lines printed
    ARRIVAL_SECONDS = 1,         // for the other ranks to meet the same failure
    REPORT_SECONDS = 5,          // for rank 0 to print it
    KILL_SECONDS = 10,           // for the launcher to end this rank
};
static const double NOTICE_SECONDS = 0.5; // for a lower rank to say that it has failed too

static MPI_Comm failure_channel; // apart from the world, where other calls may be pending
static int hydra_socket = -1;

Status ending_prepare(void) {
    const char *socket = getenv("PMI_FD");
    if (socket && getenv("MPI_LOCALNRANKS")) hydra_socket = (int)strtol(socket, NULL, 10);
    return MPI_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &failure_channel));
}

// Once MPICH's launcher, Hydra, has passed on a signal, it may report 0 whatever the ranks exit
// with. It does report an abort's status. MPI_Abort sends this line, but is not safe in a handler.
void comm_report_early_stop(void) {
    _Static_assert(STOPPED_EARLY == 75, "the line below spells it out");
    static const char line[] = "cmd=abort exitcode=75\n";
    if (hydra_socket < 0 || comm_rank() != 0) return;
    (void)poll(NULL, 0, PRINTING_MILLISECONDS); // an abort may overtake the last lines printed
    if (write(hydra_socket, line, sizeof line - 1) > 0)
        sleep(KILL_SECONDS); // Hydra now ends every rank
}

// The job is ending in the three functions below, so an MPI error only shortens a wait.

static bool all_ranks_arrive_within(double seconds) {
    MPI_Request arrival;
    int arrived = 0;
    if (MPI_Ibarrier(failure_channel, &arrival) != MPI_SUCCESS) return false;
    for (const double end = clock_seconds() + seconds; !arrived && clock_seconds() < end;) {
        if (MPI_Test(&arrival, &arrived, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
        usleep(POLL_MICROSECONDS);
    }
    return arrived;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Request_free
static bool lower_rank_has_failed(void) {
    for (int rank = comm_rank() + 1; rank < comm_size(); rank++) {
        MPI_Request notice;
        if (MPI_Isend(NULL, 0, MPI_BYTE, rank, 0, failure_channel, &notice) != MPI_SUCCESS ||
            MPI_Request_free(&notice) != MPI_SUCCESS)
            break;
    }
    int noticed = 0;
    for (const double end = clock_seconds() + NOTICE_SECONDS; !noticed && clock_seconds() < end;
         usleep(POLL_MICROSECONDS))
        if (MPI_Iprobe(MPI_ANY_SOURCE, 0, failure_channel, &noticed, MPI_STATUS_IGNORE)) break;
    return noticed;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

// Never finalises: after a failed HDF5 close, MPI_Finalize crashes.
_Noreturn void comm_exit_failed(Status status, void (*report)(void)) {
    if (!mpi_is_running() || all_ranks_arrive_within(ARRIVAL_SECONDS)) {
        if (comm_rank() == 0) report();
        // The first rank to leave makes the launcher kill the rest, so wait for the report.
        if (mpi_is_running()) (void)all_ranks_arrive_within(REPORT_SECONDS);
        _exit(status);
    }
    if (lower_rank_has_failed())
        sleep(KILL_SECONDS); // that rank reports, and ends this one meanwhile
    report();
    (void)MPI_Abort(MPI_COMM_WORLD, status);
    _exit(status);
}
