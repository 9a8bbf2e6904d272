// Private to the convolutions. Once its input is a matrix of patches, a convolution is three
// products of patches [rows x patch], weights [patch x channels] and results [rows x channels].
#pragma once

#include "kernel/conv.h"
#include "kernel/gemm.h"

typedef struct {
    size_t rows, patch, channels;
} ProductSizes;

static inline Product down_product(float *results, const float *patches, const float *weights,
                                   ProductSizes n) {
    return (Product){results,
                     n.channels,
                     {patches, n.patch, false},
                     {weights, n.channels, false},
                     n.rows,
                     n.channels,
                     n.patch,
                     false};
}

static inline Product up_product(float *patches, const float *results, const float *weights,
                                 ProductSizes n) {
    return (Product){patches,
                     n.patch,
                     {results, n.channels, false},
                     {weights, n.channels, true},
                     n.rows,
                     n.patch,
                     n.channels,
                     false};
}

static inline Product gradient_product(float *gradient, const float *patches, const float *results,
                                       ProductSizes n) {
    return (Product){gradient,
                     n.channels,
                     {patches, n.patch, true},
                     {results, n.channels, false},
                     n.patch,
                     n.channels,
                     n.rows,
                     false};
}

// Inside a parallel region: computes this thread's block of the product, and says which it was.
Block multiply_my_share(Product product);
