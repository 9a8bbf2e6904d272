// Writes samples that are too large to hold, one tile at a time, to NPY or HDF5. Everything here is
// collective, and the file appears under its name only once it is whole and has been read back.
#pragma once

#include "data/output/output.h"
#include "data/values/box.h"

typedef struct TiledOutput TiledOutput;

typedef struct {
    size_t sample;
    Box box;             // in the stored sample; it has no axes if this rank has no tile
    const void *numbers; // of the codec's type
} OutputTile;

// Whether the name is that of a format which can be written so.
bool tiled_output_takes(const char *path);

Status tiled_output_open(Pool *pool, TiledOutput **output, OutputPlan plan);
Status tiled_output_write(TiledOutput *output, const OutputTile *tile);
Status tiled_output_commit(TiledOutput *output);
