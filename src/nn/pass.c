#include "nn/pass.h"

#include <stdint.h>

#include "kernel/sums.h"
#include "nn/operation.h"
#include "nn/tangent.h"

static size_t workspace_floats(const Pass *pass) {
    size_t most = 0;
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        if (layer->operation->workspace)
            most = max_size(most, layer->operation->workspace(layer, pass));
    }
    return most;
}

static Status prepare_operations(Pool *pool, Pass *pass) {
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        if (layer->operation->prepare)
            TRY(layer->operation->prepare(pool, &pass->stages[l], layer, pass));
    }
    return OK;
}

// Whether the layer may use its input's arrays, which nothing else needs.
static bool takes_over_input(const Network *network, const Layer *layer) {
    if (!layer->operation->works_in_place) return false;
    const Layer *input = &network->layers[layer->inputs[0]];
    return input->readers == 1 && input->operation->inputs > 0;
}

static Status create_stage(Pool *pool, Pass *pass, size_t l) {
    const Layer *layer = &pass->network->layers[l];
    const size_t floats = pass->slots * slot_floats(pass, l);
    Stage *stage = &pass->stages[l];
    TRY(POOL_ALLOC(pool, &stage->values, floats));
    // A skip's gradient is the delta itself, which must then outlast the adjoint.
    if (takes_over_input(pass->network, layer) && layer->skip == NO_LAYER)
        stage->deltas = pass->stages[layer->inputs[0]].deltas;
    else
        TRY(POOL_ALLOC(pool, &stage->deltas, floats));
    if (layer->readers > 1) TRY(POOL_ALLOC(pool, &stage->spare, floats));
    return OK;
}

Status pass_create(Pool *pool, Pass *pass, const Network *network, const float *parameters,
                   Batching batching, size_t slots) {
    *pass = (Pass){network, parameters, .batching = batching, .slots = slots,
                   .slot_rows = batching.shard.count};
    const bool is_curved = tangent_slots(network) > 1;
    size_t longest_bias = 0;
    TRY(POOL_ALLOC(pool, &pass->stages, network->layer_count));
    for (size_t l = 0; l < network->layer_count; l++) {
        TRY(create_stage(pool, pass, l));
        if (is_curved) TRY(POOL_ALLOC(pool, &pass->stages[l].bend, slot_floats(pass, l)));
        longest_bias = max_size(longest_bias, network->layers[l].bias.place.count);
    }
    TRY(POOL_ALLOC(pool, &pass->workspace, workspace_floats(pass)));
    TRY(POOL_ALLOC(pool, &pass->scratch, pass->slot_rows * widest_layer(network)));
    TRY(POOL_ALLOC(pool, &pass->zeros, pass->slot_rows * widest_layer(network)));
    TRY(POOL_ALLOC(pool, &pass->bias_sums,
                   2 * longest_bias + channel_sums_scratch(1, longest_bias)));
    return prepare_operations(pool, pass);
}

double pass_bytes(const Network *network, size_t slot_rows, size_t slots) {
    const Pass plan = {network, .slots = slots, .slot_rows = slot_rows};
    const double values_and_deltas = 2.0 * (double)slots * (double)network_values(network);
    const double each_row = values_and_deltas + (double)widest_layer(network);
    return sizeof(float) * ((double)slot_rows * each_row + (double)workspace_floats(&plan));
}

// Gives the last layer that reads each layer, or SIZE_MAX for values that must be kept.
static void find_last_readers(size_t *last_reader, const Network *network) {
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        last_reader[l] = SIZE_MAX;
        for (int i = 0; i < layer->operation->inputs; i++)
            last_reader[layer->inputs[i]] = l;
        if (layer->skip != NO_LAYER) last_reader[layer->skip] = l;
    }
}

// A chain needs only two buffers, which stay in cache.
static Status share_buffers(Pool *pool, Pass *pass) {
    const Network *network = pass->network;
    SCOPED_POOL(scratch);
    size_t *last_reader, *holders, buffers = 0; // holders: the layer that is in each buffer
    TRY(POOL_ALLOC(&scratch, &last_reader, network->layer_count));
    TRY(POOL_ALLOC(&scratch, &holders, network->layer_count));
    find_last_readers(last_reader, network);
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        float **values = &pass->stages[l].values;
        if (layer->operation->inputs == 0) {
            TRY(POOL_ALLOC(pool, values, slot_floats(pass, l)));
            continue;
        }
        const bool is_in_place = takes_over_input(network, layer);
        size_t buffer = 0;
        while (buffer < buffers && (is_in_place ? holders[buffer] != (size_t)layer->inputs[0]
                                                : last_reader[holders[buffer]] >= l))
            buffer++;
        if (buffer < buffers) {
            *values = pass->stages[holders[buffer]].values;
        } else {
            TRY(POOL_ALLOC(pool, values, pass->slot_rows * widest_layer(network)));
            buffers++;
        }
        holders[buffer] = l;
    }
    return OK;
}

// A fixed scale and shift goes into the epilogue of a bare product just before it.
static void apply_early(Pass *pass, size_t l) {
    const Layer *layer = &pass->network->layers[l], *before = layer - 1;
    Stage *stage = &pass->stages[l];
    const bool is_bare = before->weight.is_matrix && !before->given.has_bias &&
                         before->skip == NO_LAYER && before->activation == NO_ACTIVATION;
    const bool has_its_channels = before->operation != &dense_op || extent_points(before->out) == 1;
    stage->is_applied_early = stage->scale && is_bare && has_its_channels &&
                              layer->inputs[0] == (int)l - 1 && before->readers == 1;
}

Status pass_create_for_inference(Pool *pool, Pass *pass, const Network *network,
                                 const float *parameters, const float *statistics,
                                 const size_t *block_rows, size_t sizes) {
    *pass = (Pass){network, parameters, statistics, .slots = 1};
    size_t workspace = 0;
    for (size_t i = 0; i < sizes; i++) {
        pass->slot_rows = block_rows[i];
        workspace = max_size(workspace, workspace_floats(pass));
    }
    TRY(POOL_ALLOC(pool, &pass->stages, network->layer_count));
    TRY(POOL_ALLOC(pool, &pass->workspace, workspace));
    TRY(POOL_ALLOC(pool, &pass->scratch, pass->slot_rows * widest_layer(network)));
    TRY(share_buffers(pool, pass));
    TRY(prepare_operations(pool, pass));
    for (size_t l = 1; l < network->layer_count; l++)
        apply_early(pass, l);
    return OK;
}

void pass_feed(Pass *pass, size_t first_row, const Feed *feed) {
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        if (layer->operation->fill)
            layer->operation->fill(pass->stages[l].values + first_row * extent_floats(layer->out),
                                   layer, pass->network, feed);
    }
}
