// The ONNX forms of nn/ops/conserve.c, which follow kernel/amounts.c. They take one channel at a
// time, as [count][1] and its grid.
#include <float.h>

#include "export/forms.h"
#include "kernel/amounts.h"

typedef struct {
    Graph *graph;
    const AmountScale *scale;
    Extent cells, blocks; // each with one channel
    bool has_exact_total;
} Channel;

// As in with(channel, "Mul", x, 2).
static Tensor with(Channel channel, const char *operator, Tensor x, double number) {
    return NODE(channel.graph, operator, x, graph_scalar(channel.graph, number));
}

static Tensor number_where(Channel channel, Tensor test, double number, Tensor otherwise) {
    return NODE(channel.graph, "Where", test, graph_scalar(channel.graph, number), otherwise);
}

static Tensor within_range(Channel channel, Tensor encoded, float top) {
    return with(channel, "Min", with(channel, "Max", encoded, channel.scale->lowest), top);
}

static Tensor is_empty(Channel channel, Tensor encoded) {
    return with(channel, "Less", encoded, empty_below(channel.scale));
}

static Tensor snap(Channel channel, Tensor encoded) {
    const Tensor within = within_range(channel, encoded, channel.scale->highest);
    if (!channel.scale->has_empty_cells) return within;
    return number_where(channel, is_empty(channel, encoded), channel.scale->empty, within);
}

// What a cell that is not empty has above the least amount.
static Tensor excess_of(Channel channel, Tensor encoded) {
    const AmountScale *scale = channel.scale;
    Tensor x =
        with(channel, "Mul", within_range(channel, encoded, amounts_ceiling(scale)), scale->slope);
    x = with(channel, "Add", x, scale->offset);
    if (scale->curve != CURVE_LINEAR)
        x = NODE(channel.graph, scale->curve == CURVE_LOG ? "Exp" : "Sinh", x);
    x = with(channel, "Sub", with(channel, "Mul", x, scale->size), scale->base);
    x = NODE(channel.graph, "Relu", with(channel, "Sub", x, scale->least));
    return with(channel, "Add", x, FAINTEST_AMOUNT);
}

static Tensor encode(Channel channel, Tensor amounts) {
    const AmountScale *scale = channel.scale;
    Tensor y = with(channel, "Div", with(channel, "Add", amounts, scale->base), scale->size);
    if (scale->curve == CURVE_LOG) y = NODE(channel.graph, "Log", with(channel, "Max", y, FLT_MIN));
    if (scale->curve == CURVE_ASINH) y = NODE(channel.graph, "Asinh", y);
    y = with(channel, "Div", with(channel, "Sub", y, scale->offset), scale->slope);
    const double at_zero = scale->has_empty_cells ? scale->empty : scale->lowest;
    return number_where(channel, with(channel, "Equal", amounts, 0), at_zero, y);
}

// The next two give each cell the value of its block. A single block needs no repeating.
static Tensor at_each_cell(Channel channel, Tensor of_blocks) {
    if (extent_points(channel.blocks) == 1) return of_blocks;
    return tensor_upsample(channel.graph, of_blocks, channel.blocks, channel.cells);
}

static Tensor block_mean(Channel channel, Tensor x) {
    if (extent_points(channel.blocks) > 1)
        return at_each_cell(channel,
                            tensor_downsample(channel.graph, x, channel.cells, channel.blocks));
    x = NODE(channel.graph, "ReduceMean", x);
    graph_set_ints(channel.graph, "axes", grid_axes(channel.cells));
    return x;
}

static double block_cells(Channel channel) {
    return (double)extent_points(channel.cells) / (double)extent_points(channel.blocks);
}

// How many cells of each one's block have at least the `bound`.
static Tensor count_from(Channel channel, Tensor bound, Tensor encoded) {
    Graph *graph = channel.graph;
    const Tensor flags =
        tensor_cast(graph, NODE(graph, "GreaterOrEqual", encoded, bound), ONNX_FLOAT);
    return NODE(graph, "Round",
                with(channel, "Mul", block_mean(channel, flags), block_cells(channel)));
}

// The cells that amounts_fit_filled() leaves empty.
static Tensor fit_empty(Channel channel, Tensor encoded, Tensor mean) {
    Graph *graph = channel.graph;
    const double least = channel.scale->least;
    const Tensor threshold = graph_scalar(graph, empty_below(channel.scale));
    const Tensor room = with(channel, "Mul", mean, ROOM_TO_ROUND * block_cells(channel) / least);
    const Tensor most = with(channel, "Max", NODE(graph, "Floor", room), 1);
    const Tensor filled = count_from(channel, threshold, encoded);
    const Tensor lacks_one =
        NODE(graph, "And", with(channel, "Equal", filled, 0), with(channel, "Less", mean, least));
    const Tensor wanted = number_where(channel, lacks_one, 1, most);
    Tensor parting = graph_scalar(graph, -PARTING_RANGE);
    for (int halving = 0; halving < PARTING_HALVINGS; halving++) {
        const Tensor higher = with(channel, "Add", parting, ldexp(PARTING_RANGE, -halving));
        const Tensor are_enough =
            NODE(graph, "GreaterOrEqual", count_from(channel, higher, encoded), wanted);
        parting = NODE(graph, "Where", are_enough, higher, parting);
    }
    const Tensor misfits = NODE(graph, "Or", lacks_one, NODE(graph, "Greater", filled, most));
    return NODE(graph, "Less", encoded, NODE(graph, "Where", misfits, parting, threshold));
}

// `mean` is the amount that the cells of each block are to have on average.
static Tensor rescale_with_empty_cells(Channel channel, Tensor encoded, Tensor mean) {
    Graph *graph = channel.graph;
    const double least = channel.scale->least;
    const Tensor empty =
        channel.has_exact_total ? fit_empty(channel, encoded, mean) : is_empty(channel, encoded);
    const Tensor excess = number_where(channel, empty, 0, excess_of(channel, encoded));
    const Tensor filled_share =
        block_mean(channel, tensor_cast(graph, NODE(graph, "Not", empty), ONNX_FLOAT));
    const Tensor spare =
        NODE(graph, "Relu", NODE(graph, "Sub", mean, with(channel, "Mul", filled_share, least)));
    const Tensor factor = NODE(graph, "Div", spare, block_mean(channel, excess));
    const Tensor scaled = with(channel, "Add", NODE(graph, "Mul", factor, excess), least);

    // A block whose cells are all empty is filled evenly, if there is enough for that.
    const Tensor stays_empty = NODE(graph, "Or", with(channel, "Greater", filled_share, 0),
                                    with(channel, "Less", mean, least));
    const Tensor fill = number_where(channel, stays_empty, 0, mean);
    const Tensor has_nothing = with(channel, "Less", mean, least / 2 / block_cells(channel));
    return number_where(channel, has_nothing, 0, NODE(graph, "Where", empty, fill, scaled));
}

static Tensor conserve(Channel channel, Tensor encoded, Tensor levels) {
    Graph *graph = channel.graph;
    const Tensor mean = at_each_cell(channel, NODE(graph, "Exp", levels));
    if (channel.scale->has_empty_cells)
        return encode(channel, rescale_with_empty_cells(channel, encoded, mean));
    const Tensor amounts = excess_of(channel, encoded);
    const Tensor factor = NODE(graph, "Div", mean, block_mean(channel, amounts));
    return encode(channel, NODE(graph, "Mul", factor, amounts));
}

// Serves `snap` too, which is `conserve` with no levels to keep.
Tensor conserve_form(const Site *site) {
    Graph *graph = site->graph;
    const Layer *layer = site->layer;
    const FieldTraits *traits = site->pass->network->form.traits;
    const bool has_levels = layer->operation == &conserve_op;
    // A flat sample is one channel of many cells.
    const Extent fine = layer->out.axes ? layer->out : (Extent){1, {1, 1, layer->out.channels}, 1};
    const Tensor values = tensor_recast(graph, site->in[0], layer->out, fine);
    const Tensor levels = has_levels ? tensor_spread(graph, site->in[1], layer->in[1], fine) : NULL;
    Channel channel = {graph, .cells = fine, .blocks = has_levels ? layer->in[1] : fine};
    channel.cells.channels = channel.blocks.channels = 1;

    Tensor results = NULL;
    for (size_t c = 0; c < fine.channels; c++) {
        channel.scale = &traits->scales[c];
        channel.has_exact_total = total_is_exact(traits->totals[c].kind);
        Tensor x = tensor_slice(graph, values, CHANNEL_AXIS, (Range){c, 1});
        if (has_levels && traits->totals[c].kind != TOTAL_FREE)
            x = conserve(channel, x, tensor_slice(graph, levels, CHANNEL_AXIS, (Range){c, 1}));
        else
            x = snap(channel, x);
        results = results ? tensor_join(graph, CHANNEL_AXIS, results, x) : x;
    }
    return tensor_recast(graph, results, fine, layer->out);
}
