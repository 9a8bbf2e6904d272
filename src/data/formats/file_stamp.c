#include "data/formats/file_stamp.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

enum { COARSEST_TICK = 2 }; // seconds, of any file system's times

uint64_t stamp_start(const char *part) {
    return XXH3_64bits(part, strlen(part));
}

// Where times are whole seconds, as on Lustre, a file that was just written can be written again
// and keep its time.
static bool is_too_fresh(const struct stat *info) {
    return info->st_ctim.tv_nsec == 0 && time(NULL) - info->st_ctim.tv_sec <= COARSEST_TICK;
}

// The time of the last change of status counts too, because no program can set it back. The device
// does not, because its number differs between the nodes of a cluster.
void stamp_add_file(uint64_t *stamp, const char *path) {
    struct stat info;
    if (*stamp == NO_STAMP || stat(path, &info) != 0 || !S_ISREG(info.st_mode) ||
        is_too_fresh(&info)) {
        *stamp = NO_STAMP;
        return;
    }
    const uint64_t marks[] = {info.st_ino,          info.st_size,        info.st_mtim.tv_sec,
                              info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
    *stamp = XXH3_64bits_withSeed(marks, sizeof marks, *stamp);
}
