#include "nn/spectral.h"

#include <math.h>
#include <string.h>

#include "kernel/sums.h"
#include "kernel/threads.h"

enum { FIRST_ITERATIONS = 15 };
static const float SHORTEST_LENGTH = 1e-12f; // keeps a matrix of zeros from giving NaN

Status spectral_create(Pool *pool, Spectral *spectral, const Network *network,
                       const float *parameters) {
    *spectral = (Spectral){.network = network, .parameters = parameters};
    TRY(POOL_ALLOC(pool, &spectral->matrices, network->parameter_count));
    for (size_t p = 0; p < network->parameter_count; p++) {
        const Parameter *matrix = &network->parameters[p];
        if (!matrix->is_matrix) continue;
        SpectralMatrix *kept = &spectral->matrices[spectral->matrix_count++];
        kept->matrix = matrix;
        TRY(POOL_ALLOC(pool, &kept->left, weight_rows(&matrix->shape)));
        TRY(POOL_ALLOC(pool, &kept->right, matrix->shape.small_channels));
    }
    return POOL_ALLOC(pool, &spectral->normalised, network->floats);
}

void spectral_start(Spectral *spectral, uint64_t seed) {
    const RandomStream stream = {seed, RANDOM_DIRECTIONS, 0};
    for (size_t m = 0; m < spectral->matrix_count; m++) {
        const Parameter *matrix = spectral->matrices[m].matrix;
        random_normal(spectral->matrices[m].right, stream, matrix->first_draw,
                      matrix->shape.small_channels);
    }
    for (int i = 0; i < FIRST_ITERATIONS; i++)
        spectral_iterate(spectral);
}

// Gives the length that it had.
static float make_unit(float *vector, size_t count) {
    const float length = fmaxf((float)sqrt(dot_product(vector, vector, count)), SHORTEST_LENGTH);
    for (size_t i = 0; i < count; i++)
        vector[i] /= length;
    return length;
}

// Multiplies by W or its transpose, as a dense layer on one sample.
static void multiply(float *out, const float *in, const Spectral *spectral, const Parameter *matrix,
                     ConvMap *map) {
    const Conv dense = {.shape =
                            dense_shape(weight_rows(&matrix->shape), matrix->shape.small_channels)};
    map(out, in, spectral->parameters + matrix->place.first, 1, &NO_EPILOGUE, &dense);
}

void spectral_iterate(Spectral *spectral) {
    for (size_t m = 0; m < spectral->matrix_count; m++) {
        SpectralMatrix *kept = &spectral->matrices[m];
        multiply(kept->left, kept->right, spectral, kept->matrix, conv_dense.up);
        make_unit(kept->left, weight_rows(&kept->matrix->shape));
    }
    spectral_normalise(spectral);
}

void spectral_normalise(Spectral *spectral) {
    for (size_t m = 0; m < spectral->matrix_count; m++) {
        SpectralMatrix *kept = &spectral->matrices[m];
        const Range place = kept->matrix->place;
        const float *weights = spectral->parameters + place.first;
        float *normalised = spectral->normalised + place.first;
        multiply(kept->right, kept->left, spectral, kept->matrix, conv_dense.down);
        kept->singular_value = make_unit(kept->right, kept->matrix->shape.small_channels);
        const float factor = 1 / kept->singular_value;
#pragma omp parallel for simd if (parallel : place.count >= PARALLEL_FROM)
        for (size_t i = 0; i < place.count; i++)
            normalised[i] = factor * weights[i];
    }
    for (size_t p = 0; p < spectral->network->parameter_count; p++) {
        const Parameter *vector = &spectral->network->parameters[p];
        if (vector->is_matrix) continue;
        memcpy(spectral->normalised + vector->place.first,
               spectral->parameters + vector->place.first, vector->place.count * sizeof(float));
    }
}

void spectral_backward(float *gradients, const Spectral *spectral) {
    for (size_t m = 0; m < spectral->matrix_count; m++) {
        const SpectralMatrix *kept = &spectral->matrices[m];
        const ConvShape *shape = &kept->matrix->shape;
        const Range place = kept->matrix->place;
        const size_t columns = shape->small_channels, stride = weight_stride(shape);
        float *gradient = gradients + place.first;
        const float along =
            (float)dot_product(gradient, spectral->normalised + place.first, place.count);
        const float factor = 1 / kept->singular_value, *right = kept->right;
#pragma omp parallel for if (place.count >= PARALLEL_FROM)
        for (size_t row = 0; row < weight_rows(shape); row++) {
            const float left = along * kept->left[row];
            for (size_t c = 0; c < columns; c++)
                gradient[row * stride + c] =
                    factor * (gradient[row * stride + c] - left * right[c]);
        }
    }
}
