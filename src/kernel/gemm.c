#include "kernel/gemm.h"

#include <cblas.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#ifdef WGAN_WITH_DNNL
#include <dnnl.h>
#endif

#include "base/numbers.h"

// A pool of OpenBLAS's own would fight with our threads and with the other ranks.
__attribute__((constructor)) static void keep_openblas_serial(void) {
    openblas_set_num_threads(1);
}

static void multiply(const Product *p) {
#ifdef WGAN_WITH_DNNL
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    const dnnl_status_t status = dnnl_sgemm(
        p->a.transposed ? 'T' : 'N', p->b.transposed ? 'T' : 'N', p->rows, p->columns, p->inner, 1,
        p->a.values, p->a.stride, p->b.values, p->b.stride, p->accumulate, p->out, p->out_stride);
    omp_set_num_threads(threads);
    if (status == dnnl_success) return; // it fails before it writes, when out of memory
#endif
    cblas_sgemm(CblasRowMajor, p->a.transposed ? CblasTrans : CblasNoTrans,
                p->b.transposed ? CblasTrans : CblasNoTrans, p->rows, p->columns, p->inner, 1,
                p->a.values, p->a.stride, p->b.values, p->b.stride, p->accumulate, p->out,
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

Product product_part(Product product, size_t first_row, size_t rows, size_t first_column,
                     size_t columns) {
    product.out += first_row * product.out_stride + first_column;
    product.a.values += first_row * (product.a.transposed ? 1 : product.a.stride);
    product.b.values += first_column * (product.b.transposed ? product.b.stride : 1);
    product.rows = rows;
    product.columns = columns;
    return product;
}

const char *gemm_library(void) {
    static char name[96];
#ifdef WGAN_WITH_DNNL
    snprintf(name, sizeof name, "oneDNN %d.%d.%d", dnnl_version()->major, dnnl_version()->minor,
             dnnl_version()->patch);
#else
    char version[32] = "";
    sscanf(openblas_get_config(), "OpenBLAS %31s", version);
    snprintf(name, sizeof name, "OpenBLAS %s, %s kernel", version, openblas_get_corename());
#endif
    return name;
}

const char *gemm_advice(void) {
#if defined(__x86_64__) && !defined(WGAN_WITH_DNNL)
    static const char *const kernels[] = {"SkylakeX", "Cooperlake", "SapphireRapids", // AVX-512
                                          "Haswell", "Zen"};                          // AVX2
    const bool has_avx512 = __builtin_cpu_supports("avx512vl");
    if (!__builtin_cpu_supports("avx2")) return NULL;
    for (size_t i = 0; i < (has_avx512 ? 3 : COUNT_OF(kernels)); i++)
        if (strcasecmp(openblas_get_corename(), kernels[i]) == 0) return NULL;
    return has_avx512 ? "this CPU has AVX-512, which OpenBLAS is not using; "
                        "OPENBLAS_CORETYPE=SkylakeX may double the speed"
                      : "this CPU has AVX2, which OpenBLAS is not using; "
                        "OPENBLAS_CORETYPE=Haswell may double the speed";
#else
    return NULL;
#endif
}
