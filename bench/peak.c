// Prints the GFLOP/s of fused multiply-adds on all cores at once. Build it for this CPU alone.
#include <omp.h>
#include <stdio.h>

#ifdef __AVX512F__
typedef float Vector __attribute__((vector_size(64)));
#elif defined(__AVX__)
typedef float Vector __attribute__((vector_size(32)));
#else
typedef float Vector __attribute__((vector_size(16)));
#endif

enum { CHAINS = 12, STEPS = 1 << 20, TRIES = 200 };

static volatile float unknown = 0.5f;      // so that the compiler cannot do the work itself
static _Thread_local volatile Vector kept; // nor leave it undone

static double gflops(void) {
    const Vector factor = (Vector){0} + unknown, term = (Vector){0} + unknown;
    Vector chains[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        chains[i] = (Vector){0} + unknown;
    const double began = omp_get_wtime();
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * factor + term;
    for (int i = 0; i < CHAINS; i++)
        kept += chains[i];
    return 2e-9 * CHAINS * STEPS * (int)(sizeof kept / sizeof(float)) / (omp_get_wtime() - began);
}

int main(void) {
    double peak = 0;
#pragma omp parallel reduction(+ : peak)
    for (int attempt = 0; attempt < TRIES; attempt++) {
        const double rate = gflops();
        peak = rate > peak ? rate : peak;
    }
    printf("%.0f\n", peak);
}
