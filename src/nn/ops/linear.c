// Dense layers, convolutions and transposed convolutions. All three are a kernel/conv.h.
#include <math.h>

#include "nn/operation.h"

// A transposed convolution goes from the small grid to the large one.
static bool goes_up(const Layer *layer) {
    return layer->operation == &deconv_op;
}

static void declare_parameters(Layer *layer, ConvShape shape, int kernel_axes, size_t biases) {
    const LayerSettings *given = &layer->given;
    layer->weight = (Parameter){.is_matrix = true, shape, kernel_axes};
    const double fan_in = layer_products(layer) / (double)extent_floats(layer->out);
    const float bound = 1 / sqrtf((float)fan_in), gain = given->gain > 0 ? (float)given->gain : 1;
    layer->weight.start = given->std > 0 ? (Start){START_NORMAL, 0, gain * (float)given->std}
                                         : (Start){START_UNIFORM, 0, gain * bound};
    if (given->has_bias) layer->bias = vector_parameter(biases, (Start){START_UNIFORM, 0, bound});
}

static size_t output_channels(const Layer *layer) {
    return layer->given.channels ? layer->given.channels : layer->in[0].channels;
}

static Status shape_dense(Layer *layer, Network *network) {
    (void)network;
    layer->out = extent_of(layer->given.grid, output_channels(layer));
    const size_t outputs = extent_floats(layer->out);
    declare_parameters(layer, dense_shape(extent_floats(layer->in[0]), outputs), 0, outputs);
    return OK;
}

// Gives each axis its kernel, stride and padding.
static Status read_kernel(ConvShape *shape, const Layer *layer, int axes) {
    const LayerSettings *given = &layer->given;
    size_t kernel[MAX_AXES], stride[MAX_AXES], pad[MAX_AXES];
    if (axes == 0)
        return FAIL_USAGE("it needs a grid, but its input is a flat vector of %zu",
                          layer->in[0].channels);
    TRY(sizes_by_axis(kernel, given->kernel, axes, 3, "kernel"));
    TRY(sizes_by_axis(stride, given->stride, axes, 1, "stride"));
    TRY(sizes_by_axis(pad, given->pad, axes, 0, "pad"));
    for (int i = MAX_AXES - axes; i < MAX_AXES; i++) {
        if (!given->pad.count) pad[i] = (kernel[i] - 1) / 2;
        if (pad[i] >= kernel[i])
            return FAIL_USAGE("a pad of %zu is too much for a kernel of %zu", pad[i], kernel[i]);
        shape->axes[i] = (ConvAxis){1, 1, kernel[i], stride[i], pad[i], given->wraps[i] && pad[i]};
    }
    return OK;
}

// The size that a convolution leaves of the large grid, or 0 if its kernel does not fit.
static size_t size_after(ConvAxis axis) {
    const size_t padded = axis.large + 2 * axis.pad;
    if (padded < axis.kernel || (axis.wraps && axis.pad > axis.large)) return 0;
    return (padded - axis.kernel) / axis.stride + 1;
}

static Status shape_conv(Layer *layer, Network *network) {
    (void)network;
    const Extent in = layer->in[0];
    ConvShape shape = dense_shape(in.channels, output_channels(layer));
    TRY(read_kernel(&shape, layer, in.axes));
    layer->out = (Extent){in.axes, .channels = shape.small_channels};
    for (int i = 0; i < MAX_AXES; i++) {
        ConvAxis *axis = &shape.axes[i];
        axis->large = in.grid[i];
        layer->out.grid[i] = axis->small = size_after(*axis);
        if (!axis->small)
            return FAIL_USAGE(
                "a kernel of %zu with a pad of %zu does not fit its input, which is %s",
                axis->kernel, axis->pad, extent_text(in).text);
    }
    declare_parameters(layer, shape, in.axes, shape.small_channels);
    return OK;
}

// With a stride, several large grids go with one small one, and `grid` chooses among them.
static Status shape_deconv(Layer *layer, Network *network) {
    (void)network;
    const Extent in = layer->in[0];
    const Sizes grid = layer->given.grid;
    const int axes = in.axes ? in.axes : grid.count;
    ConvShape shape = dense_shape(output_channels(layer), in.channels);
    layer->out = (Extent){axes, {1, 1, 1}, shape.large_channels};
    TRY(read_kernel(&shape, layer, axes));
    TRY(sizes_by_axis(layer->out.grid, grid, axes, 0, "grid"));
    for (int i = 0; i < MAX_AXES; i++) {
        ConvAxis *axis = &shape.axes[i];
        const size_t reach = (in.grid[i] - 1) * axis->stride + axis->kernel;
        if (!grid.count) layer->out.grid[i] = reach - min_size(reach, 2 * axis->pad);
        axis->large = layer->out.grid[i];
        axis->small = in.grid[i];
    }
    for (int i = 0; i < MAX_AXES; i++)
        if (!shape.axes[i].large || size_after(shape.axes[i]) != in.grid[i])
            return FAIL_USAGE("its kernel, stride and pad do not lead from %s to %s",
                              extent_text(in).text, extent_text(layer->out).text);
    declare_parameters(layer, shape, axes, shape.large_channels);
    return OK;
}

// A kernel of one point is a dense layer on each point, which needs no patches.
static size_t rows_per_sample(const ConvShape *shape) {
    const bool is_pointwise =
        kernel_points(shape) == 1 && large_points(shape) == small_points(shape);
    return is_pointwise ? large_points(shape) : 1;
}

static Conv plan(const Layer *layer, const Pass *pass) {
    ConvShape shape = layer->weight.shape;
    const size_t each = rows_per_sample(&shape), rows = each * pass->slot_rows;
    if (each > 1) shape = dense_shape(shape.large_channels, shape.small_channels);
    Conv conv = {.workspace = pass->workspace};
    conv_plan(&conv, shape, rows, pass->slots * rows);
    return conv;
}

static size_t workspace(const Layer *layer, const Pass *pass) {
    return plan(layer, pass).workspace_floats;
}

static size_t product_rows(const Call *call) {
    return call->rows * rows_per_sample(&call->layer->weight.shape);
}

static Status forward(float *out, const Call *call) {
    const Conv conv = plan(call->layer, call->pass);
    ConvMap *map = goes_up(call->layer) ? conv.method->up : conv.method->down;
    map(out, call->in[0], call_weights(call), product_rows(call), &call->epilogue, &conv);
    return OK;
}

static Status adjoint(float *out, const Call *call) {
    const Conv conv = plan(call->layer, call->pass);
    ConvMap *map = goes_up(call->layer) ? conv.method->down : conv.method->up;
    map(out, call->delta, call_weights(call), product_rows(call), &call->epilogue, &conv);
    return OK;
}

static void weight_gradient(float *gradients, const Call *call) {
    const Conv conv = plan(call->layer, call->pass);
    const float *large = goes_up(call->layer) ? call->delta : call->in[0];
    const float *small = goes_up(call->layer) ? call->in[0] : call->delta;
    conv.method->weight_gradient(gradients + call->layer->weight.place.first, large, small,
                                 product_rows(call), &conv);
}

#define PRODUCTS                                                                                   \
    .forward = forward, .adjoint = adjoint, .parameter_gradient = weight_gradient,                 \
    .takes_batches = true, .workspace = workspace

const Operation dense_op = {"dense", 1, SET_CHANNELS | SET_WEIGHTS | SET_GAIN | SET_GRID,
                            shape_dense, PRODUCTS};
const Operation conv_op = {"conv", 1, SET_CHANNELS | SET_WEIGHTS | SET_GAIN | SET_KERNEL | SET_WRAP,
                           shape_conv, PRODUCTS};
const Operation deconv_op = {
    "deconv", 1, SET_CHANNELS | SET_WEIGHTS | SET_GAIN | SET_KERNEL | SET_WRAP | SET_GRID,
    shape_deconv, PRODUCTS};
