// The conditions that `sample --label` asks for.
#pragma once

#include "data/sets/dataset.h"

typedef struct {
    double *values;  // [rows x condition_value_count]
    Dataset *fields; // in place of the values, which may not fit in memory
    size_t rows;
    bool is_file; // with a row for each sample; otherwise one row is for all
} Labels;

// Collective. `text` is a class, values with commas between them, or a file. An unknown class is
// refused, and a value outside the training range gets a warning.
Status labels_parse(Pool *pool, Labels *labels, const Codec *codec, const char *text);

// The conditions of some samples: [rows.count x condition_value_count].
Status labels_read(double *values, const Labels *labels, const Condition *condition, Range rows);
