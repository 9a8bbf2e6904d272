// A kernel that covers the whole large grid: each sample is its own patch.
#include "kernel/conv_matrix.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

enum { COPIED_ROWS = 256, COPIED_FROM = 16 };

Block my_block(size_t rows, size_t columns, size_t grain) {
    const size_t threads = omp_get_num_threads(), me = omp_get_thread_num();
    size_t across = 1;
    for (size_t tried = 2; tried <= threads; tried++)
        if (threads % tried == 0 &&
            rows * tried + columns * threads / tried < rows * across + columns * threads / across)
            across = tried;
    return (Block){range_part_aligned(rows, me / across, threads / across, grain),
                   range_part_aligned(columns, me % across, across, SIMD_FLOATS), columns};
}

Block multiply_my_share(Product product) {
    const Block mine = my_block(product.rows, product.columns, 2);
    product = product_part(product, mine.rows, mine.channels);
    gemm(&product);
    return mine;
}

static bool worth_threads(Product product) {
    return product.rows * product.columns * (product.inner + 32) >= 32 * PARALLEL_FROM;
}

static void plan(Conv *conv, size_t samples) {
    const ProductSizes n = product_sizes(&conv->shape, min_size(samples, COPIED_ROWS));
    give_each_thread(conv, n.rows * (gemm_stride(n.patch) + gemm_stride(n.channels)));
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
    const Product product = down_product(out, in, weights, product_sizes(&conv->shape, samples));
#pragma omp parallel if (worth_threads(product))
    epilogue_apply(out, out, epilogue, multiply_my_share(product));
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    const Product product = up_product(out, in, weights, product_sizes(&conv->shape, samples));
#pragma omp parallel if (worth_threads(product))
    {
        Block mine = multiply_my_share(product);
        if (epilogue->shift) { // it needs rows of one point each
#pragma omp barrier
            mine = whole_rows(thread_share(samples * large_points(&conv->shape), 1),
                              conv->shape.large_channels);
        }
        epilogue_apply(out, out, epilogue, mine);
    }
}

// Some stored rows of a matrix, copied into `room` if their stride would slow the product down.
static Matrix spread_rows(float **room, Matrix matrix, Range rows, size_t columns) {
    matrix.values += rows.first * matrix.stride;
    if (matrix.stride % 256 || rows.count < COPIED_FROM) return matrix;
    const Matrix copy = {*room, gemm_stride(columns), matrix.transposed};
    for (size_t row = 0; row < rows.count; row++, *room += copy.stride)
        memcpy(*room, matrix.values + row * matrix.stride, columns * sizeof **room);
    return copy;
}

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
    const Product product =
        gradient_product(gradient, large, small, product_sizes(&conv->shape, samples));
#pragma omp parallel if (worth_threads(product))
    {
        const Block mine = my_block(product.rows, product.columns, SIMD_FLOATS);
        Range rows = {0};
        do { // even without samples, to give zeros
            range_next_piece(&rows, (Range){0, samples}, COPIED_ROWS);
            Product piece = product_part(product, mine.rows, mine.channels);
            float *room = my_workspace(conv);
            piece.a = spread_rows(&room, piece.a, rows, piece.rows);
            piece.b = spread_rows(&room, piece.b, rows, piece.columns);
            piece.inner = rows.count;
            piece.accumulate = rows.first > 0;
            gemm(&piece);
        } while (range_end(rows) < samples);
    }
}

const ConvMethod conv_dense = {plan, down, up, weight_gradient};
