// One sample as the networks see it. The data decides the form; the networks are built to fit.
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/numbers.h"

enum { MAX_AXES = 3 };

// Chooses the tuned defaults and the kind of picture.
typedef enum {
    DATA_POINTS, // a few plain numbers, such as the toy sets
    DATA_TABLE,  // named columns
    DATA_IMAGES, // pixels with a fixed range
    DATA_FIELDS, // signals, maps and volumes of measured values
} DataKind;

typedef struct FieldTraits FieldTraits; // see field_traits.h

// Encoded, a sample is `features` floats near unit scale: [extent[0]]..[extent[axes-1]][channels].
typedef struct {
    DataKind kind;
    int axes; // 0 for a flat vector, which has `features` channels
    size_t extent[MAX_AXES];
    size_t channels, features;
    bool bounded; // every feature lies in [-1, 1], so the generator ends in tanh

    // Runs of features that are one-hot in real data. The generator draws them by Gumbel-softmax.
    const Range *one_hots;
    size_t one_hot_count;

    // For each feature of such a run, the share of the rows that have it, and 0 for the others.
    // NULL for data that is no table, and in older checkpoints.
    const float *shares;
    Range lead; // the run that a generator may draw before the rest of the row; empty if none suits

    // NULL, or for each feature whether no real sample has it, such as land in a map of the sea.
    // Those features are 0 in real data, so the generator must give 0 there too.
    const bool *masked;

    // An encoded condition is `classes` one-hot floats, then `numbers` floats near unit scale.
    // Or it is a field on the same axes, each of whose cells covers a whole block of the sample's.
    size_t classes, numbers;
    struct {
        size_t extent[MAX_AXES], channels, features;
    } field;

    bool is_periodic[MAX_AXES]; // z, y, x: whether the ends of the data's axis meet
    bool is_piece;              // a sample is cut out of the data's, so its own ends never do
    const FieldTraits *traits;  // NULL unless the data is an array of measured values
} SampleForm;

// The number of equally common levels that would be as hard to guess as those of the run.
static inline double run_variety(const SampleForm *form, Range run) {
    double entropy = 0;
    for (size_t i = run.first; i < range_end(run); i++)
        if (form->shares[i] > 0) entropy -= form->shares[i] * log((double)form->shares[i]);
    return exp(entropy);
}

static inline size_t condition_width(const SampleForm *form) {
    return form->classes + form->numbers + form->field.features;
}
