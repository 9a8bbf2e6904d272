// Arrays whose numbers lie in a file as a grid, whatever the order of its axes.
#pragma once

#include "data/formats/format.h"

// Completes an array that has its type and storage: its samples lie along the first axis that its
// writer sees, or along the last if --layout says so.
Status storage_attach(Array *array, const Request *request);

// All of the array: its rows, and then the axes of a row.
Box array_box(const Array *array);

// The part of the array that a box in the file is.
Box array_box_from_stored(const Array *array, const Box *stored);

// How many bytes of rows have to be unpacked or searched through to read one row.
size_t array_band_bytes(const Array *array);

// How to read all of an array so that each part of its file is visited once.
typedef struct {
    Shape tile;
    int order[MAX_STORED_AXES]; // for box_tile()
} Tiling;

// A tile has at most `most_values`, unless a chunk has more.
Tiling array_tiling(const Array *array, size_t most_values);

// Gives one such tile in C order.
Status array_read_tile(Array *array, void *out, const Box *tile);
