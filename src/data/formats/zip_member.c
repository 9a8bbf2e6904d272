#include "data/formats/zip_member.h"

#include <stdio.h>
#include <string.h>
#include <zip.h>

#include "base/files.h"

static const char extension[] = ".npy";

struct ZipMember {
    zip_t *archive;
    zip_file_t *file;
    zip_stat_t facts;
    uint64_t position;
};

static void discard_archive(void *archive) {
    zip_discard(archive);
}

static Status open_archive(Pool *pool, zip_t **archive, const char *path) {
    int code;
    *archive = zip_open(path, ZIP_RDONLY, &code);
    if (*archive) return pool_adopt(pool, *archive, discard_archive);
    return FAIL("its zip archive is %s", code == ZIP_ER_NOZIP ? "truncated" : "damaged");
}

static const char *name_at(zip_t *archive, zip_int64_t index) {
    const char *name = zip_get_name(archive, index, 0);
    return name ? name : "";
}

bool zip_holds_arrays(const char *path) {
    SCOPED_POOL(scratch);
    zip_t *archive;
    if (open_archive(&scratch, &archive, path) != OK) return path_has_extension(path, ".npz");
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++)
        if (!path_has_extension(name_at(archive, i), extension)) return false;
    return zip_get_num_entries(archive, 0) > 0;
}

static Status fail_with_list(zip_t *archive, const char *path, const char *name) {
    enum { MOST_LISTED = 20 };
    SCOPED_POOL(scratch);
    const zip_int64_t count = zip_get_num_entries(archive, 0);
    const char *list = "";
    for (zip_int64_t i = 0; i < count && i < MOST_LISTED; i++) {
        const char *own = name_at(archive, i);
        const size_t length = strlen(own) - min_size(strlen(own), strlen(extension));
        TRY(pool_format(&scratch, &list, "%s%s%.*s", list, i ? ", " : "", (int)length, own));
    }
    const char *more = count > MOST_LISTED ? ", ..." : "";
    if (name) return FAIL_USAGE("it has no array '%s', only %s%s", name, list, more);
    return FAIL_USAGE("it holds the arrays %s%s; name one, as in %s:NAME", list, more, path);
}

static Status find_member(zip_int64_t *index, zip_t *archive, const char *path, const char *name) {
    SCOPED_POOL(scratch);
    const char *file_name;
    *index = 0;
    if (!name)
        return zip_get_num_entries(archive, 0) == 1 ? OK : fail_with_list(archive, path, name);
    if (name[0] == '/') name++; // as a dataset of HDF5 is named
    TRY(pool_format(&scratch, &file_name, "%s%s", name, extension));
    *index = zip_name_locate(archive, file_name, 0);
    if (*index < 0) *index = zip_name_locate(archive, name, 0);
    return *index >= 0 ? OK : fail_with_list(archive, path, name);
}

static void close_file(void *resource) {
    ZipMember *member = resource;
    if (member->file) (void)zip_fclose(member->file); // it only repeats the errors of reading
    member->file = NULL;
}

static Status start_again(ZipMember *member) {
    close_file(member);
    member->position = 0;
    member->file = zip_fopen_index(member->archive, member->facts.index, 0);
    return member->file ? OK : FAIL("it cannot be unpacked: %s", zip_strerror(member->archive));
}

Status zip_member_open(Pool *pool, ZipMember **opened, const char *path, const char *name) {
    zip_int64_t index;
    TRY(POOL_ALLOC(pool, opened, 1));
    ZipMember *member = *opened;
    TRY(open_archive(pool, &member->archive, path));
    TRY(find_member(&index, member->archive, path, name));
    if (zip_stat_index(member->archive, index, 0, &member->facts) != 0)
        return FAIL("its zip archive is damaged: %s", zip_strerror(member->archive));
    TRY(pool_adopt(pool, member, close_file));
    return start_again(member);
}

uint64_t zip_member_size(const ZipMember *member) {
    return member->facts.size;
}

bool zip_member_is_compressed(const ZipMember *member) {
    return member->facts.comp_method != ZIP_CM_STORE;
}

static Status fail_as_damaged(ZipMember *member) {
    return FAIL("its zip archive is damaged: %s", zip_file_strerror(member->file));
}

static Status read_next(ZipMember *member, char *out, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const zip_int64_t length = zip_fread(member->file, out + done, bytes - done);
        if (length < 0) return fail_as_damaged(member);
        if (length == 0) return FAIL("it is truncated");
        done += length;
        member->position += length;
    }
    return OK;
}

static Status move_to(ZipMember *member, uint64_t offset) {
    if (offset == member->position) return OK;
    if (!zip_member_is_compressed(member)) {
        member->position = offset;
        const bool has_moved = zip_fseek(member->file, (zip_int64_t)offset, SEEK_SET) == 0;
        return has_moved ? OK : fail_as_damaged(member);
    }
    char passed[1 << 16];
    if (offset < member->position) TRY(start_again(member));
    while (member->position < offset)
        TRY(read_next(member, passed, min_size(sizeof passed, offset - member->position)));
    return OK;
}

Status zip_member_read(ZipMember *member, void *out, uint64_t offset, size_t bytes) {
    if (offset + bytes > member->facts.size) return FAIL("it is truncated");
    TRY(move_to(member, offset));
    TRY(read_next(member, out, bytes));
    if (member->position < member->facts.size) return OK;
    char beyond; // libzip compares its checksum on reaching the end
    return zip_fread(member->file, &beyond, 1) >= 0 ? OK : fail_as_damaged(member);
}
