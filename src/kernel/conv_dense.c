// A kernel that covers the whole large grid: each sample is its own patch.
#include "kernel/conv_matrix.h"
#include "kernel/simd.h"
#include "kernel/threads.h"

// Threads form the grid with the squarest blocks, which have the least to pack.
Block multiply_my_share(Product product) {
    const size_t threads = omp_get_num_threads(), me = omp_get_thread_num();
    size_t across = 1;
    for (size_t tried = 2; tried <= threads; tried++)
        if (threads % tried == 0 && product.rows * tried + product.columns * threads / tried <
                                        product.rows * across + product.columns * threads / across)
            across = tried;
    const Block mine = {range_part_aligned(product.rows, me / across, threads / across, 2),
                        range_part_aligned(product.columns, me % across, across, SIMD_FLOATS),
                        product.out_stride};
    product = product_part(product, mine.rows.first, mine.rows.count, mine.channels.first,
                           mine.channels.count);
    gemm(&product);
    return mine;
}

static ProductSizes sizes(const Conv *conv, size_t samples) {
    return (ProductSizes){samples, large_points(&conv->shape) * conv->shape.large_channels,
                          conv->shape.small_channels};
}

static bool worth_threads(Product product) {
    return product.rows * product.columns * (product.inner + 32) >= 32 * PARALLEL_FROM;
}

static void plan(Conv *conv, size_t samples) {
    conv->block_samples = samples;
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
    const Product product = down_product(out, in, weights, sizes(conv, samples));
#pragma omp parallel if (worth_threads(product))
    epilogue_apply(out, out, epilogue, multiply_my_share(product));
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    const Product product = up_product(out, in, weights, sizes(conv, samples));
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

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
    const Product product = gradient_product(gradient, large, small, sizes(conv, samples));
#pragma omp parallel if (worth_threads(product))
    multiply_my_share(product);
}

const ConvMethod conv_dense = {plan, down, up, weight_gradient};
