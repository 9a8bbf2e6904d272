#include "data/output/hdf5_shared.h"

#include "base/files.h"
#include "comm/parallel_io.h"
#include "data/formats/hdf5_file.h"

Status shared_hdf5_create(Pool *pool, SharedHdf5 *shared, const char *path) {
    const char *name;
    TRY(file_draft_name(pool, &shared->draft_name, path));
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    TRY_HDF5(H5Pset_sieve_buf_size(access, 0)); // each open column would keep a buffer of its own
    TRY(parallel_io_select_driver(pool, &name, access, shared->draft_name, ALL_RANKS_WRITE));
    TRY(hdf5_keep(pool, &shared->transfer, H5Pcreate(H5P_DATASET_XFER)));
    TRY(parallel_io_select_collective(shared->transfer));
    TRY_HDF5(shared->file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    return OK;
}

Status shared_hdf5_reopen(Pool *pool, hid_t *file, const SharedHdf5 *shared) {
    SCOPED_HID(access, H5I_INVALID_HID);
    TRY(hdf5_file_access(&access));
    return hdf5_keep(pool, file, H5Fopen(shared->draft_name, H5F_ACC_RDONLY, access));
}
