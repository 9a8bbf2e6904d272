// What a conditional model is told about each sample: a class, some numbers, both, or a field.
// A condition's values are doubles: the index of its class, if there are classes, and then the
// numbers. Those of a field have their channels last.
#pragma once

#include <stdint.h>

#include "data/encoding/transform.h"

// The class of the labels that were too rare or personal to keep.
#define CLASS_OF_WITHHELD "(withheld)"

typedef struct {
    const char **class_names;
    size_t classes, numbers;
    const char **names;    // of each value
    Transform *transforms; // of each number
    // Conditions like those of the training data to draw from, and the running total of their
    // weights.
    double *examples, *running_weights; // [example_count x values], [example_count]
    size_t example_count;

    // A field has no examples, which would be training data. The caller must always give it.
    struct Codec *field; // or NULL
    size_t field_values;
} Condition;

// The place of the first number among the values.
static inline size_t condition_first_number(const Condition *condition) {
    return condition->classes ? 1 : 0;
}

// The values that have a name: the class and the numbers.
static inline size_t condition_part_count(const Condition *condition) {
    return condition_first_number(condition) + condition->numbers;
}

static inline size_t condition_value_count(const Condition *condition) {
    return condition_part_count(condition) + condition->field_values;
}

// From values [count x condition_value_count] to encoded ones [count x condition_width].
void condition_encode(float *encoded, const Condition *condition, const double *values,
                      size_t count);

// Refuses a condition that is a field.
Status condition_check_drawable(const Condition *condition);

// The values for sample `index` of the sequence that `seed` names, as frequent as in training.
const double *condition_draw(const Condition *condition, uint64_t seed, uint64_t index);

// The index of a class, or `classes` if there is none of that name.
size_t condition_find_class(const Condition *condition, const char *name);
