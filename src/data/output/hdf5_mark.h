// HDF5 files hold many things, so an output replaces one only if that is an earlier output to which
// nothing has been added.
#pragma once

#include <stdbool.h>

#include "store/hdf5_call.h"

// For a file that has all its datasets and attributes. Collective if the file is.
Status hdf5_mark_as_output(hid_t file);

// False for a file that is not HDF5.
bool hdf5_is_foreign(const char *path);
