// Private to the convolutions. Once its input is a matrix of patches, a convolution is three
// products of patches [rows x patch], weights [patch x channels] and results [rows x channels].
#pragma once

#include "kernel/conv.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

typedef struct {
    size_t rows, patch, channels;
    struct {
        size_t patches, weights, results;
    } stride;
} ProductSizes;

// With the weights as a network stores them, and no gaps in the rest.
static inline ProductSizes product_sizes(const ConvShape *shape, size_t rows) {
    const size_t patch = weight_rows(shape), channels = shape->small_channels;
    return (ProductSizes){rows, patch, channels, {patch, weight_stride(shape), channels}};
}

static inline Product down_product(float *results, const float *patches, const float *weights,
                                   ProductSizes n) {
    const Matrix a = {patches, n.stride.patches, false}, b = {weights, n.stride.weights, false};
    return (Product){results, n.stride.results, a, b, n.rows, n.channels, n.patch, false};
}

static inline Product up_product(float *patches, const float *results, const float *weights,
                                 ProductSizes n) {
    const Matrix a = {results, n.stride.results, false}, b = {weights, n.stride.weights, true};
    return (Product){patches, n.stride.patches, a, b, n.rows, n.patch, n.channels, false};
}

static inline Product gradient_product(float *gradient, const float *patches, const float *results,
                                       ProductSizes n) {
    const Matrix a = {patches, n.stride.patches, true}, b = {results, n.stride.results, false};
    return (Product){gradient, n.stride.weights, a, b, n.patch, n.channels, n.rows, false};
}

static inline void give_each_thread(Conv *conv, size_t floats) {
    conv->thread_floats = round_up(floats, SIMD_FLOATS);
    conv->workspace_floats = omp_get_max_threads() * conv->thread_floats;
}

static inline float *my_workspace(const Conv *conv) {
    return conv->workspace + omp_get_thread_num() * conv->thread_floats;
}

// One of `blocks` that make up a result. The squarest blocks have the least to read.
Block squarest_block(size_t rows, size_t columns, size_t row_grain, size_t index, size_t blocks);
