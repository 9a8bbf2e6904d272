#include "data/formats/cutting.h"

#include <string.h>

#include "data/formats/storage.h"
#include "data/values/axes.h"

enum { MOST_CHANNELS = 4 }; // that are taken for such without --layout

static size_t pieces_along(const Cutting *cutting, int axis) {
    return divide_up(cutting->box.extent[axis], cutting->piece.extent[axis]);
}

static Range piece_along(const Cutting *cutting, int axis, size_t place) {
    const size_t size = cutting->piece.extent[axis];
    return (Range){min_size(place * size, cutting->box.extent[axis] - size), size};
}

Box cutting_piece(const Cutting *cutting, size_t index) {
    Box piece = {.axes = cutting->box.axes};
    for (int axis = piece.axes - 1; axis >= 0; axis--) {
        piece.along[axis] = piece_along(cutting, axis, index % pieces_along(cutting, axis));
        index /= pieces_along(cutting, axis);
    }
    return piece;
}

PieceRow cutting_row(const Cutting *cutting, size_t index, int axis) {
    if (!cutting->per_box) return (PieceRow){index, index};
    const int stored = cutting_stored_axis(cutting, axis);
    const size_t count = pieces_along(cutting, stored);
    size_t stride = 1;
    for (int later = stored + 1; later < cutting->box.axes; later++)
        stride *= pieces_along(cutting, later);
    const size_t first = index - index / stride % count * stride;
    return (PieceRow){first, first + (count - 1) * stride};
}

size_t cutting_pieces_met(size_t *indices, const Cutting *cutting, size_t index,
                          const Box *region) {
    size_t count = 1;
    indices[0] = index / cutting->per_box;
    for (int axis = 0; axis < region->axes; axis++) {
        const size_t all = pieces_along(cutting, axis), size = cutting->piece.extent[axis];
        const size_t first = region->along[axis].first / size;
        size_t met = 1;
        while (first + met < all &&
               range_overlap(piece_along(cutting, axis, first + met), region->along[axis]).count)
            met++;
        for (size_t i = count * met; i--;)
            indices[i] = indices[i / met] * all + first + i % met;
        count *= met;
    }
    return count;
}

static Shape shape_of_box(const Box *box) {
    Shape shape = {.axes = box->axes};
    for (int axis = 0; axis < box->axes; axis++)
        shape.extent[axis] = box->along[axis].count;
    return shape;
}

// Without --layout, a file is one box if --crop names all its axes, or if it is a cube.
static Status is_one_box(bool *answer, const Shape *whole, const Request *request) {
    const DataOptions *options = request->options;
    Shape sizes;
    if (request->known) {
        *answer = whole->axes == request->known->shape.axes;
    } else if (options->layout) {
        *answer = layout_lacks_sample_axis(options->layout);
    } else {
        TRY(sizes_parse(&sizes, options->crop));
        const bool is_cube = whole->axes <= MAX_AXES && whole->extent[0] == whole->extent[1] &&
                             whole->extent[0] == whole->extent[whole->axes - 1];
        *answer = sizes.axes == whole->axes || (sizes.axes == 1 && is_cube);
    }
    return OK;
}

static Status find_channels(Cutting *cutting, const Array *array, const Request *request) {
    const Shape *box = &cutting->box;
    const char *layout = request->options->layout;
    if (request->known)
        cutting->channel_axis = request->known->channel_axis;
    else if (array->nature == ARRAY_PIXELS)
        cutting->channel_axis = box->axes == 3 ? CHANNELS_LAST : CHANNELS_NONE;
    else if (layout || min_size(box->extent[0], box->extent[box->axes - 1]) <= MOST_CHANNELS)
        return layout_find_channels(&cutting->channel_axis, box, layout);
    return OK;
}

static int grid_axes(const Cutting *cutting) {
    return cutting->box.axes - (cutting->channel_axis == CHANNELS_NONE ? 0 : 1);
}

// A condition is cut at the same places as its data.
static Status match_pieces(Cutting *cutting, const Cutting *like) {
    for (int axis = 0; axis < grid_axes(cutting); axis++) {
        const int own = cutting_stored_axis(cutting, axis),
                  theirs = cutting_stored_axis(like, axis);
        const size_t block = like->box.extent[theirs] / cutting->box.extent[own];
        if (like->piece.extent[theirs] % block)
            return FAIL_USAGE("it must be a multiple of %zu, the cells in a block of the condition",
                              block);
        cutting->piece.extent[own] = like->piece.extent[theirs] / block;
    }
    return OK;
}

static Status choose_piece(Cutting *cutting, const Request *request) {
    const DataOptions *options = request->options;
    Shape sizes;
    cutting->piece = request->known ? request->known->shape : cutting->box;
    if (request->known) return OK;
    if (options->cut_like) return match_pieces(cutting, options->cut_like);
    TRY(sizes_parse_for(&sizes, options->crop, grid_axes(cutting)));
    for (int axis = 0; axis < sizes.axes; axis++)
        cutting->piece.extent[cutting_stored_axis(cutting, axis)] = sizes.extent[axis];
    return OK;
}

static Status plan_cutting(Cutting *cutting, const Array *array, const Request *request) {
    const Box all = array_box(array);
    const Shape whole = shape_of_box(&all);
    *cutting = (Cutting){.per_box = 1};
    if (array->nature != ARRAY_PIXELS) TRY(is_one_box(&cutting->file_is_a_box, &whole, request));
    cutting->box = cutting->file_is_a_box ? whole : array->row_shape;
    if (cutting->box.axes == 0) return FAIL_USAGE("the samples are single numbers");
    TRY(find_channels(cutting, array, request));
    TRY(choose_piece(cutting, request));
    for (int axis = 0; axis < cutting->box.axes; axis++) {
        if (cutting->piece.axes != cutting->box.axes ||
            cutting->piece.extent[axis] > cutting->box.extent[axis])
            return FAIL_USAGE("a piece of %s does not fit in a sample of %s",
                              shape_text(&cutting->piece).text, shape_text(&cutting->box).text);
        cutting->per_box *= pieces_along(cutting, axis);
    }
    return OK;
}

typedef struct {
    Array original;
    Cutting cutting;
    char *whole_box; // only for a file that cannot give a part of one
    size_t held_box;
} Pieces;

static Status read_piece(Pieces *pieces, void *out, size_t index) {
    const Cutting *cutting = &pieces->cutting;
    const size_t box = index / cutting->per_box;
    const Box piece = cutting_piece(cutting, index), whole = box_of_shape(&cutting->box);
    Box in_file = piece;
    if (!cutting->file_is_a_box) {
        in_file = (Box){piece.axes + 1, {{box, 1}}};
        memcpy(in_file.along + 1, piece.along, piece.axes * sizeof *piece.along);
    }
    if (!pieces->whole_box) return array_read_tile(&pieces->original, out, &in_file);
    if (pieces->held_box != box) {
        const Range rows = cutting->file_is_a_box ? whole.along[0] : in_file.along[0];
        TRY(pieces->original.read(&pieces->original, pieces->whole_box, rows));
        pieces->held_box = box;
    }
    const size_t bytes = value_types[pieces->original.type].bytes;
    box_copy(out, box_strides(&piece), pieces->whole_box + box_offset(&whole, &piece) * bytes,
             box_strides(&whole), &piece, bytes);
    return OK;
}

static Status read_rows(Array *array, void *out, Range rows) {
    for (size_t i = 0; i < rows.count; i++)
        TRY(read_piece(array->state, (char *)out + i * array_row_bytes(array), rows.first + i));
    return OK;
}

Status array_cut(Pool *pool, Array *array, Cutting *cutting, const Request *request) {
    const Storage *storage = &array->storage;
    Pieces *pieces;
    if (storage->hole_count) return FAIL("--crop needs whole boxes, and parts were never written");
    TRY(status_in(plan_cutting(cutting, array, request), "--crop"));
    TRY(POOL_ALLOC(pool, &pieces, 1));
    *pieces = (Pieces){*array, *cutting, .held_box = SIZE_MAX};
    const size_t values = shape_values(&cutting->box);
    if (!storage->read || storage->is_stream) {
        if (values > MAX_SAMPLE_VALUES)
            return FAIL("a box of %s is past the limit of %d values for this format; store it as "
                        "plain NPY or HDF5",
                        shape_text(&cutting->box).text, MAX_SAMPLE_VALUES);
        TRY(POOL_ALLOC(pool, &pieces->whole_box, values * value_types[array->type].bytes));
    }
    array->rows = (cutting->file_is_a_box ? 1 : array->rows) * cutting->per_box;
    array->row_shape = cutting->piece;
    array->storage = (Storage){0};
    array->extent.is_known = false;
    array->chunk_rows = 0;
    array->read = read_rows;
    array->state = pieces;
    return OK;
}
