#include "nn/spectral.h"

#include <math.h>
#include <string.h>

#include "kernel/sums.h"
#include "kernel/threads.h"

enum { FIRST_ITERATIONS = 15 };

Status spectral_create(Pool *pool, Spectral *spectral, const Network *network,
                       const float *parameters) {
    *spectral = (Spectral){.network = network, .parameters = parameters};
    for (size_t l = 0; l < network->layer_count; l++) {
        TRY(POOL_ALLOC(pool, &spectral->left[l], weight_rows(&network->layers[l].shape)));
        TRY(POOL_ALLOC(pool, &spectral->right[l], network->layers[l].shape.small_channels));
    }
    return POOL_ALLOC(pool, &spectral->normalised, network->parameter_count);
}

void spectral_start(Spectral *spectral, uint64_t seed) {
    const RandomStream stream = {seed, RANDOM_DIRECTIONS, 0};
    for (size_t l = 0; l < spectral->network->layer_count; l++) {
        const Layer *layer = &spectral->network->layers[l];
        random_normal(spectral->right[l], stream, layer->first_draw, layer->shape.small_channels);
    }
    for (int i = 0; i < FIRST_ITERATIONS; i++)
        spectral_iterate(spectral);
}

// Gives the length that it had.
static float make_unit(float *vector, size_t count) {
    const float length = fmaxf((float)sqrt(dot_product(vector, vector, count)), 1e-12f);
    for (size_t i = 0; i < count; i++)
        vector[i] /= length;
    return length;
}

// Multiplies by W or its transpose, as a dense layer on one sample.
static void multiply(float *out, const float *in, const Spectral *spectral, size_t l,
                     ConvMap *map) {
    const Layer *layer = &spectral->network->layers[l];
    const Conv dense = {.shape = {{UNIT_AXIS, UNIT_AXIS, UNIT_AXIS},
                                  weight_rows(&layer->shape),
                                  layer->shape.small_channels}};
    map(out, in, spectral->parameters + layer->weight.first, 1,
        &(Epilogue){.activation = NO_ACTIVATION}, &dense);
}

void spectral_iterate(Spectral *spectral) {
    for (size_t l = 0; l < spectral->network->layer_count; l++) {
        const Layer *layer = &spectral->network->layers[l];
        multiply(spectral->left[l], spectral->right[l], spectral, l, conv_dense.up);
        make_unit(spectral->left[l], weight_rows(&layer->shape));
    }
    spectral_normalise(spectral);
}

void spectral_normalise(Spectral *spectral) {
    for (size_t l = 0; l < spectral->network->layer_count; l++) {
        const Layer *layer = &spectral->network->layers[l];
        const float *weights = spectral->parameters + layer->weight.first;
        float *normalised = spectral->normalised + layer->weight.first;
        multiply(spectral->right[l], spectral->left[l], spectral, l, conv_dense.down);
        spectral->singular_value[l] = make_unit(spectral->right[l], layer->shape.small_channels);
        const float factor = 1 / spectral->singular_value[l];
#pragma omp parallel for simd if (parallel : layer->weight.count >= PARALLEL_FROM)
        for (size_t i = 0; i < layer->weight.count; i++)
            normalised[i] = factor * weights[i];
        memcpy(spectral->normalised + layer->shift.first, spectral->parameters + layer->shift.first,
               layer->shift.count * sizeof *weights);
    }
}

void spectral_backward(float *gradients, const Spectral *spectral) {
    for (size_t l = 0; l < spectral->network->layer_count; l++) {
        const Layer *layer = &spectral->network->layers[l];
        const size_t columns = layer->shape.small_channels, stride = weight_stride(&layer->shape);
        float *gradient = gradients + layer->weight.first;
        const float along = (float)dot_product(gradient, spectral->normalised + layer->weight.first,
                                               layer->weight.count);
        const float factor = 1 / spectral->singular_value[l], *right = spectral->right[l];
#pragma omp parallel for if (layer->weight.count >= PARALLEL_FROM)
        for (size_t row = 0; row < weight_rows(&layer->shape); row++) {
            const float left = along * spectral->left[l][row];
            for (size_t c = 0; c < columns; c++)
                gradient[row * stride + c] =
                    factor * (gradient[row * stride + c] - left * right[c]);
        }
    }
}
