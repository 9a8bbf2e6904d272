#include "train/overlap.h"

#include <math.h>

#include "nn/walk.h"

// A core does about this much arithmetic in 10 ms, and while one float crosses a 1 Gbit/s link.
static const double LEAST_HIDDEN_FLOPS = 1e9, FLOPS_PER_PARAMETER = 3200;

static Range parameters_of(const Network *network, Range layers) {
    const size_t first = network->layers[layers.first].weight.place.first;
    const size_t end = range_end(layers) == network->layer_count
                           ? network->floats
                           : network->layers[range_end(layers)].weight.place.first;
    return (Range){first, end - first};
}

static double gradient_flops(const Network *network, Range layers, size_t rows) {
    double flops = 0;
    for (size_t l = layers.first; l < range_end(layers); l++)
        flops += 2 * layer_products(&network->layers[l]) * (double)rows;
    return flops;
}

// Gives no layers if none hide enough.
static Range choose_early_layers(const Network *network, size_t rows) {
    Range chosen = {0};
    double most_hidden = LEAST_HIDDEN_FLOPS;
    for (size_t cut = 1; cut < network->layer_count; cut++) {
        const Range sides[] = {{0, cut}, {cut, network->layer_count - cut}};
        for (int side = 0; side < 2; side++) {
            const Range early = parameters_of(network, sides[side]);
            const double hidden = fmin(FLOPS_PER_PARAMETER * early.count,
                                       gradient_flops(network, sides[1 - side], rows));
            if (hidden <= most_hidden) continue;
            most_hidden = hidden;
            chosen = sides[side];
        }
    }
    return chosen;
}

Status overlap_plan(Pool *pool, Weights *weights, const Network *network, size_t rows) {
    const Range layers = choose_early_layers(network, rows);
    bool is_possible = false;
    if (layers.count) TRY(background_sum_is_possible(&is_possible));
    if (!is_possible) return OK;
    weights->early_layers = layers;
    weights->early = parameters_of(network, layers);
    return background_sum_create(pool, &weights->early_sum,
                                 weights->node_gradients + weights->early.first,
                                 weights->early.count);
}

Status overlap_gradients(Pass *pass, Weights *weights, Range weight_slots, Range bias_slots) {
    const Range late_layers = range_rest(pass->network->layer_count, weights->early_layers);
    walk_parameter_gradients(pass, weights->gradients, weights->early_layers, weight_slots,
                             bias_slots);
    TRY(weights_start_early_sum(weights));
    walk_parameter_gradients(pass, weights->gradients, late_layers, weight_slots, bias_slots);
    return OK;
}
