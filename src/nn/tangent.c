#include "nn/tangent.h"

#include <string.h>

size_t tangent_slots(const Network *network) {
    return activation_is_curved(network->layers[0].activation) ? 2 : 1;
}

// Each layer's second-order delta has its own term already. Adds what the later layers pass back.
static void propagate_second_order(Pass *pass, size_t slot, float *scratch) {
    for (size_t l = pass->network->layer_count - 2; l > 0; l--) {
        const Layer *layer = &pass->network->layers[l];
        const Epilogue slope = {layer[-1].activation,
                                .outputs = pass_slot(pass, pass->values, l, slot)};
        backward_map(layer, &pass->convs[l])(scratch, pass_slot(pass, pass->deltas, l + 1, slot),
                                             pass->parameters + layer->weight.first,
                                             pass->slot_rows, &slope, &pass->convs[l]);
        float *delta = pass_slot(pass, pass->deltas, l, slot);
        for (size_t i = 0; i < pass->slot_rows * layer->inputs; i++)
            delta[i] += scratch[i];
    }
}

void tangent_propagate(Pass *pass, size_t slot, float *scratch) {
    const size_t tangents = slot + tangent_slots(pass->network) - 1;
    const bool is_curved = tangents != slot;
    for (size_t l = 0; l < pass->network->layer_count; l++) {
        const Layer *layer = &pass->network->layers[l];
        const size_t count = pass->slot_rows * layer->outputs;
        const float *outputs = pass_slot(pass, pass->values, l + 1, slot);
        float *delta = pass_slot(pass, pass->deltas, l + 1, slot);
        if (is_curved)
            memcpy(pass_slot(pass, pass->deltas, l + 1, tangents), delta, count * sizeof *delta);
        if (layer == last_layer(pass->network)) {
            if (is_curved) memset(delta, 0, count * sizeof *delta);
            break;
        }
        forward_map(layer, &pass->convs[l])(scratch, pass_slot(pass, pass->values, l, tangents),
                                            pass->parameters + layer->weight.first, pass->slot_rows,
                                            &(Epilogue){.activation = NO_ACTIVATION},
                                            &pass->convs[l]);
        if (is_curved)
            activation_curvature(delta, delta, scratch, outputs, layer->activation, count);
        epilogue_apply_threaded(pass_slot(pass, pass->values, l + 1, tangents), scratch,
                                &(Epilogue){layer->activation, .outputs = outputs}, pass->slot_rows,
                                layer->outputs);
    }
    if (is_curved) propagate_second_order(pass, slot, scratch);
}
