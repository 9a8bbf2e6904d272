// Does a model copy whole people? Their rows may all be new, and still carry the birth date, height
// and postcode of someone in the training data.
//
// Such fields are fixed within each group of rows. Unless the model copies them, the fields of a
// training group lie no nearer to some sample than those of a held-out group do.
#pragma once

#include "metric/sample_set.h"

typedef struct {
    size_t *columns; // that are fixed within groups
    size_t column_count;
    size_t training_groups, held_out_groups;
    // The chance that a training group lies nearer to the samples than a held-out one: 0.5 if
    // nothing is copied. NaN if there is no fixed field, or too few groups.
    double nearer_training;
    bool copies; // beyond what luck explains
} GroupCopies;

// Collective. `held_out` and `training` must have groups.
Status group_copies_measure(Pool *pool, GroupCopies *result, const SampleSet *generated,
                            const SampleSet *held_out, Dataset *training);
