// The real data that a model is judged on.
#pragma once

#include "data/sets/dataset.h"
#include "train/model.h"

typedef struct {
    OptionMask chosen;
    const char *data, *condition, *training_data, *training_condition;
    int64_t samples, bins, seed;
} EvaluationOptions;

extern const OptionGroup evaluation_option_group;

typedef struct {
    Dataset *real;
    Range range;      // of its samples
    const char *name; // such as "test.csv"
    bool is_held_out;
    Dataset *training; // NULL if it was not found
} Evidence;

// Collective. Takes --data, or else the run's --holdout share, or else its training data.
Status evidence_open(Pool *pool, Evidence *evidence, const Model *model,
                     const EvaluationOptions *options);
