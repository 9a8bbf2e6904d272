// Samples from all through a data set, which rank 0 fits a codec to.
#pragma once

#include "data/sets/dataset_private.h"

typedef struct {
    const Dataset *dataset;
    const Codec *codec;
    Symmetry symmetry; // which excerpt_encode() applies, as training will
    size_t count;
    size_t *indices;   // stored
    char *stored;      // [count x sample_bytes]
    float *conditions; // [count x (classes + numbers)], encoded
} Excerpt;

// `conditions` are the values of the classes and numbers of all stored samples.
Status excerpt_read(Pool *pool, Excerpt *excerpt, const Dataset *dataset, const Codec *codec,
                    const double *conditions);

void excerpt_values(double *values, const Excerpt *excerpt, size_t sample);

// Gives [count x features], by the codec as it is now.
Status excerpt_encode(Pool *pool, float **samples, const Excerpt *excerpt);
