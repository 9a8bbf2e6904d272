#include "export/tensors.h"

Ints grid_axes(Extent extent) {
    Ints axes = {0};
    for (int axis = 0; axis < extent.axes; axis++)
        ints_add(&axes, FIRST_GRID_AXIS + axis);
    return axes;
}

Tensor tensor_flags(Graph *graph, const bool *flags, Ints shape) {
    const size_t count = ints_product(shape);
    float *numbers = graph_alloc(graph, count, sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = flags[i] ? 1 : 0;
    return tensor_cast(graph, graph_floats(graph, numbers, shape), ONNX_BOOL);
}

Tensor tensor_reshape(Graph *graph, Tensor x, Ints shape) {
    return NODE(graph, "Reshape", x, graph_ints(graph, shape));
}

Tensor tensor_transpose(Graph *graph, Tensor x, Ints order) {
    const Tensor turned = NODE(graph, "Transpose", x);
    graph_set_ints(graph, "perm", order);
    return turned;
}

Tensor tensor_cast(Graph *graph, Tensor x, ElementType type) {
    const Tensor cast = NODE(graph, "Cast", x);
    graph_set_int(graph, "to", type);
    return cast;
}

Tensor tensor_slice(Graph *graph, Tensor x, int64_t axis, Range part) {
    return NODE(graph, "Slice", x, graph_ints(graph, INTS(part.first)),
                graph_ints(graph, INTS(range_end(part))), graph_ints(graph, INTS(axis)));
}

Tensor tensor_join(Graph *graph, int64_t axis, Tensor first, Tensor second) {
    const Tensor joined = NODE(graph, "Concat", first, second);
    graph_set_int(graph, "axis", axis);
    return joined;
}

// Whether it makes a difference if the channels come first or last.
static bool has_two_orders(Extent extent) {
    return extent.channels > 1 && extent_points(extent) > 1;
}

Tensor tensor_to_flat(Graph *graph, Tensor x, Extent extent) {
    if (extent.axes == 0) return x;
    if (has_two_orders(extent)) {
        x = tensor_reshape(graph, x, INTS(ANY_COUNT, extent.channels, extent_points(extent)));
        x = tensor_transpose(graph, x, INTS(0, 2, 1));
    }
    return tensor_reshape(graph, x, INTS(ANY_COUNT, extent_floats(extent)));
}

Tensor tensor_from_flat(Graph *graph, Tensor flat, Extent extent) {
    if (extent.axes == 0) return flat;
    if (has_two_orders(extent)) {
        flat = tensor_reshape(graph, flat, INTS(ANY_COUNT, extent_points(extent), extent.channels));
        flat = tensor_transpose(graph, flat, INTS(0, 2, 1));
    }
    Ints shape = INTS(ANY_COUNT, extent.channels);
    for (int axis = MAX_AXES - extent.axes; axis < MAX_AXES; axis++)
        ints_add(&shape, (int64_t)extent.grid[axis]);
    return tensor_reshape(graph, flat, shape);
}

Tensor tensor_recast(Graph *graph, Tensor x, Extent from, Extent to) {
    if (from.axes == to.axes && same_grid(from, to)) return x;
    return tensor_from_flat(graph, tensor_to_flat(graph, x, from), to);
}

Tensor tensor_spread(Graph *graph, Tensor x, Extent from, Extent to) {
    Extent with_axes = from;
    with_axes.axes = to.axes;
    return tensor_recast(graph, x, from, with_axes);
}

Ints channel_shape(Extent extent) {
    Ints shape = INTS(extent.channels);
    for (int axis = 0; axis < extent.axes; axis++)
        ints_add(&shape, 1);
    return shape;
}

Tensor tensor_wrap(Graph *graph, Tensor x, Extent extent, int axis, size_t margin) {
    if (margin == 0) return x;
    const int64_t along = tensor_axis(extent, axis);
    const Tensor start = tensor_slice(graph, x, along, (Range){0, margin});
    const Tensor end = tensor_slice(graph, x, along, (Range){extent.grid[axis] - margin, margin});
    const Tensor wrapped = NODE(graph, "Concat", end, x, start);
    graph_set_int(graph, "axis", along);
    return wrapped;
}

static size_t cell_of(size_t point, size_t fine, size_t coarse) {
    return point * coarse / fine;
}

Tensor tensor_upsample(Graph *graph, Tensor x, Extent coarse, Extent fine) {
    for (int axis = 0; axis < MAX_AXES; axis++) {
        const size_t size = fine.grid[axis];
        if (size == coarse.grid[axis]) continue;
        int64_t *cells = graph_alloc(graph, size, sizeof *cells);
        for (size_t point = 0; cells && point < size; point++)
            cells[point] = (int64_t)cell_of(point, size, coarse.grid[axis]);
        x = NODE(graph, "Gather", x, graph_indices(graph, cells, size));
        graph_set_int(graph, "axis", tensor_axis(fine, axis));
    }
    return x;
}

// Cells of unequal sizes take a product with a matrix [fine][coarse], along the last axis.
static Tensor average_along(Graph *graph, Tensor x, Extent extent, int axis, size_t coarse) {
    const size_t fine = extent.grid[axis];
    float *matrix = graph_alloc(graph, fine * coarse, sizeof *matrix);
    for (size_t point = 0; matrix && point < fine; point++) {
        const size_t cell = cell_of(point, fine, coarse);
        const size_t size = divide_up((cell + 1) * fine, coarse) - divide_up(cell * fine, coarse);
        matrix[point * coarse + cell] = 1 / (float)size;
    }
    Ints swap = {0};
    for (int i = 0; i < FIRST_GRID_AXIS + extent.axes; i++)
        ints_add(&swap, i);
    swap.at[tensor_axis(extent, axis)] = (int64_t)swap.count - 1;
    swap.at[swap.count - 1] = tensor_axis(extent, axis);
    x = tensor_transpose(graph, x, swap);
    x = NODE(graph, "MatMul", x, graph_floats(graph, matrix, INTS(fine, coarse)));
    return tensor_transpose(graph, x, swap);
}

Tensor tensor_downsample(Graph *graph, Tensor x, Extent fine, Extent coarse) {
    if (fine.axes == 0) return x;
    Ints cell = {0};
    for (int axis = MAX_AXES - fine.axes; axis < MAX_AXES; axis++) {
        const bool divides = fine.grid[axis] % coarse.grid[axis] == 0;
        if (!divides) x = average_along(graph, x, fine, axis, coarse.grid[axis]);
        ints_add(&cell, divides ? (int64_t)(fine.grid[axis] / coarse.grid[axis]) : 1);
    }
    x = NODE(graph, "AveragePool", x);
    graph_set_ints(graph, "kernel_shape", cell);
    graph_set_ints(graph, "strides", cell);
    return x;
}
