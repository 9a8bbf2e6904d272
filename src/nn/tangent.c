#include "nn/tangent.h"

#include <string.h>

#include "kernel/threads.h"
#include "nn/walk.h"

// Whether the layer's values change with the view, and so have a tangent.
static bool varies(const Network *network, int l) {
    return l != NO_LAYER && l >= network->view && network->layers[l].sees_sample;
}

static bool is_fixed(const Network *network, int l) {
    return !varies(network, l) && !network->layers[l].is_learned;
}

// A product with something fixed, such as a projection on the class, is as good as linear.
static bool operation_is_curved(const Network *network, const Layer *layer) {
    if (!layer->operation->curvature) return false;
    for (int i = 0; i < layer->operation->inputs; i++)
        if (is_fixed(network, layer->inputs[i])) return false;
    return true;
}

size_t tangent_slots(const Network *network) {
    for (int l = network->view + 1; l < (int)network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        if (varies(network, l) &&
            (activation_is_curved(layer->activation) || operation_is_curved(network, layer)))
            return 2;
    }
    return 1;
}

// Up to the first activation, mixing a layer's results gives the same as running it on mixed
// samples. That is worth doing to spare a large product.
static size_t last_mixed_layer(const Network *network) {
    enum { COSTLY_FROM_INPUTS = 128 };
    for (int l = network->view + 1; l < (int)network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        if (!varies(network, l)) continue;
        if (layer->weight.is_matrix && weight_rows(&layer->weight.shape) >= COSTLY_FROM_INPUTS)
            return l;
        if (layer->weight.is_matrix || layer->activation != NO_ACTIVATION ||
            layer->operation->tangent)
            break;
    }
    return network->view;
}

static void mix(const Pass *pass, size_t l, const float *real_share) {
    const size_t width = extent_floats(pass->network->layers[l].out);
    const float *real = pass_values(pass, l, REAL_SLOT), *fake = pass_values(pass, l, FAKE_SLOT);
    float *mixed = pass_values(pass, l, MIXED_SLOT);
#pragma omp parallel for if (pass->slot_rows * width >= PARALLEL_FROM)
    for (size_t row = 0; row < pass->slot_rows; row++)
        for (size_t i = row * width; i < (row + 1) * width; i++)
            mixed[i] = fake[i] + real_share[row] * (real[i] - fake[i]);
}

Status tangent_forward_mixed(Pass *pass, const float *real_share) {
    const Network *network = pass->network;
    const size_t last_mixed = last_mixed_layer(network), slots = MIXED_SLOT + 1;
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        if (l > last_mixed || !layer->sees_sample) {
            TRY(walk_layer(pass, l, slots, layer->activation));
        } else if (!varies(network, (int)l)) { // on the way to the view
            TRY(walk_layer(pass, l, MIXED_SLOT, layer->activation));
        } else {
            float *values = pass_values(pass, l, 0);
            TRY(walk_layer(pass, l, MIXED_SLOT, NO_ACTIVATION));
            mix(pass, l, real_share);
            epilogue_apply_threaded(values, values, &(Epilogue){.activation = layer->activation},
                                    slots * pass->slot_rows, extent_floats(layer->out));
        }
    }
    return OK;
}

// Where the critic is piecewise linear, the tangents take the place of the mixed values.
static size_t slot_of_tangents(const Network *network) {
    return MIXED_SLOT + tangent_slots(network) - 1;
}

float *tangent_direction(const Pass *pass) {
    return pass_values(pass, pass->network->view, slot_of_tangents(pass->network));
}

static const float *tangent_of(const Pass *pass, int l, size_t tangents) {
    return varies(pass->network, l) ? pass_values(pass, l, tangents) : pass->zeros;
}

// Adds what a curved operation gives to the second-order deltas of its inputs.
static Status bend_inputs(Pass *pass, Call call) {
    const Layer *layer = call.layer;
    for (call.input = 0; call.input < layer->operation->inputs; call.input++) {
        const int l = layer->inputs[call.input];
        const Layer *input = &pass->network->layers[l];
        if (!input->is_learned) continue;
        call.epilogue = (Epilogue){input->activation, .outputs = call.in[call.input]};
        TRY(walk_apply(pass->scratch, input->out, layer->operation->curvature, &call));
        epilogue_apply_threaded(pass->stages[l].bend, pass->stages[l].bend,
                                &(Epilogue){NO_ACTIVATION, .add = pass->scratch}, call.rows,
                                extent_floats(input->out));
    }
    return OK;
}

static Status propagate_through(Pass *pass, size_t l, size_t tangents) {
    const Layer *layer = &pass->network->layers[l];
    const Operation *operation = layer->operation;
    const float *outputs = pass_values(pass, l, MIXED_SLOT);
    Call call = walk_call(pass, l, (Range){MIXED_SLOT, 1});
    for (int i = 0; i < operation->inputs; i++) {
        call.tangent[i] = tangent_of(pass, layer->inputs[i], tangents);
        if (!operation->tangent) call.in[i] = call.tangent[i]; // a linear map is its own tangent
    }
    if (operation_is_curved(pass->network, layer)) TRY(bend_inputs(pass, call));
    const bool is_curved = activation_is_curved(layer->activation);
    if (layer->readers == 0 && !is_curved) return OK;

    float *before_activation = pass->scratch;
    if (varies(pass->network, layer->skip))
        call.epilogue.add = pass_values(pass, layer->skip, tangents);
    TRY(walk_apply(before_activation, layer->out,
                   operation->tangent ? operation->tangent : operation->forward, &call));
    if (is_curved)
        activation_curvature(pass->stages[l].bend, call.delta, before_activation, outputs,
                             layer->activation, slot_floats(pass, l));
    epilogue_apply_threaded(pass_values(pass, l, tangents), before_activation,
                            &(Epilogue){layer->activation, .outputs = outputs}, pass->slot_rows,
                            extent_floats(layer->out));
    return OK;
}

// The first-order deltas move to the tangents' slot, and the second-order ones take their place.
static Status propagate_second_order(Pass *pass, size_t tangents) {
    const size_t count = pass->network->layer_count;
    for (size_t l = 0; l < count; l++)
        memcpy(pass_deltas(pass, l, tangents), pass_deltas(pass, l, MIXED_SLOT),
               slot_floats(pass, l) * sizeof(float));
    memset(pass_output_gradient(pass, MIXED_SLOT), 0, slot_floats(pass, count - 1) * sizeof(float));
    return walk_backward_bent(pass, MIXED_SLOT);
}

Status tangent_propagate(Pass *pass) {
    const Network *network = pass->network;
    const size_t tangents = slot_of_tangents(network);
    const bool is_curved = tangents != MIXED_SLOT;
    for (size_t l = 0; is_curved && l < network->layer_count; l++)
        memset(pass->stages[l].bend, 0, slot_floats(pass, l) * sizeof(float));
    for (int l = network->view + 1; l < (int)network->layer_count; l++)
        if (varies(network, l)) TRY(propagate_through(pass, l, tangents));
    for (size_t l = 0; l < network->layer_count; l++)
        if (!network->layers[l].sees_sample)
            memset(pass_values(pass, l, tangents), 0, slot_floats(pass, l) * sizeof(float));
    return is_curved ? propagate_second_order(pass, tangents) : OK;
}
