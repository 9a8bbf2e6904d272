#include "kernel/gemm.h"

#include <cblas.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#ifdef WGAN_WITH_DNNL
#include <dnnl.h>
#endif

#include "kernel/threads.h"

static bool has_avx512(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vl");
#else
    return false;
#endif
}

bool gemm_minds_stride(size_t stride) {
    return !has_avx512() && gemm_stride(stride) != stride;
}

// An OpenBLAS that is older than the CPU, or held back by OPENBLAS_CORETYPE, runs a narrow kernel.
static bool openblas_lags(void) {
#ifdef __x86_64__
    static const struct {
        const char *name;
        bool uses_avx512;
    } wide_kernels[] = {{"SkylakeX", true},
                        {"Cooperlake", true},
                        {"SapphireRapids", true},
                        {"Haswell", false},
                        {"Zen", false}};
    for (size_t i = 0; i < COUNT_OF(wide_kernels); i++)
        if (strcasecmp(openblas_get_corename(), wide_kernels[i].name) == 0)
            return has_avx512() && !wide_kernels[i].uses_avx512;
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

void gemm_hold_openblas(bool hold) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int holders, own_threads;
    pthread_mutex_lock(&lock);
    if (hold && holders++ == 0) {
        const int openmp_threads = omp_get_max_threads(); // an OpenMP build of OpenBLAS sets it too
        own_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
        omp_set_num_threads(openmp_threads);
    } else if (!hold && --holders == 0) {
        openblas_set_num_threads(own_threads);
    }
    pthread_mutex_unlock(&lock);
}

int blas_thread_shutdown_(void) __attribute__((weak)); // a serial OpenBLAS has none

void gemm_dismiss_openblas_threads(void) {
    gemm_hold_openblas(true);
    if (blas_thread_shutdown_) blas_thread_shutdown_();
}

static _Thread_local size_t expected_pieces = 1;

void gemm_expect_pieces(size_t pieces) {
    expected_pieces = pieces;
}

#ifdef WGAN_WITH_DNNL
static bool onednn_for_all;

__attribute__((constructor)) static void compare_libraries(void) {
    onednn_for_all = openblas_lags();
}

// With AVX-512, OpenBLAS has quick kernels for small products. With AVX2, oneDNN wins by not
// packing its operands, until it must walk down long columns.
static bool suits_onednn(const Product *p) {
    enum { LARGEST_SMALL = 100 * 100 * 100, THIN_BELOW = 16, CACHE_SET_STRIDE = 256 };
    if (onednn_for_all) return true;
    const size_t rows = p->rows * expected_pieces;
    if (has_avx512()) return rows * p->columns * p->inner > LARGEST_SMALL;
    const bool is_thin = min_size(rows, min_size(p->columns, p->inner)) < THIN_BELOW;
    if (is_thin || p->b.transposed) return true;
    const bool b_is_awkward = p->b.stride % CACHE_SET_STRIDE == 0;
    const bool a_is_awkward = p->a.transposed && p->a.stride % CACHE_SET_STRIDE == 0;
    return !a_is_awkward && !b_is_awkward;
}

// It fails only when out of memory, and before it writes.
static bool multiply_with_onednn(const Product *p) {
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    const dnnl_status_t status =
        dnnl_sgemm(p->a.transposed ? 'T' : 'N', p->b.transposed ? 'T' : 'N', p->rows, p->columns,
                   p->inner, 1, p->a.values, p->a.stride, p->b.values, p->b.stride,
                   p->accumulate ? 1 : 0, p->out, p->out_stride);
    omp_set_num_threads(threads);
    return status == dnnl_success;
}
#endif

static void multiply(const Product *p) {
    threads_block_signals();
#ifdef WGAN_WITH_DNNL
    if (suits_onednn(p) && multiply_with_onednn(p)) return;
#endif
    cblas_sgemm(CblasRowMajor, p->a.transposed ? CblasTrans : CblasNoTrans,
                p->b.transposed ? CblasTrans : CblasNoTrans, p->rows, p->columns, p->inner, 1,
                p->a.values, p->a.stride, p->b.values, p->b.stride, p->accumulate ? 1 : 0, p->out,
                p->out_stride);
}

void gemm(const Product *product) {
    if (!product->rows || !product->columns) return;
    if (product->inner) {
        multiply(product);
    } else if (!product->accumulate) {
        for (size_t row = 0; row < product->rows; row++)
            memset(product->out + row * product->out_stride, 0, product->columns * sizeof(float));
    }
}

Product product_part(Product product, Range rows, Range columns) {
    product.out += rows.first * product.out_stride + columns.first;
    product.a.values += rows.first * (product.a.transposed ? 1 : product.a.stride);
    product.b.values += columns.first * (product.b.transposed ? product.b.stride : 1);
    product.rows = rows.count;
    product.columns = columns.count;
    return product;
}

void matrix_copy(float *out, size_t out_stride, Matrix in, size_t rows, size_t columns) {
    if (!rows || !columns) return;
    if (in.transposed) {
        const size_t stored_rows = columns, stored_columns = rows;
        cblas_somatcopy(CblasRowMajor, CblasTrans, stored_rows, stored_columns, 1, in.values,
                        in.stride, out, out_stride);
        return;
    }
    for (size_t row = 0; row < rows; row++)
        memcpy(out + row * out_stride, in.values + row * in.stride, columns * sizeof *out);
}

const char *gemm_library(void) {
    static char name[128];
    char version[32] = "", extra[48] = "";
    sscanf(openblas_get_config(), "OpenBLAS %31s", version);
#ifdef WGAN_WITH_DNNL
    snprintf(extra, sizeof extra, ", with oneDNN %d.%d for %s products", dnnl_version()->major,
             dnnl_version()->minor, onednn_for_all ? "all" : "some");
#endif
    snprintf(name, sizeof name, "OpenBLAS %s (%s kernel)%s", version, openblas_get_corename(),
             extra);
    return name;
}

const char *gemm_advice(void) {
#ifndef WGAN_WITH_DNNL
    if (openblas_lags())
        return has_avx512() ? "OpenBLAS is not using this CPU's AVX-512; "
                              "OPENBLAS_CORETYPE=SkylakeX may double the speed"
                            : "OpenBLAS is not using this CPU's AVX2; "
                              "OPENBLAS_CORETYPE=Haswell may double the speed";
#endif
    return NULL;
}
