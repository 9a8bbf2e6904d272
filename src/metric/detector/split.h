// The rows that a detector works on: real sample i is row 2 i, and generated sample i is the next.
#pragma once

#include "base/numbers.h"

static const double PERFECT_AUC = 0.999; // which more learning could hardly improve on

static inline bool row_is_generated(size_t row) {
    return row % 2 == 1;
}

// One fold's order of the rows. It learns from the first of them, makes its choices on the next,
// and is scored on the rest. Pairs stay together, so a place is as odd as its row.
typedef struct {
    const size_t *rows;
    size_t count;
    Range learning, choosing, scoring;
} Split;

// The area under the ROC curve of the logits at these places. `room` has space for two copies.
double split_auc(const float *logits, Range places, float *room);

// The gradient of the logistic loss at a logit.
float logistic_gradient(float logit, size_t place);
