#include "store/hdf5_call.h"

#include <string.h>

void hdf5_release(const hid_t *handle) {
    if (*handle >= 0) (void)H5Idec_ref(*handle);
}

static herr_t record_innermost(unsigned depth, const H5E_error2_t *error, void *unused) {
    static const char system_reason[] = "error message = '";
    (void)unused;
    if (depth > 0 || !error->desc) return 0;
    // A failed system call is described at length, with the reason in the middle.
    const char *reason = strstr(error->desc, system_reason);
    if (reason) reason += strlen(system_reason);
    if (reason)
        status_record("%.*s", (int)strcspn(reason, "'"), reason);
    else
        status_record("%.*s", (int)strcspn(error->desc, "\n"), error->desc);
    return 0;
}

void hdf5_record_failure(void) {
    status_record("HDF5 gave no reason");
    (void)H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, record_innermost, NULL);
}

Status hdf5_file_access(hid_t *access) {
    TRY_HDF5(H5Eset_auto2(H5E_DEFAULT, NULL, NULL));
    TRY_HDF5(*access = H5Pcreate(H5P_FILE_ACCESS));
    TRY_HDF5(H5Pset_file_locking(*access, false, true));
    return OK;
}

Status hdf5_write_attribute(hid_t owner, const char *name, hid_t type, const void *value) {
    SCOPED_HID(space, H5Screate(H5S_SCALAR));
    TRY_HDF5(space);
    SCOPED_HID(attribute, H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    TRY_HDF5(attribute);
    TRY_HDF5(H5Awrite(attribute, type, value));
    return OK;
}

Status hdf5_read_attribute(void *value, hid_t owner, const char *name, hid_t type) {
    SCOPED_HID(attribute, H5Aopen(owner, name, H5P_DEFAULT));
    TRY_HDF5(attribute);
    SCOPED_HID(space, H5Aget_space(attribute));
    TRY_HDF5(space);
    if (H5Sget_simple_extent_npoints(space) != 1) return FAIL("it is not a single number");
    TRY_HDF5(H5Aread(attribute, type, value));
    return OK;
}

Status hdf5_text_type(hid_t *type, const char *text) {
    TRY_HDF5(*type = H5Tcopy(H5T_C_S1));
    TRY_HDF5(H5Tset_size(*type, strlen(text) + 1));
    TRY_HDF5(H5Tset_cset(*type, H5T_CSET_UTF8));
    return OK;
}
