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
