// A kernel that covers the whole large grid: each sample is its own patch.
#include "kernel/conv_matrix.h"

enum { COPIED_ROWS = 256, COPIED_FROM = 16 };

// Cores differ in speed when they share a socket with other work. So a large product is cut into
// several blocks for each thread, which go to whichever is free.
enum { BLOCK_PRODUCTS = 64 << 20, FEWEST_BLOCKS_EACH = 4, MOST_BLOCKS_EACH = 16 };

Block squarest_block(size_t rows, size_t columns, size_t row_grain, size_t index, size_t blocks) {
    size_t across = 1;
    for (size_t tried = 2; tried <= blocks; tried++)
        if (blocks % tried == 0 &&
            rows * tried + columns * blocks / tried < rows * across + columns * blocks / across)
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

static void share_out(const Job *job) {
    const Product *p = &job->product;
    const size_t products = p->rows * p->columns * (p->inner + 32); // writing a result costs too
    if (products < 32 * PARALLEL_FROM || omp_get_max_threads() == 1) {
        work_on_block(job, 0, 1);
        return;
    }
#pragma omp parallel
    {
        const size_t threads = omp_get_num_threads();
        const size_t each = min_size(products / threads / BLOCK_PRODUCTS / 2 * 2, MOST_BLOCKS_EACH);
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
    if (job->epilogue) epilogue_apply(job->product.out, job->product.out, job->epilogue, block);
}

static void down(float *out, const float *in, const float *weights, size_t samples,
                 const Epilogue *epilogue, const Conv *conv) {
    const ProductSizes n = product_sizes(&conv->shape, samples);
    share_out(&(Job){down_product(out, in, weights, n), map_block, epilogue, conv});
}

static void up(float *out, const float *in, const float *weights, size_t samples,
               const Epilogue *epilogue, const Conv *conv) {
    const ProductSizes n = product_sizes(&conv->shape, samples);
    const bool is_apart = epilogue->shift; // it needs rows of one point each
    share_out(&(Job){up_product(out, in, weights, n), map_block, is_apart ? NULL : epilogue, conv});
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
    share_out(&(Job){gradient_product(gradient, large, small, n), gradient_block, NULL, conv});
}

const ConvMethod conv_dense = {plan, down, up, weight_gradient};
