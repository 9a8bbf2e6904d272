// Small systems of linear equations, by LAPACK.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Solves A x = b for `count` vectors b [count x order], in place. A [order x order] is symmetric,
// and is overwritten. False if it is not positive definite.
bool solve_positive(double *vectors, size_t count, double *matrix, size_t order);
