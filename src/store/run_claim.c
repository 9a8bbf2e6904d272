// The claim is a lock on the file .lock. Some Lustre and NFS mounts have no locks, or only within a
// host, so the holder also keeps rewriting the file with its host and a count. That
// heartbeat has the last word, because NFS can keep the lock of a host that has died.
#include "store/run_claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/ticker.h"

enum { BEAT_SECONDS = 2, SILENCE_SECONDS = 10, DYING_SECONDS = 2, LOOKS_PER_SECOND = 10 };
enum { MICROSECONDS_PER_LOOK = 1000000 / LOOKS_PER_SECOND, HOST_BYTES = 256 };

typedef struct {
    char text[HOST_BYTES + 32]; // "<host> <count>"; empty if the last holder has left in order
} Heartbeat;

struct Claim {
    const char *folder, *path;
    const char *host; // "<name>/<id of its boot>", so that it is another host after a crash
    int descriptor;
    unsigned long beats;
    double confirmed_at;
};

typedef enum { LOCK_IS_OURS, LOCK_IS_TAKEN, LOCKS_FAIL } Locking;

static Status refuse(const Claim *claim) {
    return FAIL("another job is training in %s; wait for it, or choose another --out",
                claim->folder);
}

static Status name_host(Pool *pool, Claim *claim) {
    char name[HOST_NAME_MAX + 1] = "", boot[sizeof "1234abcd"];
    if (gethostname(name, HOST_NAME_MAX) != 0) return FAIL_ERRNO("cannot name this host");
    file_read_start(boot, sizeof boot, "/proc/sys/kernel/random/boot_id");
    return pool_format(pool, &claim->host, "%s/%s", name, boot);
}

// The ranks of a job that has just been killed may take a moment to go.
static Locking lock(const Claim *claim) {
    for (int look = 0; look < DYING_SECONDS * LOOKS_PER_SECOND; look++) {
        if (flock(claim->descriptor, LOCK_EX | LOCK_NB) == 0) return LOCK_IS_OURS;
        if (errno != EWOULDBLOCK) return LOCKS_FAIL;
        usleep(MICROSECONDS_PER_LOOK);
    }
    return LOCK_IS_TAKEN;
}

// Opens the file anew, which makes NFS ask its server.
static Status read_heartbeat(Heartbeat *heartbeat, const Claim *claim) {
    SCOPED_POOL(scratch);
    FILE *file;
    TRY(file_open(&scratch, &file, claim->path, "re"));
    heartbeat->text[fread(heartbeat->text, 1, sizeof heartbeat->text - 1, file)] = '\0';
    return ferror(file) ? FAIL_ERRNO("cannot read %s", claim->path) : OK;
}

// Only a file that is certainly another counts, so that a passing fault ends no job.
static Status check_still_held(const Claim *claim) {
    struct stat ours, current;
    const int descriptor = open(claim->path, O_RDONLY | O_CLOEXEC); // makes NFS ask its server
    if (descriptor < 0) return OK;
    const bool is_replaced = fstat(claim->descriptor, &ours) == 0
                                 ? fstat(descriptor, &current) == 0 && current.st_ino != ours.st_ino
                                 : errno == ESTALE;
    (void)close(descriptor);
    if (!is_replaced) return OK;
    return FAIL("another job has taken over %s while this one was waiting or suspended",
                claim->folder);
}

static bool is_of_this_host(const Heartbeat *heartbeat, const Claim *claim) {
    const size_t length = strcspn(heartbeat->text, " ");
    return length == strlen(claim->host) && memcmp(heartbeat->text, claim->host, length) == 0;
}

static Status refuse_beating_holder(const Claim *claim, const Heartbeat *first) {
    const char *host = first->text[0] ? first->text : "some host";
    const size_t length = first->text[0] ? strcspn(host, "/ ") : strlen(host);
    log_note("a job on %.*s has not released %s; waiting up to %d s to see whether it is alive",
             (int)length, host, claim->folder, SILENCE_SECONDS);
    for (int look = 0; look < SILENCE_SECONDS * LOOKS_PER_SECOND; look++) {
        Heartbeat later;
        usleep(MICROSECONDS_PER_LOOK);
        TRY(read_heartbeat(&later, claim));
        if (strcmp(first->text, later.text) != 0) return later.text[0] ? refuse(claim) : OK;
    }
    return OK;
}

static Status open_lock_file(Claim *claim) {
    claim->descriptor = open(claim->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (claim->descriptor >= 0) return OK;
    return FAIL_ERRNO("cannot use the folder %s: cannot write %s", claim->folder, claim->path);
}

// A new file is free of the old lock, and shows a holder that was only suspended that it has lost.
// The old one stays open meanwhile, or the new one could get its inode.
static Status take_over(Claim *claim) {
    const int old = claim->descriptor;
    if (unlink(claim->path) != 0 && errno != ENOENT)
        return FAIL_ERRNO("cannot replace %s", claim->path);
    const Status opened = open_lock_file(claim);
    (void)close(old);
    TRY(opened);
    return lock(claim) == LOCK_IS_TAKEN ? refuse(claim) : OK;
}

static Status acquire(Claim *claim) {
    const Locking locking = lock(claim);
    Heartbeat found;
    TRY(read_heartbeat(&found, claim));
    // A host knows whether its own processes live.
    if (locking != LOCKS_FAIL && is_of_this_host(&found, claim))
        return locking == LOCK_IS_OURS ? OK : refuse(claim);
    if (locking != LOCK_IS_TAKEN && !found.text[0]) return OK;
    TRY(refuse_beating_holder(claim, &found));
    TRY(check_still_held(claim)); // another job may have been waiting too
    return take_over(claim);
}

// A write that fails is left for the log and the checkpoints to report: they are on the same disk.
static void beat(void *context) {
    Claim *claim = context;
    Heartbeat heartbeat;
    const int length =
        snprintf(heartbeat.text, sizeof heartbeat.text, "%s %lu\n", claim->host, ++claim->beats);
    if (pwrite(claim->descriptor, heartbeat.text, length, 0) == length && claim->beats > 1)
        (void)fdatasync(claim->descriptor);
}

static void clear_heartbeat(void *claim) {
    if (ftruncate(((Claim *)claim)->descriptor, 0) != 0) return; // the next job waits a little
}

static void unlock(void *claim) {
    (void)close(((Claim *)claim)->descriptor);
}

// A crash of the machine can leave zeros, which count as an empty file.
static Status refuse_foreign_lock(const Claim *claim) {
    Heartbeat found;
    char line_end = '\0';
    file_read_start(found.text, sizeof found.text, claim->path);
    if (!found.text[0]) return OK;
    if (sscanf(found.text, "%*[^ \n] %*[0-9]%c", &line_end) == 1 && line_end == '\n') return OK;
    return FAIL("%s was not made by a run; move it away, or choose another --out", claim->path);
}

Status run_claim(Pool *pool, Claim **created, const char *folder) {
    TRY(folder_create(folder));
    TRY(POOL_ALLOC(pool, created, 1));
    Claim *claim = *created;
    claim->folder = folder;
    TRY(name_host(pool, claim));
    TRY(pool_format(pool, &claim->path, "%s/.lock", folder));
    TRY(refuse_foreign_lock(claim));
    TRY(open_lock_file(claim));
    TRY(pool_adopt(pool, claim, unlock));
    TRY(acquire(claim));
    beat(claim);
    TRY(pool_adopt(pool, claim, clear_heartbeat));
    return ticker_start(pool, BEAT_SECONDS, beat, claim);
}

// Taking over needs a far longer silence than one beat, so a look that recent still holds.
Status run_claim_confirm(Claim *claim) {
    const double now = clock_seconds();
    if (now - claim->confirmed_at < BEAT_SECONDS) return OK;
    TRY(check_still_held(claim));
    claim->confirmed_at = now;
    return OK;
}
