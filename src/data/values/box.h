// Rectangular parts of an array.
#pragma once

#include "data/values/shape.h"

typedef struct {
    int axes;
    Range along[MAX_STORED_AXES];
} Box;

Box box_of_shape(const Shape *shape);
size_t box_values(const Box *box);

// Some axes of the result are empty if the boxes do not meet.
Box box_overlap(const Box *a, const Box *b);

// A grid of tiles of one shape starts at the array's origin. These count the tiles that meet
// `within`, and give the part of one that lies in it. `order` lists the axes, from the one that
// changes most slowly with `index`.
size_t box_tile_count(const Box *within, const Shape *tile);
Box box_tile(const Box *within, const Shape *tile, const int *order, size_t index);

// How many values apart the neighbours along each axis are.
typedef struct {
    size_t along[MAX_STORED_AXES];
} Strides;

// Of a box's values in C order.
Strides box_strides(const Box *box);

// How many of the values of `outer`, in C order, come before the first of `inner`.
size_t box_offset(const Box *outer, const Box *inner);

// Copies a box of values of `bytes` each. Both pointers are at its first value.
void box_copy(void *out, Strides out_strides, const void *in, Strides in_strides, const Box *box,
              size_t bytes);
