// The one entry to the matrix library.
#pragma once

#include <stdbool.h>

#include "base/numbers.h"

// A row-major matrix, or its transpose.
typedef struct {
    const float *values;
    size_t stride; // floats between stored rows
    bool transposed;
} Matrix;

// out[rows x columns] = a[rows x inner] b[inner x columns], added to `out` if `accumulate`.
typedef struct {
    float *out;
    size_t out_stride;
    Matrix a, b;
    size_t rows, columns, inner;
    bool accumulate;
} Product;

// The stride to store rows of `columns` with. Walking down a column at a large power of two uses
// few of the cache's sets, which can halve the speed of a product.
static inline size_t gemm_stride(size_t columns) {
    enum { AWKWARD_MULTIPLE = 128, CACHE_LINE_FLOATS = 16 };
    return columns % AWKWARD_MULTIPLE ? columns : columns + CACHE_LINE_FLOATS;
}

// Whether a matrix stored with this stride is slow enough to be worth copying first.
bool gemm_minds_stride(size_t stride);

// While any hold lasts, OpenBLAS's own thread pool is off: it would fight with our threads and
// other ranks. The last release gives a program that embeds us its setting back.
void gemm_hold_openblas(bool hold);

// A hold for good, which also ends the pool's threads. They spin for a while after the library has
// loaded, and would take a short command's other cores.
void gemm_dismiss_openblas_threads(void);

// Runs on the calling thread alone; callers share the work out.
void gemm(const Product *product);

// Says that this thread's products are one of `pieces` equal parts of larger ones, until it is
// called with 1. They then go to the library that the whole would, which may round them alike.
void gemm_expect_pieces(size_t pieces);

// The same product, for only some of the rows and columns of `out`.
Product product_part(Product product, Range rows, Range columns);

// out[rows x columns] = in
void matrix_copy(float *out, size_t out_stride, Matrix in, size_t rows, size_t columns);

// The library and its kernel.
const char *gemm_library(void);

// Advice if that kernel is below what this CPU can do, or NULL.
const char *gemm_advice(void);
