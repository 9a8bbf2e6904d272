#include "data/formats/storage.h"

#include <string.h>

static bool keeps_stored_order(const Storage *storage) {
    for (int axis = 0; axis < storage->shape.axes; axis++)
        if (storage->stored_axis[axis] != axis) return false;
    return true;
}

static Status read_box(const Array *array, void *out, const Box *box) {
    const Storage *storage = &array->storage;
    if (keeps_stored_order(storage)) return storage->read(array, out, box);

    const size_t bytes = value_types[array->type].bytes;
    Box stored = {.axes = box->axes};
    for (int axis = 0; axis < box->axes; axis++)
        stored.along[storage->stored_axis[axis]] = box->along[axis];
    SCOPED_POOL(scratch);
    char *as_stored;
    TRY(POOL_ALLOC(&scratch, &as_stored, box_values(box) * bytes));
    TRY(storage->read(array, as_stored, &stored));

    const Strides stored_strides = box_strides(&stored);
    Strides strides = {0};
    for (int axis = 0; axis < box->axes; axis++)
        strides.along[axis] = stored_strides.along[storage->stored_axis[axis]];
    box_copy(out, box_strides(box), as_stored, strides, box, bytes);
    return OK;
}

static Status read_rows(Array *array, void *out, Range rows) {
    Box box = array_box(array);
    box.along[0] = rows;
    return read_box(array, out, &box);
}

static bool has_shape_from(int first_axis, const Storage *storage, const Codec *known) {
    for (int axis = 0; axis < known->shape.axes; axis++) {
        const int stored = storage->stored_axis[first_axis + axis];
        if (storage->shape.extent[stored] != known->shape.extent[axis]) return false;
    }
    return true;
}

// Written samples always come first, so for a model it is the shape that decides.
static bool samples_come_last(const Storage *storage, const Request *request) {
    const Codec *known = request->known;
    const bool is_asked = layout_puts_samples_last(request->options->layout);
    if (!known) return is_asked;
    if (!is_asked && !known->samples_come_last) return false;
    if (storage->shape.axes != known->shape.axes + 1) return false;
    // Boxes may have any size, so they are told by not being written pieces.
    if (known->form.is_piece && request->options->crop) return !has_shape_from(1, storage, known);
    return has_shape_from(0, storage, known);
}

Status storage_attach(Array *array, const Request *request) {
    Storage *storage = &array->storage;
    const int axes = storage->shape.axes;
    for (int axis = 0; axis < axes; axis++)
        storage->stored_axis[axis] = storage->is_reversed ? axes - 1 - axis : axis;
    storage->samples_come_last = axes > 0 && samples_come_last(storage, request);
    if (storage->samples_come_last) {
        const int last = storage->stored_axis[axes - 1];
        memmove(storage->stored_axis + 1, storage->stored_axis, (axes - 1) * sizeof last);
        storage->stored_axis[0] = last;
    }
    uint64_t extents[MAX_STORED_AXES];
    for (int axis = 0; axis < axes; axis++)
        extents[axis] = storage->shape.extent[storage->stored_axis[axis]];
    TRY(array_set_shape(array, extents, axes));
    if (storage->chunk.axes) array->chunk_rows = storage->chunk.extent[storage->stored_axis[0]];
    if (storage->stored_axis[0] != 0) array->extent.is_known = false;
    array->read = read_rows;
    return OK;
}

Box array_box(const Array *array) {
    Box box = {.axes = array->row_shape.axes + 1, .along[0].count = array->rows};
    for (int axis = 1; axis < box.axes; axis++)
        box.along[axis].count = array->row_shape.extent[axis - 1];
    return box;
}

Box array_box_from_stored(const Array *array, const Box *stored) {
    Box box = {.axes = stored->axes};
    for (int axis = 0; axis < box.axes; axis++)
        box.along[axis] = stored->along[array->storage.stored_axis[axis]];
    return box;
}

size_t array_band_bytes(const Array *array) {
    const Storage *storage = &array->storage;
    if (storage->reads_within_chunks) return 0;
    size_t rows = 1;
    if (storage->chunk.axes)
        rows = min_size(array->chunk_rows, array->rows);
    else if (storage->is_stream || storage->stored_axis[0] != 0)
        rows = array->rows;
    return rows > 1 ? rows * array_row_bytes(array) : 0;
}

// The least that is worth reading at once along an axis: a chunk, a run of a plain file that
// repays a system call or, where only whole rows can be read, a row.
static size_t least_extent(const Array *array, int axis, size_t most_values) {
    enum { SHORTEST_RUN = 16400 }; // not a power of two, whose runs would share cache sets
    const Storage *storage = &array->storage;
    if (!storage->read) return axis == 0 ? 1 : SIZE_MAX;
    const int stored = storage->stored_axis[axis];
    if (storage->chunk.axes) return storage->chunk.extent[stored];
    const bool is_fastest = stored == storage->shape.axes - 1;
    return is_fastest ? max_size(min_size(SHORTEST_RUN, most_values), 1) : 1;
}

Tiling array_tiling(const Array *array, size_t most_values) {
    const Storage *storage = &array->storage;
    const Box whole = array_box(array);
    Tiling tiling = {.tile.axes = whole.axes};
    // A stream must be read in its own order. Otherwise that of the samples copies fastest.
    const bool follows_file = storage->read && storage->is_stream;
    for (int axis = 0; axis < whole.axes; axis++) {
        tiling.tile.extent[axis] =
            min_size(least_extent(array, axis, most_values), whole.along[axis].count);
        tiling.order[follows_file ? storage->stored_axis[axis] : axis] = axis;
    }
    // A tile grows along the fastest axis, and along the next once that is whole.
    for (int place = whole.axes - 1; place >= 0; place--) {
        const int axis = tiling.order[place];
        const size_t times = max_size(most_values / shape_values(&tiling.tile), 1);
        size_t *extent = &tiling.tile.extent[axis];
        *extent = min_size(*extent * times, whole.along[axis].count);
        if (*extent < whole.along[axis].count) break;
    }
    return tiling;
}

Status array_read_tile(Array *array, void *out, const Box *tile) {
    if (array->storage.read) return read_box(array, out, tile);
    return array->read(array, out, tile->along[0]);
}
