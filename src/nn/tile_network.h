// A generator that knows no place can make an endless field. This rewrites one so that it makes a
// tile of that: each layer works on just the box that the tile depends on, and pads nothing. The
// parameters keep their places.
#pragma once

#include "nn/network.h"

// The points from `first` up to `end` of a layer's grid, counted from the tile's corner.
typedef struct {
    ptrdiff_t first[MAX_AXES], end[MAX_AXES];
} Window;

// Where a layer lies in the field.
typedef struct {
    size_t cell[MAX_AXES]; // the points of a sample that one of its own stands for
    Window window;
} Placement;

typedef struct {
    Network network;
    Placement *placements; // of each of its layers
    // The generator ends by fixing the total of the whole field, which is left to the caller.
    bool leaves_total;
} TileNetwork;

// The largest cell of any layer, which a tile's size and corner must be multiples of. Refuses a
// generator that cannot make other sizes.
Status generator_period(size_t period[MAX_AXES], const Network *generator);

Status tile_network_create(Pool *pool, TileNetwork *tiled, const Network *generator,
                           const size_t tile[MAX_AXES]);
