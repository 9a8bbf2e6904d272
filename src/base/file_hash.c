#include "base/file_hash.h"

#include "base/files.h"

enum { BUFFER_BYTES = 1 << 20 };

static void free_state(void *state) {
    (void)XXH3_freeState(state);
}

Status hash_start(Pool *pool, XXH3_state_t **state) {
    *state = XXH3_createState();
    TRY(pool_adopt(pool, *state, free_state));
    return XXH3_64bits_reset(*state) == XXH_OK ? OK : FAIL("out of memory");
}

Status file_hash(uint64_t *hash, const char *path) {
    SCOPED_POOL(scratch);
    XXH3_state_t *state;
    FILE *file;
    char *buffer;
    TRY(hash_start(&scratch, &state));
    TRY(POOL_ALLOC(&scratch, &buffer, BUFFER_BYTES));
    TRY(file_open(&scratch, &file, path, "rbe"));
    for (size_t length; (length = fread(buffer, 1, BUFFER_BYTES, file));)
        (void)XXH3_64bits_update(state, buffer, length);
    *hash = XXH3_64bits_digest(state);
    return ferror(file) ? FAIL_ERRNO("cannot read %s", path) : OK;
}
