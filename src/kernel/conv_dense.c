// A kernel that covers the whole large grid: each sample is its own patch.
#include "kernel/conv_matrix.h"

// The weight gradient copies awkwardly strided samples, this many at a time and if there are
// enough.
enum { COPIED_ROWS = 256, COPIED_FROM = 16 };

// Cores differ in speed when they share a socket with other work. So a large product is cut into
// several blocks for each thread, which go to whichever is free.
enum { BLOCK_PRODUCTS = 64 << 20, FEWEST_BLOCKS_EACH = 4, MOST_BLOCKS_EACH = 16 };

// The rows and columns of all the blocks together, with `across` of them side by side.
static size_t edges(size_t rows, size_t columns, size_t across, size_t blocks) {
    return rows * across + columns * blocks / across;
}

Block squarest_block(size_t rows, size_t columns, size_t row_grain, size_t index, size_t blocks) {
    size_t across = 1;
    for (size_t tried = 2; tried <= blocks; tried++)
        if (blocks % tried == 0 &&
            edges(rows, columns, tried, blocks) < edges(rows, columns, across, blocks))
            across = tried;
    // Whole cache lines keep threads apart, but only rows that start on one have them.
    const size_t grain = columns % SIMD_FLOATS ? SIMD_FLOATS / 2 : SIMD_FLOATS;
    return (Block){range_part_aligned(rows, index / across, blocks / across, row_grain),
                   range_part_aligned(columns, index % across, across, grain), columns};
}

typedef struct Job Job;
struct Job {
    Product product;
    void (*work)(const Job *job, Block block);
    const Epilogue *epilogue;
    const Conv *conv;
};

static void work_on_block(const Job *job, size_t index, size_t blocks) {
    const Product *product = &job->product;
    const size_t grain = product->a.transposed ? SIMD_FLOATS / 2 : 1;
    job->work(job, squarest_block(product->rows, product->columns, grain, index, blocks));
}

// An even number, since that can be cut into squarer blocks.
static size_t blocks_for_each_thread(size_t products, size_t threads) {
    const size_t blocks = min_size(products / threads / BLOCK_PRODUCTS, MOST_BLOCKS_EACH);
    return blocks - blocks % 2;
}

static void share_out(const Job *job) {
    enum { PRODUCTS_PER_TOUCH = 32 }; // writing one result takes as long as this many products
    const Product *p = &job->product;
    const size_t products = p->rows * p->columns * (p->inner + PRODUCTS_PER_TOUCH);
    if (products < PRODUCTS_PER_TOUCH * PARALLEL_FROM || omp_get_max_threads() == 1) {
        work_on_block(job, 0, 1);
        return;
    }
#pragma omp parallel
    {
        const size_t threads = omp_get_num_threads();
        const size_t each = blocks_for_each_thread(products, threads);
        if (each < FEWEST_BLOCKS_EACH) {
            work_on_block(job, omp_get_thread_num(), threads);
        } else {
#pragma omp for schedule(dynamic) nowait
            for (size_t index = 0; index < threads * each; index++)
                work_on_block(job, index, threads * each);
        }
    }
}

static void plan(Conv *conv, size_t samples) {
    const ProductSizes n = product_sizes(&conv->shape, min_size(samples, COPIED_ROWS));
    give_each_thread(conv, n.rows * (gemm_stride(n.patch) + gemm_stride(n.channels)));
}

static void map_block(const Job *job, Block block) {
    const Product part = product_part(job->product, block.rows, block.channels);
    gemm(&part);
    epilogue_apply(job->product.out, job->product.out, job->epilogue, block);
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
    const ProductSizes n = product_sizes(&conv->shape, samples);
    share_out(&(Job){down_product(out, in, weights, n), map_block, epilogue, conv});
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    const ProductSizes n = product_sizes(&conv->shape, samples);
    // A shift is for each channel, and a row of this product holds the channels of many points.
    const bool is_apart = epilogue->shift;
    share_out(&(Job){up_product(out, in, weights, n), map_block, is_apart ? &NO_EPILOGUE : epilogue,
                     conv});
    if (is_apart)
        epilogue_apply_threaded(out, out, epilogue, samples * large_points(&conv->shape),
                                conv->shape.large_channels);
}

// Some stored rows of a matrix, copied into `room` if their stride would slow the product down.
static Matrix spread_rows(float **room, Matrix matrix, Range rows, size_t columns) {
    matrix.values += rows.first * matrix.stride;
    if (!gemm_minds_stride(matrix.stride) || rows.count < COPIED_FROM) return matrix;
    const Matrix copy = {*room, gemm_stride(columns), matrix.transposed};
    matrix_copy(*room, copy.stride, (Matrix){matrix.values, matrix.stride, false}, rows.count,
                columns);
    *room += rows.count * copy.stride;
    return copy;
}

static void gradient_block(const Job *job, Block block) {
    const Range samples = {0, job->product.inner};
    Range some = {0};
    do { // even without samples, to give zeros
        range_next_piece(&some, samples, COPIED_ROWS);
        Product piece = product_part(job->product, block.rows, block.channels);
        float *room = my_workspace(job->conv);
        piece.a = spread_rows(&room, piece.a, some, piece.rows);
        piece.b = spread_rows(&room, piece.b, some, piece.columns);
        piece.inner = some.count;
        piece.accumulate = some.first > 0;
        gemm(&piece);
    } while (range_end(some) < samples.count);
}

static void weight_gradient(float *gradient, const float *large, const float *small, size_t samples,
                            const Conv *conv) {
    const ProductSizes n = product_sizes(&conv->shape, samples);
    share_out(&(Job){gradient_product(gradient, large, small, n), gradient_block, .conv = conv});
}

const ConvMethod conv_dense = {plan, down, up, weight_gradient};
