#include "data/encoding/condition.h"

#include "data/encoding/codec.h"
#include "data/values/names.h"
#include "data/values/value_type.h"
#include "kernel/random_share.h"

void condition_encode(float *encoded, const Condition *condition, const double *values,
                      size_t count) {
    if (condition->field) codec_encode(encoded, condition->field, values, count);
    for (size_t sample = 0; sample < count; sample++) {
        for (size_t i = 0; i < condition->classes; i++)
            *encoded++ = (double)i == *values ? 1.0f : 0.0f;
        values += condition_first_number(condition);
        for (size_t i = 0; i < condition->numbers; i++)
            transform_encode(encoded++, &condition->transforms[i], values++, 1, 1);
    }
}

Status condition_check_drawable(const Condition *condition) {
    if (!condition->field) return OK;
    return FAIL_USAGE("the model needs a field of %s as the condition of each sample, which sample "
                      "takes as --label FILE",
                      shape_text(&condition->field->shape).text);
}

const double *condition_draw(const Condition *condition, uint64_t seed, uint64_t index) {
    const RandomStream stream = {seed, RANDOM_CONDITIONS, 0};
    const size_t last = condition->example_count - 1;
    const double share = random_share(stream, index);
    const size_t example =
        values_search(condition->running_weights, last, share * condition->running_weights[last]);
    return condition->examples + example * condition_value_count(condition);
}

size_t condition_find_class(const Condition *condition, const char *name) {
    return names_find(condition->class_names, condition->classes, name);
}
