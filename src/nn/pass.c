#include "nn/pass.h"

#include "kernel/sums.h"

size_t convolutions_plan(Conv *convs, const Network *network, size_t typical, size_t most) {
    size_t floats = 0;
    for (size_t l = 0; l < network->layer_count; l++) {
        conv_plan(&convs[l], network->layers[l].shape, typical, most);
        floats = max_size(floats, convs[l].workspace_floats);
    }
    return floats;
}

Status convolutions_make_room(Pool *pool, Conv *convs, const Network *network, size_t floats) {
    TRY(POOL_ALLOC(pool, &convs->workspace, floats));
    for (size_t l = 1; l < network->layer_count; l++)
        convs[l].workspace = convs->workspace;
    return OK;
}

static size_t row_floats(const Network *network, size_t index) {
    return index ? network->layers[index - 1].outputs : network->layers[0].inputs;
}

Status pass_create(Pool *pool, Pass *pass, const Network *network, const float *parameters,
                   Batching batching, size_t slots) {
    *pass = (Pass){.network = network, .parameters = parameters, .slot_rows = batching.shard.count};
    const size_t rows = slots * pass->slot_rows;
    const size_t workspace = convolutions_plan(pass->convs, network, pass->slot_rows, rows);
    TRY(convolutions_make_room(pool, pass->convs, network, workspace));
    for (size_t i = 0; i <= network->layer_count; i++) {
        TRY(POOL_ALLOC(pool, &pass->values[i], rows * row_floats(network, i)));
        TRY(POOL_ALLOC(pool, &pass->deltas[i], rows * row_floats(network, i)));
    }
    size_t widest = 0;
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        widest = max_size(widest, layer->channels);
        if (!layer->has_norm) continue;
        TRY(POOL_ALLOC(pool, &pass->raw[l], rows * layer->outputs));
        TRY(batch_norm_create(pool, &pass->norms[l], layer, batching, slots));
    }
    return POOL_ALLOC(pool, &pass->bias_sums, 2 * widest + channel_sums_scratch(1, widest));
}

float *pass_slot(const Pass *pass, float *const *arrays, size_t index, size_t slot) {
    return arrays[index] + slot * pass->slot_rows * row_floats(pass->network, index);
}

Status pass_forward_from(Pass *pass, size_t first_layer, size_t slots) {
    for (size_t l = first_layer; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        const Epilogue epilogue = layer->has_norm ? (Epilogue){.activation = NO_ACTIVATION}
                                                  : plain_epilogue(layer, pass->parameters);
        forward_map(layer, &pass->convs[l])(layer->has_norm ? pass->raw[l] : pass->values[l + 1],
                                            pass->values[l], pass->parameters + layer->weight.first,
                                            slots * pass->slot_rows, &epilogue, &pass->convs[l]);
        if (layer->has_norm)
            TRY(batch_norm_forward(pass->values[l + 1], pass->raw[l], &pass->norms[l],
                                   pass->parameters, slots));
    }
    return OK;
}

// From the delta of layer l to that of the layer before, through that layer's activation.
static void step_back(Pass *pass, size_t l, Range slots) {
    const Layer *layer = &pass->network->layers[l];
    const Epilogue slope = {l ? layer[-1].activation : NO_ACTIVATION,
                            .outputs = pass_slot(pass, pass->values, l, slots.first)};
    backward_map(layer, &pass->convs[l])(pass_slot(pass, pass->deltas, l, slots.first),
                                         pass_slot(pass, pass->deltas, l + 1, slots.first),
                                         pass->parameters + layer->weight.first,
                                         slots.count * pass->slot_rows, &slope, &pass->convs[l]);
}

Status pass_backward(Pass *pass, float *gradients, Range slots) {
    const Layer *last = last_layer(pass->network);
    float *delta = pass_output_gradient(pass, slots.first);
    const Epilogue slope = {last->activation, .outputs = pass_output(pass, slots.first)};
    epilogue_apply_threaded(delta, delta, &slope, slots.count * pass->slot_rows, last->outputs);
    for (size_t l = pass->network->layer_count; l--;) {
        if (pass->network->layers[l].has_norm)
            TRY(batch_norm_backward(pass->deltas[l + 1], gradients, pass->raw[l], &pass->norms[l],
                                    pass->parameters, slots));
        if (l) step_back(pass, l, slots);
    }
    return OK;
}

float *pass_input_gradient(Pass *pass, size_t slot) {
    step_back(pass, 0, (Range){slot, 1});
    return pass_slot(pass, pass->deltas, 0, slot);
}

void pass_parameter_gradients(Pass *pass, float *gradients, Range layers, Range weight_slots,
                              Range bias_slots) {
    for (size_t l = layers.first; l < range_end(layers); l++) {
        const Layer *layer = &pass->network->layers[l];
        const float *in = pass_slot(pass, pass->values, l, weight_slots.first);
        const float *out = pass_slot(pass, pass->deltas, l + 1, weight_slots.first);
        pass->convs[l].method->weight_gradient(
            gradients + layer->weight.first, layer->upward ? out : in, layer->upward ? in : out,
            weight_slots.count * pass->slot_rows, &pass->convs[l]);
        if (!layer->has_bias) continue;
        out = pass_slot(pass, pass->deltas, l + 1, bias_slots.first);
        const Range rows = {0, bias_slots.count * pass->slot_rows};
        channel_sums(pass->bias_sums, pass->bias_sums + 2 * layer->channels, out, out,
                     (Groups){&rows, 1}, layer->channels);
        for (size_t c = 0; c < layer->channels; c++)
            gradients[layer->shift.first + c] = (float)pass->bias_sums[c];
    }
}
