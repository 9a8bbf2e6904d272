#include "data/encoding/condition_range.h"

#include "data/encoding/codec.h"

void condition_range(double *low, double *high, const Condition *condition) {
    for (size_t i = 0; i < condition->field_values; i++) {
        const Transform *range =
            &condition->field->transforms[i % condition->field->transform_count];
        low[i] = range->low;
        high[i] = range->high;
    }
    if (condition->classes) {
        low[0] = 0;
        high[0] = (double)condition->classes - 1;
    }
    for (size_t number = 0; number < condition->numbers; number++) {
        const size_t at = condition_first_number(condition) + number;
        low[at] = condition->transforms[number].low;
        high[at] = condition->transforms[number].high;
    }
}

Status condition_check_range(const Condition *condition, size_t number, const double *values,
                             size_t count) {
    const Transform *range = &condition->transforms[number];
    const size_t at = condition_first_number(condition) + number;
    for (size_t row = 0; row < count; row++) {
        const double value = values[row * condition_value_count(condition) + at];
        if (value < range->low || value > range->high)
            return FAIL("%s = %g is outside the training range, %g to %g, so the model is guessing",
                        condition->names[at], value, range->low, range->high);
    }
    return OK;
}

Status condition_check_field_range(const Condition *condition, const double *values, size_t count) {
    const Codec *field = condition->field;
    for (size_t i = 0; i < count * condition->field_values; i++) {
        const Transform *range = &field->transforms[i % field->transform_count];
        if (values[i] < range->low || values[i] > range->high)
            return FAIL("the field of sample %zu holds %g, outside the training range of %g to %g",
                        i / condition->field_values, values[i], range->low, range->high);
    }
    return OK;
}
