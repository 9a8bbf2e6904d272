// Which data to read, and how. Zero always means the default.
#pragma once

#include "config/option.h"
#include "config/sample_form.h"

typedef enum { CONDITION_AUTO, CONDITION_CLASSES, CONDITION_NUMBERS } ConditionKind;

typedef struct {
    OptionMask chosen;
    const char *data;
    const char *condition;
    int condition_kind; // a ConditionKind
    double holdout;
    const char *group;
    const char *layout;
    int64_t window;
    int transform; // 0, or one more than a Curve
    const char *image_size;
    const char *columns;
    const char *missing;
    int header; // 0, or one more than whether there is one
    int64_t memory;

    // These are no options. Callers set them.
    bool values_only;             // the caller encodes nothing, so no transform need be fitted
    bool needs_same_columns;      // a table must have the known codec's columns, and no others
    bool columns_are_inherited;   // so --columns may name some that this table lacks
    const SampleForm *image_form; // if set, image files are read at its size and channels
} DataOptions;

extern const OptionGroup data_option_group;

// Makes `own` read data as `run` did, except where the user has chosen otherwise. It does not
// take over which data to read: --data, --condition and --holdout.
Status data_options_inherit(Pool *pool, DataOptions *own, const DataOptions *run);
