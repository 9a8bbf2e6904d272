// Makes fields of any size, one tile at a time. Each random number follows from its place in the
// field, so tiles fit together with no seam, whoever makes them.
#pragma once

#include "nn/inference.h"
#include "nn/pass.h"
#include "nn/tile_network.h"

typedef struct {
    Extent field, tile; // the last tile along an axis may reach past the field
    size_t count;
    TileNetwork tiled;
    Pass pass;
    float *randoms, *condition;
} Tiles;

// Refuses a size that a periodic axis, or the blocks of a condition, cannot have.
Status tiles_create(Pool *pool, Tiles *tiles, const Gan *gan, Trained generator, Sizes size);

// The part of the field that a tile gives, along z, y and x.
void tiles_locate(Range along[MAX_AXES], const Tiles *tiles, size_t tile);

// Points at a whole tile of field `index` of the seed's sequence, encoded. `condition` is encoded
// too, and is for the whole field. It uses all the threads.
Status tiles_generate(const float **values, Tiles *tiles, size_t tile, const float *condition,
                      uint64_t seed, uint64_t index);
