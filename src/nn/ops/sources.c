// The layers without inputs, through which latents, noise, samples and conditions enter.
#include "nn/ops/sources.h"

#include <string.h>

#include "kernel/threads.h"
#include "nn/operation.h"

static Status shape_as_given(Layer *layer) {
    if (!layer->given.channels) return FAIL_USAGE("it needs channels=N");
    layer->out = extent_of(layer->given.grid, layer->given.channels);
    return OK;
}

static Status shape_latent(Layer *layer, Network *network) {
    if (network->latent != NO_LAYER)
        return FAIL_USAGE("there is a latent already; use noise for more random numbers");
    network->latent = (int)network->layer_count;
    return shape_as_given(layer);
}

// Copies the layer's part of the random numbers that the caller has given.
static void take_given(float *out, const Layer *layer, const Network *network, const Feed *feed,
                       size_t first) {
    const size_t floats = extent_floats(layer->out);
    for (size_t row = 0; row < feed->rows.count; row++)
        memcpy(out + row * floats, feed->latents + row * network_randoms(network) + first,
               floats * sizeof *out);
}

static void fill_latent(float *out, const Layer *layer, const Network *network, const Feed *feed) {
    const size_t floats = extent_floats(layer->out);
    if (feed->latents)
        take_given(out, layer, network, feed, 0);
    else
        random_normal(out, feed->stream, feed->rows.first * floats, feed->rows.count * floats);
}

static Status shape_noise(Layer *layer, Network *network) {
    TRY(shape_as_given(layer));
    layer->first_noise = network->noise_floats;
    network->noise_floats += extent_floats(layer->out);
    return OK;
}

// The stream holds all the noise of one sample, and then that of the next.
static void fill_noise(float *out, const Layer *layer, const Network *network, const Feed *feed) {
    const RandomStream stream = {feed->stream.seed, RANDOM_NOISE, feed->stream.round};
    const size_t floats = extent_floats(layer->out);
    if (feed->latents) {
        const size_t latent = network_randoms(network) - network->noise_floats;
        take_given(out, layer, network, feed, latent + layer->first_noise);
        return;
    }
#pragma omp parallel for if (feed->rows.count * floats >= PARALLEL_FROM)
    for (size_t row = 0; row < feed->rows.count; row++)
        random_normal(out + row * floats, stream,
                      (feed->rows.first + row) * network->noise_floats + layer->first_noise,
                      floats);
}

static Status shape_sample(Layer *layer, Network *network) {
    if (network->sample != NO_LAYER)
        return FAIL_USAGE("the sample is already the layer %s",
                          network->layers[network->sample].name);
    network->sample = network->view = (int)network->layer_count;
    layer->out = extent_of(grid_of_form(&network->form), network->form.channels);
    layer->sees_sample = true;
    return OK;
}

static void fill_sample(float *out, const Layer *layer, const Network *network, const Feed *feed) {
    (void)network;
    if (feed->samples)
        memcpy(out, feed->samples, feed->rows.count * extent_floats(layer->out) * sizeof *out);
}

bool is_condition(const Layer *layer) {
    return layer->operation == &condition_op || layer->operation == &classes_op ||
           layer->operation == &numbers_op;
}

// An encoded condition is the classes, one-hot, and then the numbers.
Range condition_part(const Layer *layer, const SampleForm *form) {
    if (layer->operation == &classes_op) return (Range){0, form->classes};
    if (layer->operation == &numbers_op) return (Range){form->classes, form->numbers};
    return (Range){0, condition_width(form)};
}

static Status shape_condition(Layer *layer, Network *network) {
    layer->out = extent_of((Sizes){0}, condition_part(layer, &network->form).count);
    if (layer->out.channels) return OK;
    return FAIL_USAGE("the data has no %s; see --condition", layer->operation->name);
}

static void fill_condition(float *out, const Layer *layer, const Network *network,
                           const Feed *feed) {
    const Range part = condition_part(layer, &network->form);
    for (size_t row = 0; row < feed->rows.count; row++)
        memcpy(out + row * part.count,
               feed->conditions + row * condition_width(&network->form) + part.first,
               part.count * sizeof *out);
}

static Status shape_field(Layer *layer, Network *network) {
    const SampleForm *form = &network->form;
    if (!form->field.features)
        return FAIL_USAGE("the data's condition is no field; see --condition");
    layer->out = extent_of(grid_of_field(form), form->field.channels);
    return OK;
}

const Operation field_op = {"field", .shape = shape_field, .fill = fill_condition};
const Operation latent_op = {"latent", 0, SET_CHANNELS | SET_GRID, shape_latent,
                             .fill = fill_latent};
const Operation noise_op = {"noise", 0, SET_CHANNELS | SET_GRID, shape_noise, .fill = fill_noise};
const Operation sample_op = {"sample", .shape = shape_sample, .fill = fill_sample};
const Operation condition_op = {"condition", .shape = shape_condition, .fill = fill_condition};
const Operation classes_op = {"classes", .shape = shape_condition, .fill = fill_condition};
const Operation numbers_op = {"numbers", .shape = shape_condition, .fill = fill_condition};
