#include "nn/walk.h"

#include "kernel/sums.h"
#include "kernel/threads.h"

Call walk_call(Pass *pass, size_t l, Range slots) {
    const Layer *layer = &pass->network->layers[l];
    Call call = {layer,
                 pass,
                 &pass->stages[l],
                 slots,
                 slots.count * pass->slot_rows,
                 .epilogue = NO_EPILOGUE};
    for (int i = 0; i < layer->operation->inputs; i++)
        call.in[i] = pass_values(pass, layer->inputs[i], slots.first);
    if (call.stage->deltas) call.delta = pass_deltas(pass, l, slots.first);
    return call;
}

static const float *row_of(const float *array, size_t row, Extent extent) {
    return array ? array + row * extent_floats(extent) : NULL;
}

static void apply_to_rows(float *out, Extent extent, Map *map, const Call *call, Range rows) {
    enum { CACHED_FLOATS = 4096 }; // go through the map and the epilogue together
    const Layer *layer = call->layer;
    const size_t floats = extent_floats(extent);
    Call one = *call;
    one.rows = 1;
    for (Range some = {0}; range_next_piece(&some, rows, divide_up(CACHED_FLOATS, floats));) {
        for (size_t row = some.first; row < range_end(some); row++) {
            for (int i = 0; i < layer->operation->inputs; i++) {
                one.in[i] = row_of(call->in[i], row, layer->in[i]);
                one.tangent[i] = row_of(call->tangent[i], row, layer->in[i]);
            }
            one.delta = row_of(call->delta, row, layer->out);
            (void)map(out + row * floats, &one); // only sums between ranks can fail
        }
        epilogue_apply(out, out, &call->epilogue, whole_rows(some, floats));
    }
}

Status walk_apply(float *out, Extent extent, Map *map, const Call *call) {
    if (call->layer->operation->takes_batches) return map(out, call);
    const size_t widest =
        max_size(extent_floats(call->layer->in[0]), extent_floats(call->layer->out));
#pragma omp parallel if (call->rows * widest >= PARALLEL_FROM)
    apply_to_rows(out, extent, map, call, thread_share(call->rows, 1));
    return OK;
}

static const float *skip_values(const Pass *pass, const Layer *layer, size_t slot) {
    return layer->skip == NO_LAYER ? NULL : pass_values(pass, layer->skip, slot);
}

Status walk_layer_in(Pass *pass, size_t l, Range slots, Activation activation) {
    const Layer *layer = &pass->network->layers[l];
    const Stage *stage = &pass->stages[l];
    if (!layer->operation->forward || stage->is_applied_early) return OK;
    Call call = walk_call(pass, l, slots);
    if (layer != last_layer(pass->network) && stage[1].is_applied_early) {
        call.epilogue = (Epilogue){layer[1].activation, stage[1].scale, stage[1].shift,
                                   .add = skip_values(pass, &layer[1], slots.first)};
    } else {
        call.epilogue = (Epilogue){activation, .add = skip_values(pass, layer, slots.first)};
        if (layer->given.has_bias) call.epilogue.shift = pass->parameters + layer->bias.place.first;
    }
    return walk_apply(pass_values(pass, l, slots.first), layer->out, layer->operation->forward,
                      &call);
}

Status walk_layer(Pass *pass, size_t l, size_t slots, Activation activation) {
    return walk_layer_in(pass, l, (Range){0, slots}, activation);
}

Status walk_forward(Pass *pass, size_t slots) {
    for (size_t l = 0; l < pass->network->layer_count; l++)
        TRY(walk_layer(pass, l, slots, pass->network->layers[l].activation));
    return OK;
}

// One reader's part of a layer's gradient: where it goes, and what is done to it there.
typedef struct {
    float *out;
    Epilogue epilogue;
} Share;

// Each reader adds the sum so far to its own part, and the last one applies the activation's slope.
// A product overwrites its result, so the sum moves between two arrays, and ends in the deltas.
static Share next_share(Pass *pass, size_t l, size_t slot) {
    Stage *stage = &pass->stages[l];
    stage->awaited--;
    float *array = stage->awaited % 2 ? stage->spare : stage->deltas;
    Share share = {array + slot * slot_floats(pass, l), {NO_ACTIVATION, .add = stage->partial}};
    if (stage->awaited == 0) {
        share.epilogue.activation = pass->network->layers[l].activation;
        share.epilogue.outputs = pass_values(pass, l, slot);
    }
    stage->partial = share.out;
    return share;
}

static void pass_through_skip(Pass *pass, const Call *call) {
    const Layer *layer = call->layer;
    Stage *skip = &pass->stages[layer->skip];
    if (!skip->partial && skip->awaited > 1) { // the next reader can add it from where it is
        skip->partial = call->delta;
        skip->awaited--;
        return;
    }
    const Share share = next_share(pass, layer->skip, call->slots.first);
    epilogue_apply_threaded(share.out, call->delta, &share.epilogue, call->rows,
                            extent_floats(layer->out));
}

// Hands a layer's finished delta to those of its inputs that await it.
static Status step_back(Pass *pass, size_t l, Range slots) {
    const Layer *layer = &pass->network->layers[l];
    Call call = walk_call(pass, l, slots);
    if (layer->skip != NO_LAYER && pass->stages[layer->skip].awaited)
        pass_through_skip(pass, &call);
    for (call.input = 0; call.input < layer->operation->inputs; call.input++) {
        const int input = layer->inputs[call.input];
        if (!pass->stages[input].awaited) continue;
        const Share share = next_share(pass, input, slots.first);
        call.epilogue = share.epilogue;
        TRY(walk_apply(share.out, layer->in[call.input], layer->operation->adjoint, &call));
    }
    return OK;
}

static void await_gradient(Pass *pass, size_t l, bool is_wanted) {
    pass->stages[l].awaited = is_wanted ? pass->network->layers[l].readers : 0;
    pass->stages[l].partial = NULL;
}

static void await_in_learned_layers(Pass *pass) {
    for (size_t l = 0; l < pass->network->layer_count; l++)
        await_gradient(pass, l, pass->network->layers[l].is_learned);
}

Status walk_backward(Pass *pass, Range slots) {
    const Layer *last = last_layer(pass->network);
    float *delta = pass_output_gradient(pass, slots.first);
    const Epilogue slope = {last->activation, .outputs = pass_output(pass, slots.first)};
    epilogue_apply_threaded(delta, delta, &slope, slots.count * pass->slot_rows,
                            extent_floats(last->out));
    await_in_learned_layers(pass);
    for (size_t l = pass->network->layer_count; l--;)
        TRY(step_back(pass, l, slots));
    return OK;
}

Status walk_backward_bent(Pass *pass, size_t slot) {
    await_in_learned_layers(pass);
    for (size_t l = pass->network->layer_count; l--;) {
        const Layer *layer = &pass->network->layers[l];
        if (!layer->is_learned) continue;
        float *delta = pass_deltas(pass, l, slot);
        epilogue_apply_threaded(delta, delta,
                                &(Epilogue){NO_ACTIVATION, .add = pass->stages[l].bend},
                                pass->slot_rows, extent_floats(layer->out));
        TRY(step_back(pass, l, (Range){slot, 1}));
    }
    return OK;
}

Status walk_back_to(Pass *pass, size_t first, size_t slot) {
    const Network *network = pass->network;
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        await_gradient(pass, l, l >= first && layer->sees_sample && !layer->is_learned);
    }
    for (size_t l = network->layer_count - 1; l > first; l--)
        TRY(step_back(pass, l, (Range){slot, 1}));
    return OK;
}

static void bias_gradient(Pass *pass, float *gradients, size_t l, Range slots) {
    const Range bias = pass->network->layers[l].bias.place;
    const float *deltas = pass_deltas(pass, l, slots.first); // [points of all samples][bias]
    const Range points = {0, slots.count * slot_floats(pass, l) / bias.count};
    channel_sums(pass->bias_sums, pass->bias_sums + 2 * bias.count, deltas, deltas,
                 (Groups){&points, 1}, bias.count);
    for (size_t c = 0; c < bias.count; c++)
        gradients[bias.first + c] = (float)pass->bias_sums[c];
}

void walk_parameter_gradients(Pass *pass, float *gradients, Range layers, Range weight_slots,
                              Range bias_slots) {
    for (size_t l = layers.first; l < range_end(layers); l++) {
        const Layer *layer = &pass->network->layers[l];
        if (!layer->operation->parameter_gradient) continue;
        const Call call = walk_call(pass, l, weight_slots);
        layer->operation->parameter_gradient(gradients, &call);
        if (layer->given.has_bias) bias_gradient(pass, gradients, l, bias_slots);
    }
}
