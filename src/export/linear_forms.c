// The ONNX forms of dense layers and convolutions.
#include "export/forms.h"

static Tensor add_bias(const Site *site, Tensor x, Ints shape) {
    if (!site->layer->given.has_bias) return x;
    const float *bias = site->pass->parameters + site->layer->bias.place.first;
    return NODE(site->graph, "Add", x, graph_floats(site->graph, bias, shape));
}

// Ours are [kernel][large][small], with padded rows. ONNX wants [small][large][kernel].
static Tensor weights_of(const Site *site) {
    const Parameter *matrix = &site->layer->weight;
    const ConvShape *shape = &matrix->shape;
    const float *ours = site->pass->parameters + matrix->place.first;
    float *theirs = graph_alloc(site->graph, weight_count(shape), sizeof *theirs), *next = theirs;
    for (size_t small = 0; theirs && small < shape->small_channels; small++)
        for (size_t large = 0; large < shape->large_channels; large++)
            for (size_t tap = 0; tap < kernel_points(shape); tap++)
                *next++ =
                    ours[(tap * shape->large_channels + large) * weight_stride(shape) + small];
    Ints sizes = INTS(shape->small_channels, shape->large_channels);
    for (int axis = MAX_AXES - matrix->kernel_axes; axis < MAX_AXES; axis++)
        ints_add(&sizes, (int64_t)shape->axes[axis].kernel);
    return graph_floats(site->graph, theirs, sizes);
}

Tensor dense_form(const Site *site) {
    Graph *graph = site->graph;
    const Layer *layer = site->layer;
    Tensor x = tensor_to_flat(graph, site->in[0], layer->in[0]);
    x = NODE(graph, "Gemm", x, weights_of(site));
    graph_set_int(graph, "transB", 1);
    x = add_bias(site, x, INTS(extent_floats(layer->out)));
    return tensor_from_flat(graph, x, layer->out);
}

// ONNX pads only with zeros, so an axis that wraps round gets no padding here.
static void set_geometry(const Site *site) {
    const Parameter *matrix = &site->layer->weight;
    Ints kernel = {0}, strides = {0}, pads = {0};
    for (int i = MAX_AXES - matrix->kernel_axes; i < MAX_AXES; i++) {
        const ConvAxis axis = matrix->shape.axes[i];
        ints_add(&kernel, (int64_t)axis.kernel);
        ints_add(&strides, (int64_t)axis.stride);
        ints_add(&pads, axis.wraps ? 0 : (int64_t)axis.pad);
    }
    for (size_t i = 0; i < kernel.count; i++) // the ends of all axes follow their starts
        ints_add(&pads, pads.at[i]);
    graph_set_ints(site->graph, "kernel_shape", kernel);
    graph_set_ints(site->graph, "strides", strides);
    graph_set_ints(site->graph, "pads", pads);
}

Tensor conv_form(const Site *site) {
    const Layer *layer = site->layer;
    Tensor x = site->in[0];
    for (int i = 0; i < MAX_AXES; i++) {
        const ConvAxis axis = layer->weight.shape.axes[i];
        if (axis.wraps) x = tensor_wrap(site->graph, x, layer->in[0], i, axis.pad);
    }
    x = NODE(site->graph, "Conv", x, weights_of(site));
    set_geometry(site);
    return add_bias(site, x, channel_shape(layer->out));
}

// Adds what lies beyond each end of an axis to its other end.
static Tensor fold_round(Graph *graph, Tensor x, Extent out, int i, size_t margin) {
    const int64_t along = tensor_axis(out, i);
    const size_t size = out.grid[i], rank = FIRST_GRID_AXIS + out.axes;
    Ints to_end = {.count = 2 * rank}, to_start = to_end; // zeros before each axis, then after
    to_end.at[along] = to_start.at[rank + along] = (int64_t)(size - margin);
    const Tensor before = tensor_slice(graph, x, along, (Range){0, margin});
    const Tensor within = tensor_slice(graph, x, along, (Range){margin, size});
    const Tensor after = tensor_slice(graph, x, along, (Range){margin + size, margin});
    return NODE(graph, "Sum", within, NODE(graph, "Pad", before, graph_ints(graph, to_end)),
                NODE(graph, "Pad", after, graph_ints(graph, to_start)));
}

Tensor deconv_form(const Site *site) {
    Graph *graph = site->graph;
    const Layer *layer = site->layer;
    const ConvAxis *axes = layer->weight.shape.axes;
    Tensor x = tensor_spread(graph, site->in[0], layer->in[0],
                             layer->in[0].axes ? layer->in[0] : layer->out);
    Ints unreached = {0}; // points at the end of each axis that no kernel covers
    for (int i = MAX_AXES - layer->out.axes; i < MAX_AXES; i++) {
        const size_t reach = (axes[i].small - 1) * axes[i].stride + axes[i].kernel;
        ints_add(&unreached, (int64_t)(axes[i].large + 2 * axes[i].pad - reach));
    }
    x = NODE(graph, "ConvTranspose", x, weights_of(site));
    set_geometry(site);
    graph_set_ints(graph, "output_padding", unreached);
    for (int i = 0; i < MAX_AXES; i++)
        if (axes[i].wraps) x = fold_round(graph, x, layer->out, i, axes[i].pad);
    return add_bias(site, x, channel_shape(layer->out));
}
