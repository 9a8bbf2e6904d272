// Where the numbers of an HDF5 dataset really are. HDF5 gives zeros, and no error, for a chunk that
// was never written, a source of a virtual dataset that is gone, and an external file that is
// short.
#pragma once

#include "data/formats/hdf5_conventions.h"
#include "data/values/box.h"

typedef struct {
    Shape shape;
    Shape chunk; // has no axes if it is not chunked; a virtual dataset has that of its sources
    Box *holes;  // the parts that nothing was written or mapped to
    size_t hole_count, hole_capacity;
    bool lacks_chunks;
    const char **files; // all that it draws on
    size_t file_count, file_capacity;
} Backing;

// Fails if a file or filter that the dataset needs is missing. A virtual dataset's `conventions`
// gain the fill values of its sources.
Status hdf5_find_backing(Pool *pool, Backing *backing, Conventions *conventions, hid_t dataset);
