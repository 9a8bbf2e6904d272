// How samples are laid out in HDF5. An array is one dataset, and a table is a vector of a compound
// type. HDF5 limits a type's description to 64 KB, so a wider table is a group with a vector for
// each column.
#pragma once

#include "data/encoding/codec.h"
#include "store/hdf5_call.h"

// One dataset, and this rank's rows of it for a round.
typedef struct {
    const char *path;        // in the file
    const char *column_name; // NULL unless that could not be the dataset's name
    hid_t type;
    size_t row_bytes;
    char *rows;
} Hdf5Array;

typedef struct {
    const Codec *codec;
    bool is_group;
    Hdf5Array *arrays;
    size_t array_count;
    size_t *offsets; // of a table's cells in a compound row, and then of the row's end
} Hdf5Layout;

Status hdf5_layout_plan(Pool *pool, Hdf5Layout *layout, const Codec *codec, const char *name);
Status hdf5_layout_make_room(Pool *pool, Hdf5Layout *layout, size_t rows);

// Fills the arrays' rows from values [rows x value_count].
void hdf5_layout_pack(const Hdf5Layout *layout, const double *values, size_t rows);
