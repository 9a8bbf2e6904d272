// The mark is an attribute of the root, which counts the file's links and other attributes.
#include "data/output/hdf5_mark.h"

#include <stdint.h>

static const char mark_name[] = "wgan_dist_items";

static herr_t count_attribute(hid_t owner, const char *name, const H5A_info_t *info, void *count) {
    (void)owner, (void)name, (void)info;
    ++*(int64_t *)count;
    return 0;
}

static herr_t count_attributes(hid_t root, const char *name, int64_t *count) {
    return H5Aiterate_by_name(root, name, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, count_attribute,
                              count, H5P_DEFAULT);
}

static herr_t count_link(hid_t root, const char *name, const H5L_info_t *link, void *count) {
    ++*(int64_t *)count;
    return link->type == H5L_TYPE_HARD ? count_attributes(root, name, count) : 0;
}

static Status count_items(int64_t *count, hid_t file) {
    *count = 0;
    TRY_HDF5(count_attributes(file, "/", count));
    TRY_HDF5(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, count_link, count));
    return OK;
}

Status hdf5_mark_as_output(hid_t file) {
    int64_t count;
    TRY(count_items(&count, file));
    return hdf5_write_attribute(file, mark_name, H5T_NATIVE_INT64, &count);
}

static Status check_mark(const char *path, hid_t access) {
    SCOPED_HID(file, H5Fopen(path, H5F_ACC_RDONLY, access));
    TRY_HDF5(file);
    int64_t marked, count;
    TRY(hdf5_read_attribute(&marked, file, mark_name, H5T_NATIVE_INT64));
    TRY(count_items(&count, file));
    const int64_t others = count - 1; // than the mark itself
    return others == marked ? OK : FAIL("it has changed");
}

bool hdf5_is_foreign(const char *path) {
    SCOPED_HID(access, H5I_INVALID_HID);
    if (hdf5_file_access(&access) != OK) return true;
    return H5Fis_hdf5(path) != 0 && check_mark(path, access) != OK;
}
