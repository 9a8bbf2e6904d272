#include "data/values/box.h"

#include <stdint.h>
#include <string.h>

#include "kernel/simd.h"

// A box of no more values than this stays in the cache, however it is strided.
enum { CACHED_VALUES = 1024 };

Box box_of_shape(const Shape *shape) {
    Box box = {.axes = shape->axes};
    for (int axis = 0; axis < shape->axes; axis++)
        box.along[axis].count = shape->extent[axis];
    return box;
}

size_t box_values(const Box *box) {
    size_t values = 1;
    for (int axis = 0; axis < box->axes; axis++)
        values *= box->along[axis].count;
    return values;
}

Box box_overlap(const Box *a, const Box *b) {
    Box overlap = {.axes = a->axes};
    for (int axis = 0; axis < a->axes; axis++)
        overlap.along[axis] = range_overlap(a->along[axis], b->along[axis]);
    return overlap;
}

static Range tiles_along(Range within, size_t extent) {
    const size_t first = within.first / extent;
    return (Range){first, divide_up(range_end(within), extent) - first};
}

size_t box_tile_count(const Box *within, const Shape *tile) {
    size_t count = 1;
    for (int axis = 0; axis < within->axes; axis++)
        count *= tiles_along(within->along[axis], tile->extent[axis]).count;
    return count;
}

Box box_tile(const Box *within, const Shape *tile, const int *order, size_t index) {
    Box whole_tile = {.axes = within->axes};
    for (int place = within->axes - 1; place >= 0; place--) {
        const int axis = order[place];
        const size_t extent = tile->extent[axis];
        const Range tiles = tiles_along(within->along[axis], extent);
        whole_tile.along[axis] = (Range){(tiles.first + index % tiles.count) * extent, extent};
        index /= tiles.count;
    }
    return box_overlap(&whole_tile, within);
}

Strides box_strides(const Box *box) {
    Strides strides = {0};
    size_t stride = 1;
    for (int axis = box->axes - 1; axis >= 0; axis--) {
        strides.along[axis] = stride;
        stride *= box->along[axis].count;
    }
    return strides;
}

size_t box_offset(const Box *outer, const Box *inner) {
    const Strides strides = box_strides(outer);
    size_t offset = 0;
    for (int axis = 0; axis < outer->axes; axis++)
        offset += (inner->along[axis].first - outer->along[axis].first) * strides.along[axis];
    return offset;
}

typedef struct {
    int axes;
    size_t bytes;
    size_t out_steps[MAX_STORED_AXES], in_steps[MAX_STORED_AXES]; // in bytes
    size_t counts[MAX_STORED_AXES];
} Copy;

// Inlined with a constant size, memcpy is one move.
ALWAYS_INLINE void copy_strided(char *out, size_t out_step, const char *in, size_t in_step,
                                size_t count, size_t bytes) {
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * out_step, in + i * in_step, bytes);
}

static void copy_line(char *out, const char *in, const Copy *copy, int axis) {
    const size_t out_step = copy->out_steps[axis], in_step = copy->in_steps[axis];
    const size_t count = copy->counts[axis];
    if (out_step == copy->bytes && in_step == copy->bytes)
        memcpy(out, in, count * copy->bytes);
    else if (copy->bytes == sizeof(uint8_t))
        copy_strided(out, out_step, in, in_step, count, sizeof(uint8_t));
    else if (copy->bytes == sizeof(uint16_t))
        copy_strided(out, out_step, in, in_step, count, sizeof(uint16_t));
    else if (copy->bytes == sizeof(uint32_t))
        copy_strided(out, out_step, in, in_step, count, sizeof(uint32_t));
    else
        copy_strided(out, out_step, in, in_step, count, sizeof(uint64_t));
}

static void copy_from_axis(char *out, const char *in, const Copy *copy, int axis) {
    if (axis == copy->axes - 1) {
        copy_line(out, in, copy, axis);
        return;
    }
    for (size_t i = 0; i < copy->counts[axis]; i++)
        copy_from_axis(out + i * copy->out_steps[axis], in + i * copy->in_steps[axis], copy,
                       axis + 1);
}

// Halves the longest axis until the box fits in the cache, so that a transposition uses all of each
// cache line that it fetches.
static void copy_in_halves(char *out, const char *in, Copy copy) {
    size_t values = 1;
    int longest = 0;
    for (int axis = 0; axis < copy.axes; axis++) {
        values *= copy.counts[axis];
        if (copy.counts[axis] > copy.counts[longest]) longest = axis;
    }
    if (values <= CACHED_VALUES) {
        copy_from_axis(out, in, &copy, 0);
        return;
    }
    const size_t count = copy.counts[longest], half = count / 2;
    copy.counts[longest] = half;
    copy_in_halves(out, in, copy);
    copy.counts[longest] = count - half;
    copy_in_halves(out + half * copy.out_steps[longest], in + half * copy.in_steps[longest], copy);
}

void box_copy(void *out, Strides out_strides, const void *in, Strides in_strides, const Box *box,
              size_t bytes) {
    Copy copy = {.axes = box->axes, .bytes = bytes};
    for (int axis = 0; axis < box->axes; axis++) {
        copy.out_steps[axis] = out_strides.along[axis] * bytes;
        copy.in_steps[axis] = in_strides.along[axis] * bytes;
        copy.counts[axis] = box->along[axis].count;
    }
    const int last = box->axes - 1;
    if (out_strides.along[last] == 1 && in_strides.along[last] == 1)
        copy_from_axis(out, in, &copy, 0);
    else
        copy_in_halves(out, in, copy);
}
