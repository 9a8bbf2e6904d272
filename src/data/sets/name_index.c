#include "data/sets/name_index.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"
#include "data/formats/foreign.h"
#include "data/formats/image_list.h"

// The key of Cats\Young\007.PNG is 7/young/cats/, so names that end alike are neighbours.
typedef struct {
    const char *key;
    const char *base; // the name without its folders, as it is spelled
    size_t row;
} Entry;

struct NameIndex {
    Entry *entries; // sorted by key
    size_t count;
    size_t *found;
    char working_folder[PATH_MAX];
};

static const char separators[] = "/\\";

bool name_has_file_extension(const char *name) {
    static const char *const arrays[] = {".npy", ".npz", ".h5", ".hdf5", ".nc", ".mat"};
    if (!strchr(name, '.')) return false;
    if (path_is_named_as_image(name)) return true;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (path_has_extension(name, arrays[i])) return true;
    const ForeignFormat *foreign = foreign_format_of_name(name); // before the files were converted
    return foreign && foreign->is_image;
}

static size_t stem_length(const char *base) {
    return name_has_file_extension(base) ? (size_t)(strrchr(base, '.') - base) : strlen(base);
}

// The part of `name` that ends at `end` and has no separator.
static const char *part_before(const char *name, const char *end) {
    while (end > name && !strchr(separators, end[-1]))
        end--;
    return end;
}

static char *append_part(char *key, const char *part, size_t length) {
    for (size_t i = 0; i < length; i++)
        *key++ = (char)tolower((unsigned char)part[i]);
    *key++ = '/';
    return key;
}

static Status make_entry(Pool *pool, Entry *entry, const char *name) {
    char *key;
    TRY(POOL_ALLOC(pool, &key, strlen(name) + 2));
    const char *part = part_before(name, name + strlen(name));
    *entry = (Entry){.key = key, .base = part};
    const size_t stem = stem_length(part);
    // Spreadsheets drop the zeros before a number.
    const size_t zeros = strspn(part, "0123456789") == stem ? strspn(part, "0") : 0;
    key = append_part(key, part + zeros, stem - zeros);
    for (size_t undone = 0; part > name;) { // `undone` counts the folders that .. has left again
        const char *end = part - 1;
        part = part_before(name, end);
        const size_t length = end - part;
        if (length == 0 || strncmp(part, ".", length) == 0) continue;
        if (strncmp(part, "..", length) == 0)
            undone++;
        else if (undone > 0)
            undone--;
        else
            key = append_part(key, part, length);
    }
    return OK;
}

static int compare_entries(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    const int order = strcmp(left->key, right->key);
    if (order != 0) return order;
    return left->row < right->row ? -1 : 1;
}

Status name_index_create(Pool *pool, NameIndex **created, const char *const *names, size_t count) {
    TRY(POOL_ALLOC(pool, created, 1));
    NameIndex *index = *created;
    index->count = count;
    TRY(POOL_ALLOC(pool, &index->entries, count));
    TRY(POOL_ALLOC(pool, &index->found, count));
    for (size_t row = 0; row < count; row++) {
        TRY(make_entry(pool, &index->entries[row], names[row]));
        index->entries[row].row = row;
    }
    qsort(index->entries, count, sizeof *index->entries, compare_entries);
    if (getcwd(index->working_folder, sizeof index->working_folder)) return OK;
    return FAIL_ERRNO("cannot find the current folder");
}

// The first entry whose key starts with the `length` bytes of `start`, or NULL.
static const Entry *first_starting(const NameIndex *index, const char *start, size_t length) {
    size_t low = 0, high = index->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (strncmp(index->entries[middle].key, start, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_found = low < index->count && !strncmp(index->entries[low].key, start, length);
    return is_found ? &index->entries[low] : NULL;
}

Status name_index_knows(bool *answer, const NameIndex *index, const char *path) {
    SCOPED_POOL(scratch);
    Entry file;
    TRY(make_entry(&scratch, &file, basename(path)));
    *answer = first_starting(index, file.key, strlen(file.key)) != NULL;
    return OK;
}

static size_t count_parts(const char *key) {
    size_t count = 0;
    for (; (key = strchr(key, '/')); key++)
        count++;
    return count;
}

typedef enum { SPELLED_OTHERWISE, SAME_STEM, SAME_NAME } Likeness;

static Likeness likeness(const char *base, const char *other) {
    if (strcmp(base, other) == 0) return SAME_NAME;
    const size_t stem = stem_length(base);
    return stem == stem_length(other) && !strncmp(base, other, stem) ? SAME_STEM
                                                                     : SPELLED_OTHERWISE;
}

// How many bytes of the file's key, in whole parts, any entry shares.
static size_t longest_shared_start(const NameIndex *index, const char *key) {
    size_t shared = 0;
    for (const char *slash = strchr(key, '/'); slash; slash = strchr(slash + 1, '/')) {
        const size_t length = slash + 1 - key;
        if (!first_starting(index, key, length)) break;
        shared = length;
    }
    return shared;
}

Status name_index_find(NameMatch *match, NameIndex *index, const char *path) {
    SCOPED_POOL(scratch);
    Entry file;
    // Whole paths make the result the same however the data's folder was typed.
    if (*path != '/') TRY(pool_format(&scratch, &path, "%s/%s", index->working_folder, path));
    TRY(make_entry(&scratch, &file, path));
    *match = (NameMatch){.rows = index->found, .other_folders = SIZE_MAX};
    const size_t shared = longest_shared_start(index, file.key);
    if (shared == 0) return OK;

    Likeness best = SPELLED_OTHERWISE;
    for (const Entry *entry = first_starting(index, file.key, shared);
         entry < index->entries + index->count && !strncmp(entry->key, file.key, shared); entry++) {
        const size_t other_folders = count_parts(entry->key + shared);
        if (other_folders > match->other_folders) continue;
        const Likeness own = likeness(entry->base, file.base);
        if (other_folders < match->other_folders || own > best) {
            match->count = 0;
            match->other_folders = other_folders;
            best = own;
        }
        if (own == best) index->found[match->count++] = entry->row;
    }
    return OK;
}
