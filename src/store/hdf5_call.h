// Checked HDF5 calls, and handles that close themselves.
#pragma once

#include <hdf5.h>

#include "base/status.h"

// Declares a handle of any kind that is closed when its scope ends. Close a file that was written
// with H5Fclose and check that instead.
#define SCOPED_HID(name, value) __attribute__((cleanup(hdf5_release))) hid_t name = (value)

// Returns from the calling function, with HDF5's innermost reason, if `result` is negative.
#define TRY_HDF5(result)                                                                           \
    do {                                                                                           \
        if ((result) < 0) return (hdf5_record_failure(), FAILED);                                  \
    } while (0)

void hdf5_release(const hid_t *handle);
void hdf5_record_failure(void);

// Makes a file access list without file locking, which fails on some Lustre and NFS mounts, and
// stops HDF5 from printing its errors. Call it before any other HDF5 function.
Status hdf5_file_access(hid_t *access);

// Attributes that hold a single value.
Status hdf5_write_attribute(hid_t owner, const char *name, hid_t type, const void *value);
Status hdf5_read_attribute(void *value, hid_t owner, const char *name, hid_t type);

// Makes a type that holds exactly this UTF-8 text.
Status hdf5_text_type(hid_t *type, const char *text);
