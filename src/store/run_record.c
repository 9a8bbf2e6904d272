// Each line is a file's mark and its name. A later line overrides an earlier one.
#include "store/run_record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/files.h"
#include "store/run_folder.h"

enum { ANY_CONTENT = 0, MARKED_BYTES = 64 << 10, NAME_BYTES = 48 };

typedef struct {
    uint64_t mark;
    char name[NAME_BYTES];
} Entry;

struct RunRecord {
    Pool *pool;
    const char *folder, *path;
    Entry *entries; // oldest first
    size_t count, capacity;
    FILE *stream; // from run_record_start() on
};

// A hash of the file's size and start. That tells files apart, and a large checkpoint is not read
// once more.
static uint64_t mark_of(const char *path) {
    char start[MARKED_BYTES];
    struct stat info;
    const size_t length = file_read_start(start, sizeof start, path);
    return XXH3_64bits_withSeed(start, length, stat(path, &info) == 0 ? info.st_size : 0);
}

static Status add_entry(RunRecord *record, uint64_t mark, const char *path) {
    TRY(POOL_GROW(record->pool, &record->entries, &record->capacity, record->count + 1));
    Entry *entry = &record->entries[record->count++];
    entry->mark = mark;
    snprintf(entry->name, sizeof entry->name, "%s", basename(path));
    return OK;
}

static const Entry *find_entry(const RunRecord *record, const char *path) {
    const char *name = basename(path);
    for (size_t i = record->count; i > 0; i--)
        if (strcmp(record->entries[i - 1].name, name) == 0) return &record->entries[i - 1];
    return NULL;
}

static Status read_entries(RunRecord *record) {
    SCOPED_POOL(scratch);
    FILE *file;
    TRY(file_open(&scratch, &file, record->path, "re"));
    for (char line[2 * NAME_BYTES]; fgets(line, sizeof line, file);) {
        char *space, *end = strchr(line, '\n');
        const uint64_t mark = strtoull(line, &space, 16);
        if (!end || *space != ' ') continue; // a crash can cut the last line short
        *end = '\0';
        TRY(add_entry(record, mark, space + 1));
    }
    return ferror(file) ? FAIL_ERRNO("cannot read %s", record->path) : OK;
}

Status run_record_read(Pool *pool, RunRecord **record, const char *folder) {
    TRY(POOL_ALLOC(pool, record, 1));
    **record = (RunRecord){.pool = pool, .folder = folder};
    TRY(pool_format(pool, &(*record)->path, "%s/" RUN_RECORD, folder));
    return path_exists((*record)->path) ? read_entries(*record) : OK;
}

bool run_record_lists(const RunRecord *record, const char *path) {
    return find_entry(record, path) != NULL;
}

bool run_record_vouches_for(const RunRecord *record, const char *path) {
    const Entry *entry = find_entry(record, path);
    return entry && (entry->mark == ANY_CONTENT || entry->mark == mark_of(path));
}

bool run_record_has_checkpoint(const RunRecord *record) {
    for (size_t i = 0; i < record->count; i++) {
        const Entry *entry = &record->entries[i];
        if (entry->mark != ANY_CONTENT && run_file_step(entry->name, RUN_CHECKPOINT) >= 0)
            return true;
    }
    return false;
}

void run_record_clear(RunRecord *record) {
    record->count = 0;
}

Status run_record_adopt(RunRecord *record, const char *path) {
    return add_entry(record, mark_of(path), path);
}

static void print_entry(FILE *stream, const Entry *entry) {
    fprintf(stream, "%016" PRIx64 " %s\n", entry->mark, entry->name);
}

// Leaves one entry for each file that exists, and marks those that a killed job had announced.
static Status settle_entries(RunRecord *record) {
    size_t kept = 0;
    for (size_t i = 0; i < record->count; i++) {
        SCOPED_POOL(scratch);
        Entry entry = record->entries[i];
        const char *path;
        TRY(pool_format(&scratch, &path, "%s/%s", record->folder, entry.name));
        if (!path_exists(path) || find_entry(record, path) != &record->entries[i]) continue;
        if (entry.mark == ANY_CONTENT) entry.mark = mark_of(path);
        record->entries[kept++] = entry;
    }
    record->count = kept;
    return OK;
}

Status run_record_start(RunRecord *record) {
    SCOPED_POOL(scratch);
    Draft *draft;
    TRY(settle_entries(record));
    TRY(draft_open(&scratch, &draft, record->path));
    for (size_t i = 0; i < record->count; i++)
        print_entry(draft->stream, &record->entries[i]);
    TRY(draft_commit(draft));
    return file_open(record->pool, &record->stream, record->path, "ae");
}

static Status append_entry(RunRecord *record, uint64_t mark, const char *path) {
    TRY(add_entry(record, mark, path));
    print_entry(record->stream, &record->entries[record->count - 1]);
    return fflush(record->stream) == 0 ? OK : FAIL_ERRNO("cannot write %s", path);
}

Status run_record_announce(RunRecord *record, const char *path) {
    TRY(append_entry(record, ANY_CONTENT, path));
    return fdatasync(fileno(record->stream)) == 0 ? OK : FAIL_ERRNO("cannot write %s", path);
}

Status run_record_confirm(RunRecord *record, const char *path) {
    return append_entry(record, mark_of(path), path);
}
