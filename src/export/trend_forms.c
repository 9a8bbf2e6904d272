// The ONNX forms of what the data set has measured: nn/ops/expected.c and nn/ops/filter.c.
#include "export/forms.h"
#include "nn/ops/regrade.h"

// [count][1]. Only an input knows how many samples there are.
static Tensor ones(const Site *site) {
    Graph *graph = site->graph;
    const Tensor column = tensor_slice(graph, site->latent, 1, (Range){0, 1});
    const Tensor zeros = NODE(graph, "Mul", column, graph_scalar(graph, 0));
    return NODE(graph, "Add", zeros, graph_scalar(graph, 1));
}

// [count][terms], in the order of trend_terms(). They are doubles, as there, because the terms of a
// trend largely cancel.
static Tensor terms_of(const Site *site, const SampleForm *form) {
    Graph *graph = site->graph;
    const TrendBasis *basis = &form->traits->basis;
    Tensor terms[MOST_TREND_TERMS + 1] = {tensor_cast(graph, ones(site), ONNX_DOUBLE)};
    if (!basis->classes && !basis->numbers) return terms[0];
    const Tensor condition = tensor_cast(graph, site->condition, ONNX_DOUBLE);
    Tensor bounded[MOST_TREND_TERMS];
    size_t count = 1;
    if (basis->classes)
        terms[count++] = tensor_slice(graph, condition, 1, (Range){0, basis->classes});
    for (size_t i = 0; i < basis->numbers; i++) {
        const Tensor number = tensor_slice(graph, condition, 1, (Range){form->classes + i, 1});
        const Tensor two = graph_reals(graph, &(double){2}, (Ints){0}, ONNX_DOUBLE);
        bounded[i] = NODE(graph, "Tanh", NODE(graph, "Div", number, two));
        terms[count++] = number;
        for (size_t power = 1; power <= basis->powers; power++, count++)
            terms[count] =
                power == 1 ? bounded[i] : NODE(graph, "Mul", terms[count - 1], bounded[i]);
        for (size_t other = 0; basis->has_pairs && other < i; other++)
            terms[count++] = NODE(graph, "Mul", bounded[i], bounded[other]);
    }
    const Tensor joined = graph_node(graph, "Concat", terms);
    graph_set_int(graph, "axis", 1);
    return joined;
}

static Tensor predict(Graph *graph, Tensor terms, const double *factors, Ints shape) {
    const Tensor sums =
        NODE(graph, "MatMul", terms, graph_reals(graph, factors, shape, ONNX_DOUBLE));
    return tensor_cast(graph, sums, ONNX_FLOAT);
}

Tensor trend_form(const Site *site) {
    Graph *graph = site->graph;
    const SampleForm *form = &site->pass->network->form;
    const FittedTrend *trend = &form->traits->trends[site->layer->given.trend];
    const Ints shape = INTS(trend_term_count(&form->traits->basis), trend->count);
    const Tensor terms = terms_of(site, form);
    const Tensor means = predict(graph, terms, trend->means, shape);
    const Tensor log_spreads = predict(graph, terms, trend->log_spreads, shape);
    const Tensor scales =
        NODE(graph, "Sub", NODE(graph, "Exp", log_spreads), graph_scalar(graph, 1));
    Extent half = site->layer->out;
    half.channels /= 2;
    return tensor_join(graph, CHANNEL_AXIS, tensor_from_flat(graph, scales, half),
                       tensor_from_flat(graph, means, half));
}

Tensor level_form(const Site *site) {
    Graph *graph = site->graph;
    const SampleForm *form = &site->pass->network->form;
    const Extent out = site->layer->out;
    float *slopes = graph_alloc(graph, out.channels, sizeof *slopes);
    float *offsets = graph_alloc(graph, out.channels, sizeof *offsets);
    for (size_t channel = 0; slopes && offsets && channel < out.channels; channel++) {
        const Total *total = &form->traits->totals[channel];
        slopes[channel] = total->kind == TOTAL_GIVEN ? (float)total->slope : 0;
        offsets[channel] = (float)total->offset;
    }
    const Tensor given =
        has_total(form, TOTAL_GIVEN) ? tensor_from_flat(graph, site->condition, out) : ones(site);
    const Tensor scaled =
        NODE(graph, "Mul", given, graph_floats(graph, slopes, channel_shape(out)));
    return NODE(graph, "Add", scaled, graph_floats(graph, offsets, channel_shape(out)));
}

// A convolution in which each channel is a group of its own. The stage holds the taps.
Tensor filter_form(const Site *site) {
    Graph *graph = site->graph;
    const Layer *layer = site->layer;
    Tensor x = site->in[0];
    Ints shape = INTS(layer->out.channels, 1);
    for (int axis = MAX_AXES - layer->out.axes; axis < MAX_AXES; axis++) {
        const size_t radius = layer->reach[axis];
        ints_add(&shape, (int64_t)(2 * radius + 1));
        if (layer->given.wraps[axis]) x = tensor_wrap(graph, x, layer->in[0], axis, radius);
    }
    x = NODE(graph, "Conv", x, graph_floats(graph, site->stage->state, shape));
    graph_set_int(graph, "group", (int64_t)layer->out.channels);
    return x;
}

// Each quantile counts for a share that falls from 1 at its own score to 0 at its neighbours'.
Tensor quantile_form(const Site *site) {
    Graph *graph = site->graph;
    const double outermost = (QUANTILES_OF_TOTAL - 1) / 2.0;
    double places[QUANTILES_OF_TOTAL];
    for (int i = 0; i < QUANTILES_OF_TOTAL; i++)
        places[i] = i - outermost;
    const Tensor place =
        NODE(graph, "Clip", NODE(graph, "Div", site->in[0], graph_scalar(graph, QUANTILE_STEP)),
             graph_scalar(graph, -outermost), graph_scalar(graph, outermost));
    const Tensor offsets =
        NODE(graph, "Sub", place, graph_reals(graph, places, INTS(QUANTILES_OF_TOTAL), ONNX_FLOAT));
    const Tensor shares = NODE(
        graph, "Relu", NODE(graph, "Sub", graph_scalar(graph, 1), NODE(graph, "Abs", offsets)));
    const Tensor quantiles = tensor_slice(graph, site->in[1], CHANNEL_AXIS,
                                          (Range){QUANTILES_OF_TOTAL, QUANTILES_OF_TOTAL});
    return NODE(graph, "ReduceSum", NODE(graph, "Mul", shares, quantiles),
                graph_ints(graph, INTS(CHANNEL_AXIS)));
}

// Each value looks up the moves of the two knots around it, in a table of all channels' knots.
Tensor regrade_form(const Site *site) {
    Graph *graph = site->graph;
    const Layer *layer = site->layer;
    const Tensor moves = graph_floats(graph, site->pass->statistics + layer->statistics.first,
                                      INTS(layer->statistics.count));
    float *starts = graph_alloc(graph, layer->out.channels, sizeof *starts);
    for (size_t channel = 0; starts && channel < layer->out.channels; channel++)
        starts[channel] = (float)(channel * REGRADE_KNOTS);
    const Tensor from_first = NODE(graph, "Sub", site->in[0], graph_scalar(graph, regrade_knot(0)));
    const Tensor place =
        NODE(graph, "Clip", NODE(graph, "Div", from_first, graph_scalar(graph, REGRADE_STEP)),
             graph_scalar(graph, 0), graph_scalar(graph, REGRADE_KNOTS - 1));
    const Tensor below =
        NODE(graph, "Min", NODE(graph, "Floor", place), graph_scalar(graph, REGRADE_KNOTS - 2));
    const Tensor index =
        NODE(graph, "Add", below, graph_floats(graph, starts, channel_shape(layer->out)));
    const Tensor next = NODE(graph, "Add", index, graph_scalar(graph, 1));
    const Tensor low = NODE(graph, "Gather", moves, tensor_cast(graph, index, ONNX_INT64));
    const Tensor high = NODE(graph, "Gather", moves, tensor_cast(graph, next, ONNX_INT64));
    const Tensor rise =
        NODE(graph, "Mul", NODE(graph, "Sub", place, below), NODE(graph, "Sub", high, low));
    return NODE(graph, "Add", site->in[0], NODE(graph, "Add", low, rise));
}
