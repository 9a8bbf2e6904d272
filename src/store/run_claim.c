#include "store/run_claim.h"

#include <errno.h>
#include <sys/file.h>

#include "base/files.h"
#include "base/log.h"

Status run_claim(Pool *pool, const char *folder) {
    const char *path;
    FILE *lock;
    TRY(folder_create(folder));
    TRY(pool_format(pool, &path, "%s/.lock", folder));
    TRY(status_in(file_open(pool, &lock, path, "ae"), "cannot use the folder %s", folder));
    if (flock(fileno(lock), LOCK_EX | LOCK_NB) == 0) return OK;
    if (errno == EWOULDBLOCK)
        return FAIL("another job is training in %s; wait for it, or choose another --out", folder);
    log_warning("this file system has no locks, so a second job in %s would go unnoticed", folder);
    return OK;
}
