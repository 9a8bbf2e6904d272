// A rank that waits inside MPI cannot ask the others anything through MPI, so a thread in each rank
// holds a roll call in a folder of the run. Ranks that have waited a while each keep a file there
// fresh, and ranks that are at work touch the folder. When the folder has been still for the whole
// time-out, the ranks without a fresh file are the stalled ones. One rank says so and leaves a
// verdict there, at which the others exit in silence. A job that runs well writes nothing.
#include "cli/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/ticker.h"
#include "comm/comm.h"

enum { TICKS_PER_TIMEOUT = 10, MOST_NAMED = 4 };

typedef struct {
    char text[64];
} HostName;

typedef struct {
    char text[PATH_MAX];
} Path;

typedef struct {
    const char *folder, *verdict; // of the roll call
    double earlier_verdict;       // when an earlier job left one, or 0; NAN until the first tick
    double timeout;
    HostName *hosts;      // [ranks]
    clockid_t main_clock; // the processor time of the main thread

    // As of the last tick.
    uint64_t crossings;
    double main_seconds, folder_touched;
    bool is_marked;
    int still_ticks;

    // For the second thread, which watches the first.
    atomic_int ticks_since_roll_call;
} Watchdog;

static atomic_bool is_stepping;

void watchdog_set_stepping(bool stepping) {
    atomic_store_explicit(&is_stepping, stepping, memory_order_relaxed);
}

static double seconds_of(struct timespec time) {
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// On the file system's clock; NAN if there is no such file.
static double touched_at(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 ? seconds_of(info.st_mtim) : NAN;
}

static Path mark_of(const Watchdog *dog, int rank) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%d", dog->folder, rank);
    return path;
}

static bool touch(const char *path) {
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return false;
    const bool touched = futimens(file, NULL) == 0;
    return close(file) == 0 && touched;
}

static bool mark_as_waiting(const Watchdog *dog) {
    return (mkdir(dog->folder, 0777) == 0 || errno == EEXIST) &&
           touch(mark_of(dog, comm_rank()).text);
}

// The folder goes with its last mark.
static void remove_mark(const Watchdog *dog) {
    (void)unlink(mark_of(dog, comm_rank()).text);
    (void)rmdir(dog->folder);
}

static bool is_waiting(const Watchdog *dog, int rank, double now) {
    return now - touched_at(mark_of(dog, rank).text) < dog->timeout / 2;
}

static void report(const Watchdog *dog, const char *what) {
    fprintf(stderr,
            "wgan_dist: error: %s for %s (--stall-timeout), so the job is ended; run it again to "
            "continue from the last checkpoint\n",
            what, duration_of(dog->timeout).text);
}

// MPI belongs to the main thread, so this only exits, and the launcher ends the other ranks.
_Noreturn static void end_job(const Watchdog *dog, const char *what) {
    report(dog, what);
    _exit(FAILED);
}

// The lowest rank that is waiting speaks for all. It leaves the marks, which others may be reading.
static void name_stalled_ranks(const Watchdog *dog) {
    const double now = touched_at(mark_of(dog, comm_rank()).text);
    char what[STATUS_MESSAGE_BYTES];
    int stalled = 0, length = 0;
    for (int rank = 0; rank < comm_size(); rank++) {
        if (is_waiting(dog, rank, now)) {
            if (rank < comm_rank()) return;
        } else if (++stalled <= MOST_NAMED) {
            length += snprintf(what + length, sizeof what - length, "%srank %d on %s",
                               length ? ", " : "", rank, dog->hosts[rank].text);
        }
    }
    if (stalled > MOST_NAMED)
        length +=
            snprintf(what + length, sizeof what - length, " and %d more", stalled - MOST_NAMED);
    const char *subject = stalled == 1 ? " has" : " have";
    if (stalled == 0) subject = "every rank is waiting in MPI: the network has";
    snprintf(what + length, sizeof what - length, "%s stalled", subject);
    report(dog, what); // first, since the launcher kills this rank when another has left
    (void)touch(dog->verdict);
    _exit(FAILED);
}

// Where all ranks would say the same, rank 0 is given the time to say it first.
static bool is_overdue(int ticks) {
    return ticks > (comm_rank() == 0 ? 1 : 2) * TICKS_PER_TIMEOUT;
}

static void keep_waiting(Watchdog *dog) {
    if (touched_at(dog->verdict) > dog->earlier_verdict) _exit(FAILED);
    dog->is_marked = mark_as_waiting(dog);
    const double touched = touched_at(dog->folder);
    if (dog->is_marked && touched != dog->folder_touched) dog->still_ticks = 0;
    dog->folder_touched = touched;
    if (++dog->still_ticks > TICKS_PER_TIMEOUT && dog->is_marked) name_stalled_ranks(dog);
    if (!dog->is_marked && is_stepping && is_overdue(dog->still_ticks))
        end_job(dog, "some rank has stalled");
}

static void stop_waiting(Watchdog *dog) {
    if (dog->is_marked) remove_mark(dog);
    dog->is_marked = false;
    dog->still_ticks = 0;
}

// This also takes away what an earlier job left when it was ended.
static void clear_roll_call(void *context) {
    const Watchdog *dog = context;
    if (comm_rank() == 0) (void)unlink(dog->verdict);
    remove_mark(dog);
}

static void hold_roll_call(void *context) {
    Watchdog *dog = context;
    if (isnan(dog->earlier_verdict)) dog->earlier_verdict = fmax(touched_at(dog->verdict), 0);
    struct timespec used = {0};
    (void)clock_gettime(dog->main_clock, &used);
    const uint64_t crossings = comm_crossings();
    const bool is_inside_mpi = crossings % 2 == 1;
    if (is_inside_mpi && crossings == dog->crossings) {
        keep_waiting(dog);
    } else {
        stop_waiting(dog);
        // This fails, as it should, while no rank is waiting.
        if (!is_stepping && seconds_of(used) > dog->main_seconds)
            (void)utimensat(AT_FDCWD, dog->folder, NULL, 0);
    }
    dog->crossings = crossings;
    dog->main_seconds = seconds_of(used);
    dog->ticks_since_roll_call = 0;
}

// A file system that hangs stops the roll call as well.
static void watch_roll_call(void *context) {
    static uint64_t crossings;
    Watchdog *dog = context;
    if (crossings != comm_crossings()) dog->ticks_since_roll_call = 0;
    crossings = comm_crossings();
    if (is_overdue(++dog->ticks_since_roll_call))
        end_job(dog, "the file system of the run folder has stalled");
}

Status watchdog_start(Pool *pool, const char *run_folder, double timeout) {
    if (timeout == 0 || comm_size() == 1) return OK;
    Watchdog *dog;
    TRY(POOL_ALLOC(pool, &dog, 1));
    dog->timeout = timeout;
    dog->earlier_verdict = NAN;
    TRY(pool_format(pool, &dog->folder, "%s/.roll-call", run_folder));
    TRY(pool_format(pool, &dog->verdict, "%s/verdict", dog->folder));
    TRY(POOL_ALLOC(pool, &dog->hosts, comm_size()));
    if (gethostname(dog->hosts[comm_rank()].text, sizeof(HostName) - 1) != 0 &&
        errno != ENAMETOOLONG)
        return FAIL_ERRNO("cannot name this host");
    TRY(comm_gather_shares(dog->hosts, comm_size(), sizeof(HostName)));
    errno = pthread_getcpuclockid(pthread_self(), &dog->main_clock);
    if (errno) return FAIL_ERRNO("cannot read the processor time");
    TRY(pool_adopt(pool, dog, clear_roll_call));
    TRY(ticker_start(pool, timeout / TICKS_PER_TIMEOUT, hold_roll_call, dog));
    return ticker_start(pool, timeout / TICKS_PER_TIMEOUT, watch_roll_call, dog);
}
