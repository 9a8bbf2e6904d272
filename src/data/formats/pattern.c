#include "data/formats/pattern.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

static int compare_naturally(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void release_matches(void *matches) {
    globfree(matches);
}

// The length of the longest start of `pattern` that is a folder as it is spelled.
static Status find_literal_start(size_t *length, const char *pattern) {
    SCOPED_POOL(scratch);
    *length = 0;
    for (const char *slash = strchr(pattern, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder;
        const int end = (int)(slash + 1 - pattern);
        TRY(pool_format(&scratch, &folder, "%.*s", end, pattern));
        if (!path_is_folder(folder)) break;
        *length = end;
    }
    return OK;
}

// Takes all of the literal start as it is spelled, and after that the characters of `plain`.
static Status match(Pool *pool, const char ***paths, size_t *count, const char *pattern,
                    const char *plain) {
    size_t literal_length;
    char *escaped;
    glob_t *matches;
    TRY(find_literal_start(&literal_length, pattern));
    TRY(POOL_ALLOC(pool, &escaped, 2 * strlen(pattern) + 1));
    for (size_t i = 0, length = 0; pattern[i]; i++) {
        if (strchr(i < literal_length ? "*?[]\\" : plain, pattern[i])) escaped[length++] = '\\';
        escaped[length++] = pattern[i];
    }
    TRY(POOL_ALLOC(pool, &matches, 1));
    const int result = glob(escaped, GLOB_NOSORT, NULL, matches);
    TRY(pool_adopt(pool, matches, release_matches));
    if (result == GLOB_NOSPACE) return FAIL("out of memory");
    if (result != 0) return OK;
    *paths = (const char **)matches->gl_pathv;
    *count = matches->gl_pathc;
    qsort(*paths, *count, sizeof **paths, compare_naturally);
    return OK;
}

Status pattern_expand(Pool *pool, const char ***paths, size_t *count, const char *pattern) {
    *count = 0;
    if (access(pattern, F_OK) == 0) {
        TRY(POOL_ALLOC(pool, paths, 1));
        (*paths)[(*count)++] = pattern;
        return OK;
    }
    if (!strpbrk(pattern, "*?[")) return OK;
    TRY(match(pool, paths, count, pattern, ""));
    // Brackets that match nothing as a set may be part of the names, as in T[K]_*.npy.
    if (*count == 0 && strchr(pattern, '[')) TRY(match(pool, paths, count, pattern, "[]"));
    return OK;
}
