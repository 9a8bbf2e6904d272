#include "store/archive.h"

#include <string.h>
#include <xxhash.h>

#include "base/files.h"
#include "comm/parallel_io.h"
#include "store/hdf5_call.h"

static const char checksum_name[] = "xxh3";

struct Archive {
    hid_t file;
    const char *path, *draft_name;
};

static hid_t native_type(ArchiveType type) {
    const hid_t types[] = {H5T_NATIVE_UINT8, H5T_NATIVE_INT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    return types[type];
}

static void close_file(void *archive) {
    hdf5_release(&((Archive *)archive)->file);
}

static Status new_archive(Pool *pool, Archive **archive, const char *path) {
    TRY(POOL_ALLOC(pool, archive, 1));
    (*archive)->file = H5I_INVALID_HID;
    TRY(pool_format(pool, &(*archive)->path, "%s", path));
    return pool_adopt(pool, *archive, close_file);
}

static Status writing(Status status, const Archive *archive) {
    return status_in(status, "cannot write %s (is the disk full, or the quota used up?)",
                     archive->path);
}

static Status reading(Status status, const Archive *archive, const char *name) {
    return status_in(status, "cannot read %s in %s", name, archive->path);
}

static Status create_file(Pool *pool, Archive *archive) {
    const char *name;
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    TRY(parallel_io_select_driver(pool, &name, access, archive->draft_name, THIS_RANK_WRITES));
    // The 1.8 format checksums HDF5's own metadata, and every HDF5 in use reads it.
    TRY_HDF5(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    TRY_HDF5(archive->file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    return OK;
}

Status archive_create(Pool *pool, Archive **archive, const char *path) {
    const char *draft_name;
    TRY(file_draft_name(pool, &draft_name, path));
    TRY(new_archive(pool, archive, path));
    (*archive)->draft_name = draft_name;
    return writing(create_file(pool, *archive), *archive);
}

static Status write_array(hid_t file, const char *name, hid_t type, const void *values, int axes,
                          const size_t *shape) {
    hsize_t extents[H5S_MAX_RANK];
    size_t bytes = H5Tget_size(type);
    for (int axis = 0; axis < axes; axis++) {
        extents[axis] = shape[axis];
        bytes *= shape[axis];
    }
    SCOPED_HID(space, H5Screate_simple(axes, extents, NULL));
    TRY_HDF5(space);
    SCOPED_HID(links, H5Pcreate(H5P_LINK_CREATE));
    TRY_HDF5(links);
    TRY_HDF5(H5Pset_create_intermediate_group(links, 1));
    SCOPED_HID(array, H5Dcreate2(file, name, type, space, links, H5P_DEFAULT, H5P_DEFAULT));
    TRY_HDF5(array);
    if (bytes) TRY_HDF5(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    const uint64_t checksum = XXH3_64bits(values, bytes);
    return hdf5_write_attribute(array, checksum_name, H5T_NATIVE_UINT64, &checksum);
}

Status archive_put(Archive *archive, const char *name, ArchiveType type, const void *values,
                   int axes, const size_t *shape) {
    return writing(write_array(archive->file, name, native_type(type), values, axes, shape),
                   archive);
}

Status archive_put_vector(Archive *archive, const char *name, ArchiveType type, const void *values,
                          size_t count) {
    return archive_put(archive, name, type, values, 1, &count);
}

Status archive_put_text(Archive *archive, const char *name, const char *text) {
    SCOPED_HID(type, H5I_INVALID_HID);
    TRY(hdf5_text_type(&type, text));
    return writing(write_array(archive->file, name, type, text, 0, NULL), archive);
}

Status archive_set_attribute(Archive *archive, const char *name, int64_t value) {
    return writing(hdf5_write_attribute(archive->file, name, H5T_NATIVE_INT64, &value), archive);
}

// MPI-IO has reported success for writes that a full disk dropped, so trust only what reads back.
static Status close_and_verify(Archive *archive) {
    const hid_t file = archive->file;
    archive->file = H5I_INVALID_HID; // a second close after a failed one would crash
    TRY_HDF5(H5Fclose(file));
    SCOPED_POOL(scratch);
    Archive *written;
    TRY(archive_open(&scratch, &written, archive->draft_name));
    return archive_verify(written);
}

Status archive_commit(Archive *archive) {
    TRY(writing(close_and_verify(archive), archive));
    return file_commit(archive->draft_name, archive->path);
}

static Status open_file(Archive *archive) {
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    TRY_HDF5(archive->file = H5Fopen(archive->path, H5F_ACC_RDONLY, access));
    return OK;
}

Status archive_open(Pool *pool, Archive **archive, const char *path) {
    TRY(new_archive(pool, archive, path));
    return status_in(open_file(*archive), "cannot read %s", path);
}

Status archive_attribute(Archive *archive, int64_t *value, const char *name) {
    return reading(hdf5_read_attribute(value, archive->file, name, H5T_NATIVE_INT64), archive,
                   name);
}

// An open array.
typedef struct {
    hid_t dataset, stored_type;
    size_t count;
} Stored;

static void close_stored(const Stored *stored) {
    hdf5_release(&stored->stored_type);
    hdf5_release(&stored->dataset);
}

#define SCOPED_STORED(name)                                                                        \
    __attribute__((cleanup(close_stored))) Stored name = {H5I_INVALID_HID, H5I_INVALID_HID, 0}

static Status open_stored(Stored *stored, hid_t file, const char *name) {
    TRY_HDF5(stored->dataset = H5Dopen2(file, name, H5P_DEFAULT));
    TRY_HDF5(stored->stored_type = H5Dget_type(stored->dataset));
    SCOPED_HID(space, H5Dget_space(stored->dataset));
    TRY_HDF5(space);
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    TRY_HDF5(count);
    stored->count = count;
    return OK;
}

static Status read_checked(void *values, const Stored *stored, hid_t type) {
    if (stored->count)
        TRY_HDF5(H5Dread(stored->dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    uint64_t checksum;
    TRY(hdf5_read_attribute(&checksum, stored->dataset, checksum_name, H5T_NATIVE_UINT64));
    if (checksum == XXH3_64bits(values, stored->count * H5Tget_size(type))) return OK;
    return FAIL("its checksum is wrong, so the file is damaged");
}

static Status read_exactly(void *values, hid_t file, const char *name, hid_t type, size_t count) {
    SCOPED_STORED(stored);
    TRY(open_stored(&stored, file, name));
    if (stored.count != count) return FAIL("it has %zu values, not %zu", stored.count, count);
    return read_checked(values, &stored, type);
}

// A zero follows the values, so a text always has an end.
static Status read_as_stored(Pool *pool, void **values, hid_t file, const char *name) {
    SCOPED_STORED(stored);
    TRY(open_stored(&stored, file, name));
    TRY(pool_alloc(pool, values, stored.count + 1, H5Tget_size(stored.stored_type)));
    return read_checked(*values, &stored, stored.stored_type);
}

Status archive_get(Archive *archive, void *values, const char *name, ArchiveType type,
                   size_t count) {
    return reading(read_exactly(values, archive->file, name, native_type(type), count), archive,
                   name);
}

Status archive_get_text(Pool *pool, Archive *archive, const char **text, const char *name) {
    void *bytes = NULL;
    TRY(reading(read_as_stored(pool, &bytes, archive->file, name), archive, name));
    *text = bytes;
    return OK;
}

static herr_t verify_link(hid_t root, const char *name, const H5L_info_t *link, void *archive) {
    (void)link;
    SCOPED_POOL(scratch);
    SCOPED_HID(object, H5Oopen(root, name, H5P_DEFAULT));
    if (object >= 0 && H5Iget_type(object) == H5I_GROUP) return H5_ITER_CONT;
    void *values;
    const Status status = reading(read_as_stored(&scratch, &values, root, name), archive, name);
    return status == OK ? H5_ITER_CONT : H5_ITER_STOP;
}

Status archive_verify(Archive *archive) {
    const herr_t result =
        H5Lvisit(archive->file, H5_INDEX_NAME, H5_ITER_NATIVE, verify_link, archive);
    if (result >= 0) return result == H5_ITER_CONT ? OK : FAILED;
    hdf5_record_failure();
    return reading(FAILED, archive, "the list of arrays");
}
