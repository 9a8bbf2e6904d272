// The conditions that `sample --label` asks for.
#pragma once

#include "data/encoding/condition.h"

typedef struct {
    double *values; // [rows x condition_value_count]
    size_t rows;
    bool is_file; // with a row for each sample; otherwise one row is for all
} Labels;

// `text` is a class, values with commas between them, or a file. An unknown class is refused, and
// a number outside the training range gets a warning.
Status labels_parse(Pool *pool, Labels *labels, const Condition *condition, const char *text);
