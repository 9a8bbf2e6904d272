// An HDF5 file that all ranks write together, under a draft name.
#pragma once

#include "base/pool.h"
#include "store/hdf5_call.h"

// Closing the file and its datasets is collective, which a rank that has failed cannot be, so the
// pool does not own them.
typedef struct {
    hid_t file, transfer; // the second makes a write collective
    const char *draft_name;
} SharedHdf5;

Status shared_hdf5_create(Pool *pool, SharedHdf5 *shared, const char *path);

// For this rank to read, once all have closed it.
Status shared_hdf5_reopen(Pool *pool, hid_t *file, const SharedHdf5 *shared);
