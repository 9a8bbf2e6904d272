// The range of conditions that a model has been trained on.
#pragma once

#include "data/encoding/condition.h"

// Fills low and high [condition_value_count]. A class lies between its first and last index.
void condition_range(double *low, double *high, const Condition *condition);

// Fails if that number is outside its range in any of values[count x condition_value_count].
Status condition_check_range(const Condition *condition, size_t number, const double *values,
                             size_t count);

// The same for every cell of a condition that is a field.
Status condition_check_field_range(const Condition *condition, const double *values, size_t count);
