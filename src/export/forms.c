#include "export/forms.h"

#include "nn/ops/sources.h"

static Tensor part_of(const Site *site, Tensor flat, size_t first) {
    const Extent out = site->layer->out;
    const Range part = {first, extent_floats(out)};
    return tensor_from_flat(site->graph, tensor_slice(site->graph, flat, 1, part), out);
}

static Tensor latent_form(const Site *site) {
    return part_of(site, site->latent, 0);
}

static Tensor noise_form(const Site *site) {
    const Network *network = site->pass->network;
    const size_t latent = network_randoms(network) - network->noise_floats;
    return part_of(site, site->latent, latent + site->layer->first_noise);
}

static Tensor condition_form(const Site *site) {
    const Range part = condition_part(site->layer, &site->pass->network->form);
    return part_of(site, site->condition, part.first);
}

static Tensor for_each_channel(const Site *site, const float *values) {
    return graph_floats(site->graph, values, channel_shape(site->layer->out));
}

static Tensor second_input(const Site *site) {
    return tensor_spread(site->graph, site->in[1], site->layer->in[1], site->layer->out);
}

static Tensor batch_norm_form(const Site *site) {
    Graph *graph = site->graph;
    const Tensor scaled =
        NODE(graph, "Mul", site->in[0], for_each_channel(site, site->stage->scale));
    return NODE(graph, "Add", scaled, for_each_channel(site, site->stage->shift));
}

static Tensor add_form(const Site *site) {
    return NODE(site->graph, "Add", site->in[0], second_input(site));
}

static Tensor concat_form(const Site *site) {
    const Extent out = site->layer->out, second = site->layer->in[1];
    const Tensor repeated = tensor_upsample(site->graph, second_input(site), second, out);
    return tensor_join(site->graph, CHANNEL_AXIS, site->in[0], repeated);
}

static Tensor reshape_form(const Site *site) {
    return tensor_recast(site->graph, site->in[0], site->layer->in[0], site->layer->out);
}

static Tensor crop_form(const Site *site) {
    const Extent out = site->layer->out;
    Tensor x = site->in[0];
    for (int axis = MAX_AXES - out.axes; axis < MAX_AXES; axis++) {
        const Range kept = {site->layer->reach[axis], out.grid[axis]};
        x = tensor_slice(site->graph, x, tensor_axis(out, axis), kept);
    }
    return x;
}

static Tensor upsample_form(const Site *site) {
    return tensor_upsample(site->graph, site->in[0], site->layer->in[0], site->layer->out);
}

static Tensor downsample_form(const Site *site) {
    return tensor_downsample(site->graph, site->in[0], site->layer->in[0], site->layer->out);
}

static Tensor mean_form(const Site *site) {
    const Ints flat = INTS(ANY_COUNT, site->layer->out.channels);
    return tensor_reshape(site->graph, downsample_form(site), flat);
}

static Tensor inject_form(const Site *site) {
    const float *strengths = site->pass->parameters + site->layer->weight.place.first;
    const Tensor noise =
        NODE(site->graph, "Mul", second_input(site), for_each_channel(site, strengths));
    return NODE(site->graph, "Add", site->in[0], noise);
}

static Tensor modulate_form(const Site *site) {
    Graph *graph = site->graph;
    const size_t channels = site->layer->out.channels;
    const Tensor both = second_input(site);
    const Tensor scale = tensor_slice(graph, both, CHANNEL_AXIS, (Range){0, channels});
    const Tensor shift = tensor_slice(graph, both, CHANNEL_AXIS, (Range){channels, channels});
    const Tensor factor = NODE(graph, "Add", scale, graph_scalar(graph, 1));
    return NODE(graph, "Add", NODE(graph, "Mul", site->in[0], factor), shift);
}

static const char FOR_CRITICS[] = "it is meant for critics";
static const char FOR_TABLES[] = "it is meant for tables";

static const FormRow rows[] = {
    {&latent_op, .form = latent_form},
    {&noise_op, .form = noise_form},
    {&condition_op, .form = condition_form},
    {&classes_op, .form = condition_form},
    {&numbers_op, .form = condition_form},
    {&dense_op, .form = dense_form},
    {&conv_op, .form = conv_form},
    {&deconv_op, .form = deconv_form},
    {&batch_norm_op, .form = batch_norm_form},
    {&add_op, .form = add_form},
    {&concat_op, .form = concat_form},
    {&reshape_op, .form = reshape_form},
    {&upsample_op, .form = upsample_form},
    {&downsample_op, .form = downsample_form},
    {&mean_op, .form = mean_form},
    {&inject_op, .form = inject_form},
    {&modulate_op, .form = modulate_form},
    {&field_op, .form = condition_form},
    {&trend_op, .form = trend_form},
    {&level_op, .form = level_form},
    {&crop_op, .form = crop_form},
    {&colour_op, .form = filter_form},
    {&retouch_op, .form = filter_form},
    {&snap_op, .form = conserve_form},
    {&conserve_op, .form = conserve_form},
    {&sample_op, .refusal = FOR_CRITICS},
    {&project_op, .refusal = FOR_CRITICS},
    {&whiten_op, .refusal = FOR_CRITICS},
    {&sums_op, .refusal = FOR_CRITICS},
    {&root_op, .refusal = FOR_CRITICS},
    {&quantile_op, .form = quantile_form},
    {&regrade_op, .form = regrade_form},
    {&detrend_op, .refusal = FOR_CRITICS},
    {&fourier_op, .refusal = FOR_CRITICS},
    {&lead_op, .refusal = FOR_TABLES},
    {&settle_op, .refusal = FOR_TABLES},
    {&balance_op, .refusal = FOR_TABLES},
    {&logits_op, .refusal = FOR_TABLES},
};

const FormRow *form_row_of(const Operation *operation) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].operation == operation) return &rows[i];
    return NULL;
}
