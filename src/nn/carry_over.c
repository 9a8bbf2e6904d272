#include "nn/carry_over.h"

#include <stdint.h>
#include <string.h>

#include "nn/operation.h"
#include "nn/ops/fourier.h"
#include "nn/ops/sources.h"

#define NEW SIZE_MAX

typedef struct {
    Pool *pool;
    const Network *network, *old;
    Counterparts data;
    size_t **channels; // for each layer and each of its channels: the old layer's, or NEW
} Matching;

static const Layer *old_layer(const Matching *matching, const Layer *layer) {
    const int index = network_find(matching->old, layer->name);
    if (index == NO_LAYER || matching->old->layers[index].operation != layer->operation)
        return NULL;
    return &matching->old->layers[index];
}

static size_t moved(size_t index, size_t by) {
    return index == NEW ? NEW : index + by;
}

// An index into the old condition or sample as one into a part of it.
static size_t within(size_t index, Range part) {
    return index >= part.first && index < range_end(part) ? index - part.first : NEW;
}

static void match_condition(size_t *channels, const Matching *matching, const Layer *layer) {
    const Range part = condition_part(layer, &matching->network->form);
    const Range old_part = condition_part(layer, &matching->old->form);
    for (size_t c = 0; c < part.count; c++)
        channels[c] = within(matching->data.condition[part.first + c], old_part);
}

// The features of an array are the same as before, and those of a table are its channels.
static void match_sample(size_t *channels, const Matching *matching, const Layer *layer) {
    for (size_t c = 0; c < layer->out.channels; c++)
        channels[c] = matching->network->form.axes ? c : matching->data.features[c];
}

// Where only the new data has a condition, the old network lacks the layer that appends it.
static void match_concat(size_t *channels, const Matching *matching, const Layer *layer) {
    const Layer *old = old_layer(matching, layer);
    const size_t first = layer->in[0].channels;
    memcpy(channels, matching->channels[layer->inputs[0]], first * sizeof *channels);
    for (size_t c = 0; c < layer->in[1].channels; c++)
        channels[first + c] =
            old ? moved(matching->channels[layer->inputs[1]][c], old->in[0].channels) : NEW;
}

static Status match_fourier(size_t *channels, const Matching *matching, const Layer *layer) {
    const Layer *old = old_layer(matching, layer);
    const size_t *input = matching->channels[layer->inputs[0]], kept = layer->in[0].channels;
    for (size_t c = 0; c < layer->out.channels; c++)
        channels[c] = c < kept ? input[c] : NEW;
    if (!old) return OK;
    size_t *waved, *old_waved;
    TRY(POOL_ALLOC(matching->pool, &waved, kept));
    TRY(POOL_ALLOC(matching->pool, &old_waved, old->in[0].channels));
    const size_t count = fourier_waved_channels(waved, layer, matching->network);
    const size_t old_count = fourier_waved_channels(old_waved, old, matching->old);
    const size_t waves = 2 * min_size(layer->given.frequencies, old->given.frequencies);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < old_count; j++)
            for (size_t wave = 0; input[waved[i]] == old_waved[j] && wave < waves; wave++)
                channels[kept + wave * count + i] = old->in[0].channels + wave * old_count + j;
    return OK;
}

static void match_lead(size_t *channels, const Matching *matching, const Layer *layer) {
    const size_t *features = matching->data.features + matching->network->form.lead.first;
    const bool was_led = old_layer(matching, layer) != NULL;
    for (size_t c = 0; c < layer->out.channels; c++)
        channels[c] = was_led ? within(features[c], matching->old->form.lead) : NEW;
}

// The last layer of a generator, but for those that only finish a table's row.
static bool makes_sample(const Network *network, const Layer *layer) {
    const Layer *maker = last_layer(network);
    while (maker->operation == &settle_op || maker->operation == &logits_op)
        maker = &network->layers[maker->inputs[0]];
    return network->latent != NO_LAYER && layer == maker;
}

// The layer of classes that a critic projects this layer on, or NO_LAYER.
static int projected_on(const Network *network, const Layer *layer) {
    const Layer *last = last_layer(network);
    const bool is_projected =
        last->operation == &project_op && &network->layers[last->inputs[0]] == layer;
    return is_projected ? last->inputs[1] : NO_LAYER;
}

// A common score, and then one for each class.
static void match_scores(size_t *channels, const Matching *matching, const Layer *classes) {
    channels[0] = 0;
    match_condition(channels + 1, matching, classes);
    for (size_t c = 1; c <= classes->out.channels; c++)
        channels[c] = moved(channels[c], 1);
}

static Status match_channels(size_t *channels, const Matching *matching, const Layer *layer) {
    const Network *network = matching->network;
    const Operation *operation = layer->operation;
    const int classes = projected_on(network, layer);
    const bool keeps_channels = operation->inputs > 0 && !layer->weight.is_matrix &&
                                layer->in[0].channels == layer->out.channels;
    const Layer *old = old_layer(matching, layer);
    if (operation == &latent_op && old && old->out.channels != layer->out.channels)
        return FAIL("the latent is %s, and was %s", extent_text(layer->out).text,
                    extent_text(old->out).text);
    if (operation == &fourier_op) return match_fourier(channels, matching, layer);
    if (operation == &concat_op)
        match_concat(channels, matching, layer);
    else if (operation == &sample_op || makes_sample(network, layer))
        match_sample(channels, matching, layer);
    else if (operation == &lead_op)
        match_lead(channels, matching, layer);
    else if (is_condition(layer))
        match_condition(channels, matching, layer);
    else if (classes != NO_LAYER && is_condition(&network->layers[classes]))
        match_scores(channels, matching, &network->layers[classes]);
    else
        for (size_t c = 0; c < layer->out.channels; c++)
            channels[c] = keeps_channels ? matching->channels[layer->inputs[0]][c] : c;
    return OK;
}

// One side of a parameter counts [points or taps][channels], for the layer's input or output.
typedef struct {
    size_t count, old_count;
    size_t channels, old_channels;
    const size_t *matches;
} Side;

static bool side_fits(Side side) {
    return side.count / side.channels == side.old_count / side.old_channels;
}

static size_t old_index(Side side, size_t index) {
    const size_t channel = side.matches[index % side.channels];
    return channel < side.old_channels ? index / side.channels * side.old_channels + channel : NEW;
}

// An old dense layer may have read a grid that is now flattened first, to take a condition.
static Side input_side(const Matching *matching, const Layer *layer, const Layer *old) {
    Side side = {.channels = layer->in[0].channels,
                 .old_channels = old->in[0].channels,
                 .matches = matching->channels[layer->inputs[0]]};
    if (layer->operation == &dense_op && layer->in[0].axes == 0)
        side.old_channels = extent_floats(old->in[0]);
    return side;
}

static void copy_matched(float *values, const Parameter *parameter, const float *old_values,
                         const Parameter *old, Side rows, Side columns) {
    for (size_t row = 0; row < rows.count; row++) {
        const size_t old_row = old_index(rows, row);
        for (size_t column = 0; old_row != NEW && column < columns.count; column++) {
            const size_t old_column = old_index(columns, column);
            if (old_column == NEW) continue;
            values[parameter->place.first + row * weight_stride(&parameter->shape) + column] =
                old_values[old->place.first + old_row * weight_stride(&old->shape) + old_column];
        }
    }
}

static Status carry_parameter(float *values, const Parameter *parameter, const float *old_values,
                              const Parameter *old, Side rows, Side columns) {
    if (!parameter->place.count) return OK;
    if (!old->place.count) return FAIL("the old network has no %s", parameter->name);
    rows.count = weight_rows(&parameter->shape);
    rows.old_count = weight_rows(&old->shape);
    columns.count = parameter->shape.small_channels;
    columns.old_count = old->shape.small_channels;
    if (!side_fits(rows) || !side_fits(columns))
        return FAIL("%s is %zu x %zu, and was %zu x %zu", parameter->name, rows.count,
                    columns.count, rows.old_count, columns.old_count);
    copy_matched(values, parameter, old_values, old, rows, columns);
    return OK;
}

static Status carry_layer(float *values, const float *old_values, const Matching *matching,
                          size_t l) {
    const Network *network = matching->network;
    const Layer *layer = &network->layers[l], *old = old_layer(matching, layer);
    if (!old)
        return FAIL("the old network has no %s named %s", layer->operation->name, layer->name);
    const bool follows_data = !layer->weight.is_matrix || makes_sample(network, layer) ||
                              projected_on(network, layer) != NO_LAYER ||
                              projected_on(matching->old, old) != NO_LAYER;
    if (!follows_data && layer->out.channels != old->out.channels)
        return FAIL("layer %s gives %s, and gave %s", layer->name, extent_text(layer->out).text,
                    extent_text(old->out).text);
    const Side one_row = {.channels = 1, .old_channels = 1, .matches = (const size_t[]){0}};
    const Side output = {.channels = layer->out.channels,
                         .old_channels = old->out.channels,
                         .matches = matching->channels[l]};
    const Side input = layer->weight.is_matrix ? input_side(matching, layer, old) : one_row;
    TRY(layer->operation == &deconv_op
            ? carry_parameter(values, &layer->weight, old_values, &old->weight, output, input)
            : carry_parameter(values, &layer->weight, old_values, &old->weight, input, output));
    return carry_parameter(values, &layer->bias, old_values, &old->bias, one_row, output);
}

Status network_carry_over(float *parameters, const Network *network, const float *old_parameters,
                          const Network *old, Counterparts data) {
    SCOPED_POOL(scratch);
    Matching matching = {&scratch, network, old, .data = data};
    if (network->parameter_count != old->parameter_count)
        return FAIL("it has %zu tensors of parameters, and had %zu", network->parameter_count,
                    old->parameter_count);
    TRY(POOL_ALLOC(&scratch, &matching.channels, network->layer_count));
    for (size_t l = 0; l < network->layer_count; l++) {
        const Layer *layer = &network->layers[l];
        TRY(POOL_ALLOC(&scratch, &matching.channels[l], layer->out.channels));
        TRY(match_channels(matching.channels[l], &matching, layer));
        if (layer->weight.place.count) TRY(carry_layer(parameters, old_parameters, &matching, l));
    }
    return OK;
}
