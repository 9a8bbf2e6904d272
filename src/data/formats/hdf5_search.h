// The search for a dataset's backing. Private to hdf5_backing.c and hdf5_virtual.c.
#pragma once

#include "data/formats/hdf5_backing.h"

typedef struct {
    Pool *pool;
    Backing *backing;
    Conventions *conventions;
    hid_t dataset;
    int depth; // how many virtual datasets led to it

    // Set by search_dataset().
    hid_t creation, space;
    const char *path; // of the dataset's own file
} Search;

Status search_dataset(Search search);
Status search_virtual(const Search *search);

Status search_add_file(const Search *search, const char *path);
Status search_add_hole(const Search *search, const Box *hole);
