// For LD_PRELOAD: the faults of a cluster that one machine does not have. FAULT lists them.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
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

typedef void FenceEnded(int status, void *context);
typedef int Fence(const void *ranks, size_t rank_count, const void *options, size_t option_count,
                  FenceEnded *ended, void *context);
static struct {
    FenceEnded *ended;
    int status;
    void *context;
} late;

static void *end_fence(void *unused) {
    usleep(500000);
    late.ended(late.status, late.context);
    return unused;
}

static void end_fence_late(int status, void *context) {
    pthread_t thread; // PMIx's own must go on serving
    late.status = status;
    late.context = context;
    if (pthread_create(&thread, NULL, end_fence, NULL) != 0) abort();
}

// Rank 0 learns late that a barrier inside MPI_Init is over, as on a busy node.
int PMIx_Fence_nb(const void *ranks, size_t rank_count, const void *options, size_t option_count,
                  FenceEnded *ended, void *context) {
    Fence *fence = dlsym(dlopen("libpmix.so.2", RTLD_LAZY), "PMIx_Fence_nb");
    const char *rank = getenv("PMIX_RANK");
    const bool is_late = has_fault("late-fence") && rank && strcmp(rank, "0") == 0;
    late.ended = ended;
    return fence(ranks, rank_count, options, option_count, is_late ? end_fence_late : ended,
                 context);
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
