// The claim is a lock on the file .lock. Some Lustre and NFS mounts have no locks, or only within a
// host, so the holder also keeps rewriting the file with its host name and a count.
#include "store/run_claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "base/ticker.h"

enum { BEAT_SECONDS = 2, SILENCE_SECONDS = 10, DYING_SECONDS = 2, LOOKS_PER_SECOND = 10 };
enum { MICROSECONDS_PER_LOOK = 1000000 / LOOKS_PER_SECOND, HOST_BYTES = 256 };

typedef struct {
    char text[HOST_BYTES + 32]; // "<host> <count>"; empty if the last holder has left in order
} Heartbeat;

typedef struct {
    const char *folder, *path;
    int descriptor;
    char host[HOST_BYTES];
    unsigned long beats;
} Claim;

static Status refuse(const Claim *claim) {
    return FAIL("another job is training in %s; wait for it, or choose another --out",
                claim->folder);
}

// The ranks of a job that has just been killed may take a moment to go.
static Status lock(bool *locked, const Claim *claim) {
    for (int look = 0; look < DYING_SECONDS * LOOKS_PER_SECOND; look++) {
        *locked = flock(claim->descriptor, LOCK_EX | LOCK_NB) == 0;
        if (*locked || errno != EWOULDBLOCK) return OK;
        usleep(MICROSECONDS_PER_LOOK);
    }
    return refuse(claim);
}

// Opens the file anew, which makes NFS ask its server.
static Status read_heartbeat(Heartbeat *heartbeat, const Claim *claim) {
    SCOPED_POOL(scratch);
    FILE *file;
    TRY(file_open(&scratch, &file, claim->path, "re"));
    heartbeat->text[fread(heartbeat->text, 1, sizeof heartbeat->text - 1, file)] = '\0';
    return ferror(file) ? FAIL_ERRNO("cannot read %s", claim->path) : OK;
}

static Status refuse_living_holder(const Claim *claim, bool locked) {
    Heartbeat first, later;
    TRY(read_heartbeat(&first, claim));
    const size_t length = strcspn(first.text, " ");
    const bool was_here = length == strlen(claim->host) && !memcmp(first.text, claim->host, length);
    if (!length || (locked && was_here)) return OK;
    log_note("a job on %.*s has not released %s; waiting up to %d s to see whether it is alive",
             (int)length, first.text, claim->folder, SILENCE_SECONDS);
    for (int look = 0; look < SILENCE_SECONDS * LOOKS_PER_SECOND; look++) {
        usleep(MICROSECONDS_PER_LOOK);
        TRY(read_heartbeat(&later, claim));
        if (!later.text[0]) return OK;
        if (strcmp(first.text, later.text) != 0) return refuse(claim);
    }
    return OK;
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

Status run_claim(Pool *pool, const char *folder) {
    Claim *claim;
    bool locked;
    TRY(folder_create(folder));
    TRY(POOL_ALLOC(pool, &claim, 1));
    claim->folder = folder;
    if (gethostname(claim->host, HOST_BYTES - 1) != 0) return FAIL_ERRNO("cannot name this host");
    TRY(pool_format(pool, &claim->path, "%s/.lock", folder));
    TRY(refuse_foreign_lock(claim));
    claim->descriptor = open(claim->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (claim->descriptor < 0)
        return FAIL_ERRNO("cannot use the folder %s: cannot write %s", folder, claim->path);
    TRY(pool_adopt(pool, claim, unlock));
    TRY(lock(&locked, claim));
    TRY(refuse_living_holder(claim, locked));
    beat(claim);
    TRY(pool_adopt(pool, claim, clear_heartbeat));
    return ticker_start(pool, BEAT_SECONDS, beat, claim);
}
