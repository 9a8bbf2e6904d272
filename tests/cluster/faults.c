// For LD_PRELOAD: the faults of a cluster that one machine does not have. FAULT lists them.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mpi.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static bool has_fault(const char *name) {
    const char *faults = getenv("FAULT");
    return faults && strstr(faults, name);
}

// Paths under FAULT_ROOT stand in for those of the same name in /proc and /sys.
static const char *stand_in(char buffer[PATH_MAX], const char *path) {
    const char *root = getenv("FAULT_ROOT");
    if (!root || path[0] != '/') return path;
    snprintf(buffer, PATH_MAX, "%s%s", root, path);
    return access(buffer, F_OK) == 0 ? buffer : path;
}

FILE *fopen(const char *restrict path, const char *restrict mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return real(stand_in((char[PATH_MAX]){0}, path), mode);
}

// MPI-IO takes every file system for NFS.
int statfs(const char *path, struct statfs *info) {
    const int result = (int)syscall(SYS_statfs, path, info);
    if (result == 0 && has_fault("nfs")) info->f_type = NFS_SUPER_MAGIC;
    return result;
}

int fcntl(int descriptor, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (!has_fault("no-locks") || (command != F_SETLK && command != F_SETLKW))
        return (int)syscall(SYS_fcntl, descriptor, command, argument);
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) > 0) fprintf(stderr, "no lock on %s\n", path);
    errno = ENOLCK;
    return -1;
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

// A checkpoint takes three seconds to get its name.
int rename(const char *from, const char *to) {
    if (has_fault("slow-commit") && strstr(to, "checkpoint-")) sleep(3);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// The others are still reading the roll call when rank 0 has finished with it.
int stat(const char *restrict path, struct stat *restrict info) {
    if (has_fault("slow-marks") && strstr(path, ".roll-call/")) {
        int rank;
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank > 0) usleep(80000);
    }
    return fstatat(AT_FDCWD, stand_in((char[PATH_MAX]){0}, path), info, 0);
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

// As under SLURM's PMI-1: MPI_Init finds the other ranks, but only srun's variables show them.
static const char *const launcher_signs[] = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK"};
static const char *hidden_signs[2];

__attribute__((constructor)) static void hide_launcher(void) {
    for (int i = 0; has_fault("pmi-1") && i < 2; i++) {
        hidden_signs[i] = getenv(launcher_signs[i]);
        unsetenv(launcher_signs[i]);
    }
}

int MPI_Init_thread(int *count, char ***words, int wanted, int *granted) {
    for (int i = 0; i < 2; i++)
        if (hidden_signs[i]) setenv(launcher_signs[i], hidden_signs[i], true);
    return PMPI_Init_thread(count, words, wanted, granted);
}

int MPI_Get_library_version(char *version, int *length) {
    const int code = PMPI_Get_library_version(version, length);
    if (getenv("FAULT_MPI")) *length = sprintf(version, "%s", getenv("FAULT_MPI"));
    return code;
}

// Says that a file was opened through MPI-IO, and by which name.
int MPI_File_open(MPI_Comm ranks, const char *name, int mode, MPI_Info hints, MPI_File *file) {
    const int code = PMPI_File_open(ranks, name, mode, hints, file);
    if (has_fault("told-opens") && code == MPI_SUCCESS) fprintf(stderr, "MPI-IO: %s\n", name);
    return code;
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
