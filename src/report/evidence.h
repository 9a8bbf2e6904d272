// The real data that a model is judged on.
#pragma once

#include "data/sets/dataset.h"
#include "train/model.h"

enum { FEWEST_A_HALF = 10 }; // of the samples that a model is judged on

typedef struct {
    OptionMask chosen;
    const char *data, *condition, *training_data, *training_condition;
    const char *weights, *training_weights;
    const char *generated, *generated_condition;
    const char *missing, *header, *columns;
    int64_t samples, bins, seed;
} EvaluationOptions;

extern const OptionGroup evaluation_option_group;

typedef struct {
    Dataset *real;
    Range range;      // of its samples
    const char *name; // such as "test.csv"
    bool is_held_out;
    Dataset *training;  // NULL if it was not found
    Dataset *generated; // samples from a file, to judge in place of the model's, or NULL
} Evidence;

// The held-out share of a run's own data, or else the data itself.
Status evidence_of_training(Pool *pool, Evidence *evidence, Dataset *training, const char *name);

// Collective. Takes --data, or else the run's --holdout share, or else its training data.
Status evidence_open(Pool *pool, Evidence *evidence, const Model *model,
                     const EvaluationOptions *options);
