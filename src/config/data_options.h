// Which data to read, and how.
#pragma once

#include "config/option.h"

typedef struct {
    OptionMask chosen;
    const char *data;
    const char *condition;
    double holdout;
} DataOptions;

extern const OptionGroup data_option_group;
