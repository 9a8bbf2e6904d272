// HDF5's MPI-IO driver. In a process without MPI both calls leave the property list as it is.
#pragma once

#include <hdf5.h>

#include "base/pool.h"

typedef enum { THIS_RANK_WRITES, ALL_RANKS_WRITE } Writers;

// Gives the `name` to create the file `draft` by, which comes from file_draft_name(). The name
// holds until the pool is released.
Status parallel_io_select_driver(Pool *pool, const char **name, hid_t file_access,
                                 const char *draft, Writers writers);

Status parallel_io_select_collective(hid_t transfer);
