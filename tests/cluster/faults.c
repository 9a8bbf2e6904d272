// For LD_PRELOAD: the faults of a cluster that one machine does not have. FAULT lists them.
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool has_fault(const char *name) {
    const char *faults = getenv("FAULT");
    return faults && strstr(faults, name);
}

int flock(int descriptor, int operation) {
    if (has_fault("local-locks")) return 0;
    if (!has_fault("no-locks")) return (int)syscall(SYS_flock, descriptor, operation);
    errno = ENOSYS;
    return -1;
}

// Only the first flush is slow: it makes headway, a little at a time, for three seconds.
int fsync(int descriptor) {
    static int pauses;
    for (; has_fault("slow-disk") && pauses < 300; pauses++)
        usleep(10000);
    while (has_fault("hung-disk"))
        pause();
    return (int)syscall(SYS_fsync, descriptor);
}

// The others are still reading the roll call when rank 0 has finished with it.
int stat(const char *restrict path, struct stat *restrict info) {
    if (has_fault("slow-marks") && strstr(path, ".roll-call/")) {
        int rank;
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank > 0) usleep(80000);
    }
    return fstatat(AT_FDCWD, path, info, 0);
}

void _exit(int status) {
    if (has_fault("slow-exit")) usleep(500000);
    _Exit(status);
}

int MPI_Allreduce(const void *terms, void *sums, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool are_gradients = type == MPI_FLOAT;
    while (has_fault("hung-network") && are_gradients)
        pause();
    const int code = PMPI_Allreduce(terms, sums, count, type, operation, ranks);
    if (has_fault("wrong-sum") && are_gradients && rank == 1) *(float *)sums *= 1.001f;
    return code;
}
