// Private to the convolutions. Once its input is a matrix of patches, a convolution is three
// products of patches [rows x patch], weights [patch x channels] and results [rows x channels].
#pragma once

#include "kernel/conv.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

typedef struct {
    size_t rows, patch, channels;
    size_t weight_stride;
} ProductSizes;

static inline ProductSizes product_sizes(const ConvShape *shape, size_t rows) {
    return (ProductSizes){rows, weight_rows(shape), shape->small_channels, weight_stride(shape)};
}

static inline Product down_product(float *results, const float *patches, const float *weights,
                                   ProductSizes n) {
    const Matrix a = {patches, n.patch, false}, b = {weights, n.weight_stride, false};
    return (Product){results, n.channels, a, b, n.rows, n.channels, n.patch, false};
}

static inline Product up_product(float *patches, const float *results, const float *weights,
                                 ProductSizes n) {
    const Matrix a = {results, n.channels, false}, b = {weights, n.weight_stride, true};
    return (Product){patches, n.patch, a, b, n.rows, n.patch, n.channels, false};
}

static inline Product gradient_product(float *gradient, const float *patches, const float *results,
                                       ProductSizes n) {
    const Matrix a = {patches, n.patch, true}, b = {results, n.channels, false};
    return (Product){gradient, n.weight_stride, a, b, n.patch, n.channels, n.rows, false};
}

static inline void give_each_thread(Conv *conv, size_t floats) {
    conv->thread_floats = round_up(floats, SIMD_FLOATS);
    conv->workspace_floats = omp_get_max_threads() * conv->thread_floats;
}

static inline float *my_workspace(const Conv *conv) {
    // A convolution that was planned for one thread may be run by any thread of the caller's team.
    const bool has_one_part = conv->workspace_floats == conv->thread_floats;
    return has_one_part ? conv->workspace
                        : conv->workspace + omp_get_thread_num() * conv->thread_floats;
}

// One of `blocks` that make up a result. The squarest blocks have the least to read.
Block squarest_block(size_t rows, size_t columns, size_t row_grain, size_t index, size_t blocks);
