// For LD_PRELOAD: the faults of a cluster that one machine does not have. FAULT names one.
#include <errno.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

int flock(int descriptor, int operation) {
    if (fault_is("local-locks")) return 0;
    if (!fault_is("no-locks")) return (int)syscall(SYS_flock, descriptor, operation);
    errno = ENOSYS;
    return -1;
}

// Only the first flush is slow: it makes headway, a little at a time, for three seconds.
int fsync(int descriptor) {
    static int pauses;
    for (; fault_is("slow-disk") && pauses < 300; pauses++)
        usleep(10000);
    while (fault_is("hung-disk"))
        pause();
    return (int)syscall(SYS_fsync, descriptor);
}

int MPI_Allreduce(const void *terms, void *sums, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool are_gradients = type == MPI_FLOAT;
    while (fault_is("hung-network") && are_gradients)
        pause();
    const int code = PMPI_Allreduce(terms, sums, count, type, operation, ranks);
    if (fault_is("wrong-sum") && are_gradients && rank == 1) *(float *)sums *= 1.001f;
    return code;
}
