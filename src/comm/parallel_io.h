// HDF5's MPI-IO driver. In a process without MPI both calls leave the property list as it is.
#pragma once

#include <hdf5.h>

#include "base/status.h"

typedef enum { THIS_RANK_WRITES, ALL_RANKS_WRITE } Writers;

Status parallel_io_select_driver(hid_t file_access, const char *path, Writers writers);
Status parallel_io_select_collective(hid_t transfer);
