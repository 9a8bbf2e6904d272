// The terms of a least-squares fit against the condition: 1, a flag for each common class but the
// commonest, and powers of each number. Without a condition there is only the first.
#pragma once

#include "base/numbers.h"
#include "data/encoding/condition.h"
#include "metric/selection.h"

enum { MOST_FITTED_CLASSES = 64, HIGHEST_POWER = 3 };
enum { MOST_TERMS = MOST_FITTED_CLASSES + HIGHEST_POWER * MOST_JUDGED_PARTS };

typedef struct {
    const Condition *condition;
    size_t terms;
    Range parts[MOST_JUDGED_PARTS]; // the terms of each of the condition's values; may be empty
    size_t part_count;
    size_t classes[MOST_FITTED_CLASSES], class_count; // the commonest first
    double *inverse; // [terms x terms], of the products of the real samples' terms
} Design;

Status design_create(Pool *pool, Design *design, const Condition *condition,
                     const double *conditions, size_t count);

// terms [count x design->terms]
Status design_terms(Pool *pool, double **terms, const Design *design, const double *conditions,
                    size_t count);

// What design->inverse is for the real samples.
Status design_invert(Pool *pool, double **inverse, const Design *design, const double *terms,
                     size_t count);

// The weights of the terms that come nearest to a value for each sample.
void design_fit(double *weights, const Design *design, const double *inverse, const double *terms,
                const double *values, size_t count);

static inline double design_apply(const Design *design, const double *weights, const double *terms,
                                  size_t sample) {
    double sum = 0;
    for (size_t term = 0; term < design->terms; term++)
        sum += weights[term] * terms[sample * design->terms + term];
    return sum;
}

// Overwrites a symmetric, positive definite matrix.
Status matrix_invert(double *matrix, size_t order);
