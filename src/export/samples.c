#include "export/samples.h"

#include "data/encoding/codec_totals.h"
#include "export/scales.h"
#include "export/tensors.h"

ElementType samples_type(const Codec *codec) {
    const bool fits_floats = value_type_common(codec->type, VALUE_FLOAT32) == VALUE_FLOAT32;
    return fits_floats ? ONNX_FLOAT : ONNX_DOUBLE;
}

Ints samples_shape(const Codec *codec) {
    Ints shape = INTS(ANY_COUNT);
    for (int axis = 0; axis < codec->shape.axes; axis++)
        ints_add(&shape, (int64_t)codec->shape.extent[axis]);
    return shape;
}

// Values with their channels last, so that the last axis has a transform for each.
static Ints by_transform(const Codec *codec) {
    return INTS(ANY_COUNT, codec->value_count / codec->transform_count, codec->transform_count);
}

// Swaps the two axes of samples that are `rows` by something.
static Tensor turn(Graph *graph, Tensor x, size_t rows, const Codec *codec) {
    x = tensor_reshape(graph, x, INTS(ANY_COUNT, rows, codec->value_count / rows));
    return tensor_transpose(graph, x, INTS(0, 2, 1));
}

static Tensor fill_masked(Graph *graph, Tensor x, const Codec *codec, double fill,
                          ElementType type) {
    if (!codec->form.masked) return x;
    Ints shape = by_transform(codec);
    shape.at[0] = 1;
    return NODE(graph, "Where", tensor_flags(graph, codec->form.masked, shape),
                graph_reals(graph, &fill, (Ints){0}, type), x);
}

Tensor samples_encode(Graph *graph, Tensor x, const Codec *codec) {
    if (codec->channel_axis == CHANNELS_FIRST) x = turn(graph, x, codec->form.channels, codec);
    x = tensor_reshape(graph, x, by_transform(codec));
    x = scales_encode((Scales){graph, codec->transforms, codec->transform_count}, x);
    x = fill_masked(graph, x, codec, 0, ONNX_FLOAT);
    return tensor_reshape(graph, x, INTS(ANY_COUNT, codec->value_count));
}

// The axes of a sample as [count][z blocks][z][y blocks][y][x blocks][x][channels].
static Ints split_into_blocks(const Codec *codec) {
    const Extent sample = extent_of(grid_of_form(&codec->form), codec->form.channels);
    size_t block[MAX_AXES];
    Ints shape = INTS(ANY_COUNT);
    codec_total_block(block, codec);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        ints_add(&shape, (int64_t)divide_up(sample.grid[axis], block[axis]));
        ints_add(&shape, (int64_t)block[axis]);
    }
    ints_add(&shape, (int64_t)codec->transform_count);
    return shape;
}

// Rounding the running sums of a block keeps its total, as codec_round_to_totals() does.
// `x` is [blocks][cells][channels].
static Tensor round_blocks(Graph *graph, Tensor x, const Codec *codec) {
    const size_t channels = codec->transform_count;
    bool *is_exact = graph_alloc(graph, channels, sizeof *is_exact);
    for (size_t channel = 0; is_exact && channel < channels; channel++)
        is_exact[channel] = total_is_exact(codec->form.traits->totals[channel].kind);
    const Tensor exact = tensor_cast(graph, x, ONNX_DOUBLE);
    const Tensor axis = tensor_reshape(graph, graph_ints(graph, INTS(1)), (Ints){0});
    const Tensor up_to = NODE(graph, "CumSum", exact, axis);
    const Tensor before = NODE(graph, "CumSum", exact, axis);
    graph_set_int(graph, "exclusive", 1);
    const Tensor steps =
        NODE(graph, "Sub", NODE(graph, "Round", up_to), NODE(graph, "Round", before));
    return NODE(graph, "Where", tensor_flags(graph, is_exact, INTS(channels)),
                tensor_cast(graph, steps, samples_type(codec)), x);
}

static Tensor round_to_totals(Graph *graph, Tensor x, const Codec *codec) {
    const Ints split = split_into_blocks(codec), blocks_first = INTS(0, 1, 3, 5, 2, 4, 6, 7);
    Ints sorted = {0}, back = blocks_first;
    for (size_t i = 0; i < split.count; i++) {
        ints_add(&sorted, split.at[blocks_first.at[i]]);
        back.at[blocks_first.at[i]] = (int64_t)i;
    }
    const int64_t cells = split.at[2] * split.at[4] * split.at[6];
    x = tensor_transpose(graph, tensor_reshape(graph, x, split), blocks_first);
    x = tensor_reshape(graph, x, INTS(ANY_COUNT, cells, codec->transform_count));
    x = tensor_reshape(graph, round_blocks(graph, x, codec), sorted);
    return tensor_reshape(graph, tensor_transpose(graph, x, back), by_transform(codec));
}

Tensor samples_decode(Graph *graph, Tensor encoded, const Codec *codec) {
    Tensor x = tensor_reshape(graph, encoded, by_transform(codec));
    Transform *transforms = graph_alloc(graph, codec->transform_count, sizeof *transforms);
    if (!transforms) return x; // graph_write() reports the failure
    for (size_t channel = 0; channel < codec->transform_count; channel++)
        transforms[channel] = codec_decoding(codec, channel);
    x = scales_decode((Scales){graph, transforms, codec->transform_count}, x, samples_type(codec));
    if (codec->is_whole && has_exact_total(&codec->form)) x = round_to_totals(graph, x, codec);
    if (codec->is_whole) x = NODE(graph, "Round", x);
    x = fill_masked(graph, x, codec, NAN, samples_type(codec));
    if (codec->channel_axis == CHANNELS_FIRST)
        x = turn(graph, x, codec->value_count / codec->form.channels, codec);
    return tensor_reshape(graph, x, samples_shape(codec));
}
