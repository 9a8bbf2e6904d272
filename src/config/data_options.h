// Which data to read, and how. Zero always means the default.
#pragma once

#include "config/option.h"

typedef enum { CONDITION_AUTO, CONDITION_CLASSES, CONDITION_NUMBERS } ConditionKind;

typedef struct {
    OptionMask chosen;
    const char *data;
    const char *condition;
    int condition_kind; // a ConditionKind
    double holdout;
    const char *layout;
    int64_t window;
    int transform; // 0, or one more than a Curve
    const char *image_size;
    const char *columns;
    const char *missing;
    int header; // 0, or one more than whether there is one
    int64_t memory;
    bool values_only; // no option: the caller encodes nothing, so no transform need be fitted
} DataOptions;

extern const OptionGroup data_option_group;
