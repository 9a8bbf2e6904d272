#include "kernel/solve.h"

// From LAPACK, which is part of OpenBLAS. The last argument is the length of the string.
void dposv_(const char *triangle, const int *order, const int *count, double *matrix,
            const int *matrix_stride, double *vectors, const int *vector_stride, int *info,
            size_t length);

bool solve_positive(double *vectors, size_t count, double *matrix, size_t order) {
    const int n = (int)order, right_sides = (int)count;
    int info;
    dposv_("U", &n, &right_sides, matrix, &n, vectors, &n, &info, 1);
    return info == 0;
}
